"""The recipes of the open lexicons, and English lemma lookup."""
