"""A book as a Markov decision process in the PRISM language."""
