"""A book as data: frozen dataclasses that know nothing of files or of play."""
