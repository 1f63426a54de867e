"""Named corpora: recipes, downloads, path resolution and vocabulary statistics."""
