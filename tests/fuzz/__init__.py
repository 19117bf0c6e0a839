"""A seeded mutation fuzzer for all that gamebook reads. For a long run: python -m tests.fuzz --help"""
