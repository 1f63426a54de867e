"""The HIT-SCIR parser (Che et al. 2019): stack LSTMs over the state of a UCCA or an EDS transition system."""
