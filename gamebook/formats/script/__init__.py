"""Scripted stories: one tree for all of Twine's dialects and for ink, and the passes that make a Book of it."""
