"""TUPA: one transition system and one network for every framework (Arviv et al. 2020)."""
