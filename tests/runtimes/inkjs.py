"""One node process that plays ink stories in inkjs."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def inkjs(folder: Path | str) -> Iterator[Callable[..., Any]]:
    """A function that sends inkjs.js a request, and gives its answer. `folder` is where `npm install inkjs` was run."""
    command = ["node", str(Path(__file__).with_suffix(".js")), str(folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as node:

        def ask(do: str, **request: object) -> Any:
            assert node.stdout
            print(json.dumps({"do": do, **request}), file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        yield ask
