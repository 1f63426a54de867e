"""The HTTP server of `mrp serve`, which needs the extra `server`."""
