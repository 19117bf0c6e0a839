"""Considering every play: what can be reached, where a reader is trapped or doomed, and what can be farmed."""
