"""The decorators that compile functions with numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

from gamebook.support import compiling

Function = TypeVar("Function", bound=Callable[..., Any])


class _Announcer(event.Listener):
    def on_start(self, happening: Any) -> None:
        if happening.data["dispatcher"].py_func.__module__.startswith("gamebook."):
            compiling.announce()

    def on_end(self, happening: Any) -> None:
        pass


# It hears nothing of code that is loaded from disk.
event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]


def kernel(function: Function) -> Function:
    """Compile on first use, and cache on disk if there is a folder for it.

    The cache is renewed only when the kernel's own file changes: touch it after changing anything that it calls.
    """
    try:
        return cast(Function, njit(cache=True, error_model="numpy")(function))
    except RuntimeError:
        return cast(Function, njit(error_model="numpy")(function))


def inner(function: Function) -> Function:
    """Compile a function that only kernels call. Its arrays are the caller's, so it counts no references to them."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, njit(error_model="numpy", **options)(function))
