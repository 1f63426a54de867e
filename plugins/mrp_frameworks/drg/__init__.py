"""Discourse Representation Graphs."""
