"""Finding one play. `search` is the way in."""
