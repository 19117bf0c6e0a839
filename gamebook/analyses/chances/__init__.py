"""What the questions about odds share: heroes, detail, strategy and the safest route."""
