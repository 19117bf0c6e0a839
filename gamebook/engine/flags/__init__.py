"""The flag abstraction, and sets of inventories as binary decision diagrams."""
