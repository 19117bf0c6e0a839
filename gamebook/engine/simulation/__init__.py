"""Seeded Monte Carlo: many plays of a program at once."""
