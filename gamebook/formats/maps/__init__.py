"""Maps that fans make: sections and links, with at most a colour or a word for what happens there."""

from gamebook.formats.maps.dot import read_dot
from gamebook.formats.maps.edge_list import read_csv
from gamebook.formats.maps.graphml import read_graphml

__all__ = ["read_csv", "read_dot", "read_graphml"]
