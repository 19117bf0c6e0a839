"""A new analysis: how many turns from a death is each section? Draws the answer as near-death.png."""

import networkx as nx

import gamebook

COLOURS = ["black", "crimson", "darkorange", "khaki"]
WORDS = ["a death", "one turn from a death", "two turns", "three turns"]


def turns_from_death(book: gamebook.Book) -> dict[str, int]:
    """On the map, so whatever the reader carries. A section that leads to no death is left out."""
    graph = gamebook.to_networkx(book)
    deaths = [section for section, kinds in graph.nodes(data="kinds") if "death" in kinds]
    return {section: turns for turns, layer in enumerate(nx.bfs_layers(graph.reverse(), deaths)) for section in layer}


if __name__ == "__main__":
    book = gamebook.load("drowned-bell")
    near = {section: COLOURS[turns] for section, turns in turns_from_death(book).items() if turns < len(COLOURS)}
    gamebook.draw(book, "near-death.png", colours=near, legend=dict(zip(COLOURS, WORDS, strict=True)))
    print(f"{len(near)} of {len(book.sections)} sections are within three turns of a death")
