"""Elementary Dependency Structures."""
