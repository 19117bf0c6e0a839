"""The .book format: syntax.py parses a line, slips.py says why one fails, the others give the lines their meaning."""
