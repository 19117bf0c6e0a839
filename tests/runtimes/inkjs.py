"""One node process that plays ink stories in inkjs."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def inkjs(folder):
    """A function that sends inkjs.js a request, and gives its answer. `folder` is where `npm install inkjs` was run."""
    command = ["node", str(Path(__file__).with_suffix(".js")), str(folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as node:

        def ask(do, **request):
            print(json.dumps({"do": do, **request}), file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        yield ask
