"""The public functions. Each applies the settings, compiles the book, asks one analysis, and writes any files."""
