"""Books of any size in each format. A module has `SAMPLES`: for each extension, a function from a size to bytes."""
