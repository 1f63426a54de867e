"""Bi-lexical semantic dependencies (DM, PAS, PSD): their format and metric."""
