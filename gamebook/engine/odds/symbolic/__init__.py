"""The solver for books with many things to carry: dynamic programming on decision diagrams (Hoey et al., 1999).

It works back from the endings and lists no inventories. A step's chance of winning is one diagram (`diagrams`), which
tests a variable only where the chance depends on it, and whose leaves are rows: a chance for each value of one counter,
the axis. `value_sets` finds what each variable can hold, and `fights` spells out the rounds of each fight.
"""
