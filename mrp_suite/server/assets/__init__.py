"""The files of the server's page."""
