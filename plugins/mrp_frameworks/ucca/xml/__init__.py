"""The XML format of the UCCA corpora and the UCCA toolkit."""
