"""The EDS transition system of HIT-SCIR."""
