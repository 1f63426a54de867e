"""Saved models and run directories, and the migration of earlier formats."""
