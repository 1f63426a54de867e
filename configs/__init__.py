"""The built-in configs, installed as package data."""
