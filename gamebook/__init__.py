"""Understand gamebooks: their maps, their true routes and their odds.

The names in `__all__` are the public library, with those of `gamebook.types` and `gamebook.plugins`. Every other
module is private.
"""

from importlib import import_module

import lazy_loader

from gamebook.support import display_hook

# __init__.pyi lists the names. Each is imported on first use, so that `gamebook --help` loads none of them.
__getattr__, _, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _names if name not in ("plugins", "types")]


def __dir__() -> list[str]:
    return __all__


display_hook.show = lambda shown: import_module("gamebook.api.notebook").bundle(shown)
