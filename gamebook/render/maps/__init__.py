"""Drawing, in stages: a graph becomes a `Picture`, then DOT, then an image."""
