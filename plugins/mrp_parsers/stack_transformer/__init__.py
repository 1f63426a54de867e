"""The stack-Transformer (Fernandez Astudillo et al. 2020): a Transformer from tokens to parser actions."""
