"""Universal Conceptual Cognitive Annotation."""
