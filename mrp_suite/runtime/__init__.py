"""Devices, precision, batching and distributed execution."""
