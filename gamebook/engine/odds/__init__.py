"""The odds of a book. `contract` says what a solver gives; `explicit` and `grid` are the two solvers."""
