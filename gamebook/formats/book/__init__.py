"""The .book format: syntax.py parses a line, the others give the lines their meaning."""
