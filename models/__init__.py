"""The starter models, installed as package data."""
