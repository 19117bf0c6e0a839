"""Runs and analyses a lowered program: searches, proofs, exact odds and simulation over its states."""
