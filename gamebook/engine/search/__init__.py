"""Finds a cheapest play to a goal. Start reading at `RefinementSearch.prove` in `refinement`."""
