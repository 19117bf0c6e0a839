"""A checkout of the first release, as a baseline. GAMEBOOK_RELEASE may name one that is already unpacked."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import ROOT

RELEASE = "d6a582e"


@contextmanager
def release() -> Iterator[Path]:
    if known := os.environ.get("GAMEBOOK_RELEASE"):
        yield Path(known)
        return
    with TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)
