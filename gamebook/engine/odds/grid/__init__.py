"""The solver for big books. It holds a row of chances, one for each cell of a grid, where `explicit` holds one.

The variables of a state are of three kinds (`layout`). The story's flags pick a node (`nodes`), and states that
behave alike share one. Counters that change all the time, such as stamina, are the axes of the grid (`cells`).
The rest are a kit. The row for a node and a kit is worked out from later rows by a plan (`plans`), in compiled
code (`kernels`), and never twice from the same rows (`tables`).
"""
