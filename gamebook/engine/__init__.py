"""Runs the steps of a program: searches over states of play."""
