"""Small utilities that every layer may import."""
