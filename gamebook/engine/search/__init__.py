"""Finding one play. `finder` is the way in."""
