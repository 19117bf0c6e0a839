"""The solver for big books: value iteration on rows of win probabilities, one for each cell of a grid.

A state's variables are of three kinds (`layout`). The story flags select a node (`nodes`). Counters that change often,
such as stamina, are the grid's axes and select a cell (`cells`). The rest are the side state. The row for a node and a
side state is computed from later rows (`tables`) by a plan (`plans`), run as vector `instructions`.
"""
