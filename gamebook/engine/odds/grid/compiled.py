"""The decorators that compile functions with numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import caching, event
from numba.core.runtime.nrt import rtsys

from gamebook.support import compiling

Function = TypeVar("Function", bound=Callable[..., Any])
FunctionCache: Any = caching.FunctionCache


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """A cache that is damaged, or cannot be written, costs only the time to compile again."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            rtsys.initialize(target_context)  # numba's own method first loads all that compiling needs, which is slow
            return self._load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:
            with suppress(OSError):
                self.flush()  # the index is written first, and may now name the code of an older version


class _Announcer(event.Listener):
    def on_start(self, happening: Any) -> None:
        if happening.data["dispatcher"].py_func.__module__.startswith("gamebook."):
            compiling.announce()

    def on_end(self, happening: Any) -> None:
        pass


# It hears nothing of code that is loaded from disk.
event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first use, and cache on disk if there is a folder for it.

    The cache is renewed only when the kernel's own file changes: touch it after changing anything that it calls.
    """
    compiled: Any = njit(error_model="numpy", **options)(function)
    with suppress(RuntimeError, OSError):
        compiled._cache = _OptionalCache(function)
    return cast(Function, compiled)


def bare_kernel(function: Function) -> Function:
    """A kernel that makes no arrays, and so need count no references to them."""
    return kernel(function, _nrt=False)


def inner(function: Function, **more: Any) -> Function:
    """Compile a function that only kernels call. Its arrays are the caller's, so it counts no references to them.

    It is inlined, since a call would copy all that describes them.
    """
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False, "forceinline": True}
    return cast(Function, njit(error_model="numpy", **options, **more)(function))
