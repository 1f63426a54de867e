"""The encoder and parser contracts, the model, shared layers, beam search and the vector cache."""
