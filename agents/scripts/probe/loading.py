"""Reading a user's code: the script, a notebook's cells, and the modules that they import."""

from __future__ import annotations

import ast
import json
import linecache
import os
import re
import sysconfig
import textwrap
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType
from typing import Any

from .channel import note
from .names import CELL
from .rewriting import rewritten

PROBE = os.path.dirname(os.path.abspath(__file__))
_LIBRARIES = tuple(os.path.join(sysconfig.get_path(name), "") for name in ("stdlib", "purelib", "platlib"))
_QTUI = os.path.dirname(os.path.dirname(os.path.dirname(PROBE)))
_RUN_ANYWAY = re.compile(r"%%(time|timeit|capture|prun)\b")

TREES: list[ast.Module] = []  # of all the user's code so far, as it was written
_tables: set[str] = set()


def is_users(file: str) -> bool:
    ours = tuple(os.path.join(_QTUI, package, "") for package in ("agents", "envs", "tui"))
    packaged = "site-packages" in file or "dist-packages" in file
    return not (packaged or file.startswith((*_LIBRARIES, *ours, "<")))


def compiled(source: bytes | str, file: str) -> CodeType:
    plain = compile(source, file, "exec", dont_inherit=True)  # so that a syntax error is Python's own
    if CELL not in file:
        TREES.append(ast.parse(source, file))
    try:
        return compile(rewritten(ast.parse(source, file), file, _tables), file, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError) as error:
        note(f"{os.path.basename(file)} runs unfollowed, since qtui could not rewrite it: {error}")
        return plain


def parts_of(path: str) -> Iterator[CodeType]:
    """A script whole, or a notebook's code cells, each compiled when its turn comes."""
    with open(path, "rb") as file:
        data = file.read()
    if not path.endswith(".ipynb"):
        yield compiled(data, path)
        return
    cells = {f"{path}{CELL}{number}": _as_python(text) for number, text in _code_cells(json.loads(data))}
    for name, text in cells.items():
        linecache.cache[name] = len(text), None, text.splitlines(True), name
        try:
            TREES.append(ast.parse(text))
        except SyntaxError:
            continue
    for name, text in cells.items():
        yield compiled(text, name)


def _code_cells(notebook: dict[str, Any]) -> Iterator[tuple[int, str]]:
    """Cells are counted from 1, whatever their kind."""
    cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
    for number, cell in enumerate(cells, 1):
        if cell.get("cell_type") == "code":
            yield number, "".join(cell.get("source", cell.get("input", "")))


def _as_python(text: str) -> str:
    """With magics and shell lines skipped. Every line keeps its number."""
    if text.lstrip().startswith("%%") and not _RUN_ANYWAY.match(text.lstrip()):
        return ""
    lines = textwrap.dedent(text).split("\n")
    for _ in lines:
        try:
            ast.parse("\n".join(lines))
            break
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            if (python := _without_magic(lines[at])) == lines[at]:
                break
            while lines[at].endswith("\\") and at + 1 < len(lines):
                lines[at], at = python, at + 1
                python = ""
            lines[at] = python
    return "\n".join(lines)


def _without_magic(line: str) -> str:
    indent, text = line[: len(line) - len(line.lstrip())], line.strip()
    if timed := re.fullmatch(r"%time\s+(.+)", text):
        return indent + timed[1]
    if re.match(r"[%!?]|\w+\s*=\s*[%!]|(pip3?|conda|apt|apt-get|cd|ls)\s", text) or text.endswith("?"):
        return indent + "pass" if indent else ""
    return line


class _RewritingLoader(SourceFileLoader):
    """A loader that puts the probe's hooks into a user's module."""

    def get_code(self, fullname: str) -> CodeType:
        """Python's cache of bytecode is neither read nor written."""
        return compiled(self.get_data(self.path), self.path)


class RewritingFinder:
    """An import hook for the user's own modules."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = None if name.partition(".")[0] == "qtui" else PathFinder.find_spec(name, path)
        if spec and type(spec.loader) is SourceFileLoader and is_users(spec.origin or "<"):
            spec.loader = _RewritingLoader(name, spec.origin or "")
        return spec
