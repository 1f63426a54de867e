"""The transition-system contract and oracle replay. This package does not use tensors."""
