"""An example of MRP Suite plugins: the framework `triples` and the parser `head-selector`."""
