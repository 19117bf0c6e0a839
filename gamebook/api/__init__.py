"""The public form of each analysis whose command can also write a file: the analysis, and then its renderer."""
