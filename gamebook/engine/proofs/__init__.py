"""Proofs about every play: coverage of steps, traps, losing regions and unbounded cycles."""
