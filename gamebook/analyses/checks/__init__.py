"""The checks that `check` runs, a module for each family."""
