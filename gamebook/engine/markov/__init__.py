"""Absorbing Markov chains, their linear systems, and the product graph."""
