"""A script that stands in for `dot`, using the Graphviz inside pygraphviz: DOT in, an image out.

Usage: graphviz_child.py SECONDS -KENGINE -TFORMAT [-GNAME=VALUE]...
"""

import signal
import sys


def main(seconds: str, engine: str, suffix: str, *settings: str) -> None:
    # Python's own handlers would wait for the layout to return. The alarm ends a child whose parent was killed.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if hasattr(signal, "alarm"):
        signal.alarm(int(seconds))
    import pygraphviz

    graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
    sys.stdout.buffer.write(graph.draw(format=suffix[2:], prog=engine[2:], args=" ".join(settings)))


if __name__ == "__main__":
    main(*sys.argv[1:])
