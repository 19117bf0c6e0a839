"""The map of a book, for other programs to open."""
