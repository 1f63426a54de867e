"""The PENMAN format: syntax, metadata, alignments, reader and writer."""
