"""Training data, the training loop, checkpoints and transfer learning."""
