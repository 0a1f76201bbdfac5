"""A private copy of a user's functions, and of the helpers and variables that they reach."""

import ast
import copy
import dis
import hashlib
import inspect
import marshal
import pickle
import sys
import sysconfig
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from qtui.agents.loop.arguments import GENERATED
from qtui.agents.user_rules.loops import with_loops_limited
from qtui.agents.user_rules.memory import Variable

_NOT_USERS = sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]), "<frozen", GENERATED
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_CONSTANT = int, float, complex, str, bytes, range, frozenset, type, ModuleType, type(None)


class CodeLocation(NamedTuple):
    """A line of a user's code."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{Path(self.file).name}, line {self.line}"


def is_users(file: str | None) -> bool:
    return (
        file is not None and not file.startswith(_NOT_USERS) and _LIBRARY_FOLDERS.isdisjoint(Path(file).parts)
    )


def start_of(function: FunctionType) -> CodeLocation:
    return CodeLocation(function.__code__.co_filename, function.__code__.co_firstlineno)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


class UserCode:
    """The functions of one rule. They are copies, so that nothing that the user does later changes a run."""

    def __init__(self, entries: Mapping[str, Any]) -> None:
        self.functions: list[FunctionType] = []  # the entries and their helpers
        self.variables: list[Variable] = []
        self.draws_at: CodeLocation | None = None  # where it uses the process's own random numbers
        self._copies: dict[int, Any] = {}
        self._hash = hashlib.sha256()
        self.entries: dict[str, FunctionType] = {name: self._copied(each) for name, each in entries.items()}
        self._trees = {function: _tree_of(function) for function in self.entries.values()}

    @property
    def digest(self) -> str:
        """It changes with the code, and with any value that the code reads."""
        return self._hash.hexdigest()

    def _copied(self, value: Any) -> Any:
        value = getattr(value, "py_func", value)  # the user may have asked for Numba already
        if isinstance(value, ModuleType) and is_users(getattr(value, "__file__", None)):
            module = self._module_for(vars(value))
            for name, member in vars(value).items():
                if not name.startswith("__") and not isinstance(member, ModuleType):
                    setattr(module, name, self._copied(member))
            return module
        if isinstance(value, FunctionType) and is_users(value.__code__.co_filename):
            return self._copies.get(id(value)) or self._copied_function(value)
        self._hash.update(_described(value))
        return value

    def _module_for(self, namespace: dict[str, Any]) -> ModuleType:
        if id(namespace) not in self._copies:
            self._copies[id(namespace)] = module = ModuleType("rule")
            vars(module).update(namespace)
        copied: ModuleType = self._copies[id(namespace)]
        return copied

    def _copied_function(self, original: FunctionType) -> FunctionType:
        code, module = original.__code__, self._module_for(original.__globals__)
        cells = tuple(CellType() for _ in code.co_freevars)
        function = FunctionType(code, vars(module), original.__name__, original.__defaults__, cells)
        function.__kwdefaults__ = original.__kwdefaults__
        self._copies[id(original)] = function
        self.functions.append(function)
        self._hash.update(_described(code) + _described((original.__defaults__, original.__kwdefaults__)))

        self._note(function, "__defaults__")
        for cell, source in zip(cells, original.__closure__ or (), strict=True):
            cell.cell_contents = self._copied(source.cell_contents)
            self._note(cell, "cell_contents", always=True)
        value: Any = None
        for step in _instructions(code):
            name, before, value = step.argval, value, None
            if step.opname in ("LOAD_GLOBAL", "STORE_GLOBAL") and name in original.__globals__:
                setattr(module, name, value := self._copied(original.__globals__[name]))
                self._note(module, name, always=step.opname == "STORE_GLOBAL")
            elif step.opname == "IMPORT_NAME":
                value = sys.modules.get(name)
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(before, ModuleType):
                value = getattr(before, name, None)
            if not self.draws_at and _is_global_generator(value):
                self.draws_at = CodeLocation(code.co_filename, getattr(step.positions, "lineno", 0))
        return function

    def _note(self, holder: object, name: str, *, always: bool = False) -> None:
        value, variable = getattr(holder, name), Variable(holder, name)
        if variable not in self.variables and (always or not _is_constant(value)):
            with suppress(Exception):  # such as an open file, which stays as it is
                copy.deepcopy(value)
                self.variables.append(variable)

    def tree_of(self, function: FunctionType) -> tuple[ast.FunctionDef, list[str]] | None:
        """An entry's syntax, to rewrite at will, and its file's lines; None if there is no source."""
        return copy.deepcopy(self._trees[function])


def rebuilt(function: FunctionType, tree: ast.FunctionDef, extra: str) -> FunctionType:
    """`function` with the body of `tree`, and the name `extra` as a new first argument."""
    names = [extra, *inspect.signature(function).parameters]
    outer = ast.parse(
        f"def outer({', '.join(function.__code__.co_freevars)}):\n def inner({', '.join(names)}): 0"
    )
    inner: Any = outer.body[0].body[0]  # type: ignore[attr-defined]
    inner.name, inner.body = function.__name__.strip("<>"), tree.body
    code = compile(with_loops_limited(outer), function.__code__.co_filename, "exec")
    for _ in range(2):
        code = next(part for part in code.co_consts if isinstance(part, CodeType))
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    closure = tuple(cells[name] for name in code.co_freevars)
    return FunctionType(code, function.__globals__, function.__name__, function.__defaults__, closure)


def _tree_of(function: FunctionType) -> tuple[ast.FunctionDef, list[str]] | None:
    try:
        lines, first = inspect.getsourcelines(function.__code__)
        source = textwrap.dedent("".join(lines))
        tree = ast.increment_lineno(ast.parse(source).body[0], first - 1)
    except (OSError, SyntaxError):
        return None
    if not isinstance(tree, ast.FunctionDef) or tree.args.vararg or tree.args.kwarg or tree.args.kwonlyargs:
        return None
    return tree, [""] * (first - 1) + source.split("\n")


def _is_constant(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return isinstance(value, _CONSTANT) or inspect.isroutine(value) or type(value).__name__ == "ufunc"


def _is_global_generator(value: object) -> bool:
    """Whether it is `random` or `numpy.random`, or one of their functions."""
    if isinstance(value, ModuleType):
        return value.__name__ in ("random", "numpy.random")
    return type(getattr(value, "__self__", None)).__name__ in ("Random", "RandomState")


def _described(value: object) -> bytes:
    """The same bytes in every process, wherever the file is."""
    if isinstance(value, CodeType):
        parts = value.co_names, value.co_varnames, value.co_firstlineno, *value.co_consts
        return value.co_code + b"".join(map(_described, parts))
    if isinstance(value, ModuleType | type) or inspect.isroutine(value):
        return str(getattr(value, "__name__", "")).encode()
    for dumps in (lambda plain: marshal.dumps(plain, 2), pickle.dumps):
        with suppress(Exception):
            return bytes(dumps(value))  # type: ignore[no-untyped-call]
    return type(value).__name__.encode()
