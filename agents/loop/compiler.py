"""Compiles kernels with Numba: late, because it takes most of a second to import, and once."""

import hashlib
import operator
import os
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, wraps
from pathlib import Path
from types import FunctionType
from typing import Any

from qtui.agents.loop.kernel import not_yet_registered

Function = Callable[..., Any]

# Reference counts and zero-division checks would cost two thirds of the speed.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}

_lock = threading.RLock()
_compiled: dict[Function, Function] = {}
_started: set[Function] = set()
_calling_python: set[Function] = set()


def named(function: Function, *parts: object) -> Function:
    """Give a closure a name of its own, which is its key in Numba's cache.

    Numba names machine code and cache files after a function, and overlooks edits to what it calls.
    """
    function.__qualname__ = re.sub(r"\W", "_", "_".join(map(str, (*parts, _source_stamp()))))
    return function


def calling_python(function: Function) -> Function:
    """Have a function's machine code keep the GIL. Taking it back for each call would mean waiting."""
    _calling_python.add(function)
    return function


@cache
def _source_stamp() -> str:
    package = Path(__file__).parent.parent
    folders = "loop", "rules", "planning"
    return _digest(sorted(path for folder in folders for path in package.glob(f"{folder}/*.py")))


def _digest(paths: list[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def compiled(function: Function, arguments: tuple[Any, ...], cached: bool = True) -> Function:
    """A `named` function as machine code for arguments like these. The first call waits for it."""
    if function not in _compiled:
        with compiling():
            if function not in _compiled:
                _compiled[function] = _compile(function, arguments, cached)
    return _compiled[function]


@contextmanager
def compiling() -> Iterator[None]:
    """One thread compiles at a time, and every kernel is known to Numba by then."""
    with _lock:
        from qtui.agents.loop.inlining import KernelCompiler

        while not_yet_registered:
            register([not_yet_registered.pop()], {**_OPTIONS, "pipeline_class": KernelCompiler})
        yield


def busy() -> bool:
    """Whether another thread is compiling."""
    if free := _lock.acquire(blocking=False):
        _lock.release()
    return not free


def ready(function: Function) -> Function | None:
    return _compiled.get(function)


def under_way(function: Function) -> bool:
    return function in _started and function not in _compiled


def undertake(function: Function) -> bool:
    """Whether compiling it is now up to the caller. It is not if another thread has done so, or will."""
    free = function not in _started and function not in _compiled
    _started.add(function)
    return free


def seems_cached(function: Function) -> bool:
    """A guess from Numba's usual folders, which spares importing it."""
    folder = os.environ.get("NUMBA_CACHE_DIR") or Path(function.__code__.co_filename).with_name("__pycache__")
    return any(Path(folder).rglob(_seal_name(function)))


def _seal_name(function: Function) -> str:
    return f"{function.__qualname__}.sha256"


def start_numba() -> None:
    """Do the loading that Numba puts off until its first function, which takes longer than its import."""
    from numba.core.compiler_lock import global_compiler_lock
    from numba.core.registry import cpu_target

    with compiling(), global_compiler_lock:
        cpu_target.target_context.refresh()


def compile_in_background(function: Function, arguments: tuple[Any, ...], cached: bool) -> None:
    if undertake(function):
        threading.Thread(
            target=compiled, args=(function, arguments, cached), name="compiler", daemon=True
        ).start()


def _compile(function: Function, arguments: tuple[Any, ...], cached: bool) -> Function:
    import numba

    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined,unused-ignore]
        return function
    types, jit = (
        tuple(map(numba.typeof, arguments)),
        numba.njit(nogil=function not in _calling_python, no_cfunc_wrapper=True, **_OPTIONS),
    )
    dispatcher = None
    if cached:
        with suppress(RuntimeError, OSError):  # no folder is writable, or the disk is full
            dispatcher = _through_cache(jit(function), types)
    dispatcher = dispatcher or jit(function)
    dispatcher.compile(types)
    dispatcher.disable_compile()
    machine_code: Function = dispatcher
    return machine_code


def _through_cache(dispatcher: Any, types: tuple[Any, ...]) -> Any:
    """Numba runs whatever its files hold, so they are kept only while they match a checksum."""
    dispatcher.enable_caching()
    folder, name = Path(dispatcher.stats.cache_path), dispatcher.py_func.__qualname__
    seal = folder / _seal_name(dispatcher.py_func)

    def files() -> list[Path]:
        return sorted(folder.glob(f"*.{name}-*.nb[ic]"))

    if not seal.exists() or seal.read_bytes() != _digest(files()).encode():
        for path in files():
            path.unlink(missing_ok=True)
    dispatcher.compile(types)
    if dispatcher.stats.cache_misses:
        with suppress(OSError):
            seal.write_text(_digest(files()))
    return dispatcher


def register(kernels: Iterable[Function], options: Mapping[str, Any]) -> None:
    """Let compiled code call these functions, and the methods of these classes."""
    from numba.extending import register_jitable

    for marked in kernels:
        if isinstance(marked, type):
            for name, method in vars(marked).items():
                if isinstance(method, FunctionType) and (name.endswith("etitem__") or name[0] != "_"):
                    _register_method(marked, name, method, {"forceinline": True, **options})
        else:
            register_jitable(forceinline=True, **options)(marked)


def _register_method(owner: type, name: str, method: Function, options: dict[str, Any]) -> None:
    from numba import types
    from numba.extending import overload, overload_method

    @wraps(method)  # Numba matches a call to this signature
    def if_owned(*arguments: Any, **keywords: Any) -> Function | None:
        return method if getattr(arguments[0], "instance_class", None) is owner else None

    if name == "__getitem__":
        # It returns rows, which Numba allows only with reference counts. Inlining drops them again.
        overload(operator.getitem, {"_nrt": True}, strict=False, inline="always")(if_owned)
    elif name == "__setitem__":
        overload(operator.setitem, options, strict=False)(if_owned)
    else:
        # The name hides any field of that name in every tuple of this kind, so the kind is a narrow one.
        overload_method(types.NamedUniTuple, name, jit_options=options, strict=False)(if_owned)
