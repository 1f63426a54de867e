"""The UCCA transition system of HIT-SCIR."""
