"""Static analysis: what can be told from a program without playing it."""
