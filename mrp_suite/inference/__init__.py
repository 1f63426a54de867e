"""Prediction with a trained model, in memory or from file to file. Nothing here imports `training`."""
