"""Loads a user's rule. This is the only way in which an algorithm's name makes qtui run someone's code.

Only the command line, the Python API and keys that guests lack call it. Settings, and so dialogs and
saved runs, can name a rule only once it is loaded.
"""

import ast
import hashlib
import inspect
import linecache
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from types import FunctionType
from typing import Any

from qtui.agents.algorithms import USER_RULES, add_user_rule
from qtui.agents.loop.arguments import wanted_by
from qtui.agents.settings import file_of_rule
from qtui.agents.user_rules.calls import ARGUMENTS
from qtui.agents.user_rules.explanation import described, place_of
from qtui.agents.user_rules.functions import UserCode, is_users, start_of
from qtui.agents.user_rules.loops import with_loops_limited
from qtui.agents.user_rules.rule import user_rule
from qtui.envs.adapters.plain import plain_text
from qtui.envs.errors import InputError
from qtui.envs.paths import typed_path

MOST_TABLES = 8
LARGEST_FILE = 1_000_000  # bytes
_SYNONYMS = {
    "q": "Q", "q_table": "Q", "state": "s", "action": "a", "reward": "r", "next_state": "s2",
    "new_state": "s2", "s_next": "s2", "s_prime": "s2", "next_action": "a2", "a_next": "a2",
    "done": "terminated", "lr": "alpha", "learning_rate": "alpha", "discount": "gamma", "eps": "epsilon",
    "t": "step", "lam": "trace_decay",
}  # fmt: skip


def load_rule(source: str | Path | Callable[..., Any]) -> str:
    """Load a file, or a function, as it is now. Returns the name that settings know this version by."""
    if callable(source):
        title = getattr(source, "__name__", "")
        return _add(
            title.strip("<>"), {"choose" if title == "choose" else "update": source}, inspect.getdoc(source)
        )
    path = typed_path(source).absolute()
    namespace = _executed(path)
    if not namespace.keys() & ARGUMENTS.keys():
        raise InputError(f"{path.name} defines no function called update or choose.")
    return _add(path.name, namespace, namespace.get("__doc__"), str(path))


def _executed(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > LARGEST_FILE or not path.is_file():
            raise InputError(f"A rule must be a file of at most {LARGEST_FILE:,} bytes, and {path} is not.")
        text = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the rule {path}: {error.strerror}.") from None
    linecache.cache.pop(str(path), None)
    namespace = {"__name__": path.stem, "__file__": str(path)}
    try:
        with _importing_from(path.parent):
            exec(
                compile(with_loops_limited(ast.parse(text, path)), path, "exec", dont_inherit=True), namespace
            )
    except SyntaxError as error:
        raise InputError(f"{Path(error.filename or path).name}, line {error.lineno}: {error.msg}.") from error
    except (Exception, SystemExit) as error:
        raise InputError(f"{place_of(error) or path.name}: {described(error)}.") from error
    return namespace


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Modules beside the rule can be imported, and are then forgotten, so that a reload sees their edits."""
    known, writes_none = set(sys.modules), sys.dont_write_bytecode
    sys.path.append(str(folder))
    sys.path_importer_cache.pop(str(folder), None)
    sys.dont_write_bytecode = True  # a .pyc file overlooks an edit within the same second
    try:
        yield
    finally:
        sys.dont_write_bytecode = writes_none
        sys.path.remove(str(folder))
        for name in sys.modules.keys() - known:
            file = getattr(sys.modules[name], "__file__", None) or ""
            if is_users(file) and Path(file).is_relative_to(folder):
                del sys.modules[name]


def _add(title: str, namespace: Mapping[str, Any], doc: str | None, path: str = "") -> str:
    entries = {kind: namespace[kind] for kind in ARGUMENTS if kind in namespace}
    for kind, entry in entries.items():
        if not isinstance(function := getattr(entry, "py_func", entry), FunctionType) or not is_users(
            function.__code__.co_filename
        ):
            raise InputError(
                f"A rule's {kind} must be a plain function of your own, not {type(entry).__name__}."
            )
    code = UserCode(entries)
    tables = _tables(title, namespace.get("TABLES", ()) if path else _tables_of(*code.entries.values()))
    for kind, function in code.entries.items():
        _check_arguments(kind, function, tables)

    digest = hashlib.sha256(repr((code.digest, tables)).encode()).hexdigest()[:8]
    name = re.sub(r"[^\w.-]", "_", title)[-60:] + f"@{digest}"
    if not (rule := USER_RULES.get(name)):
        version = 1 + sum(file_of_rule(other) == file_of_rule(name) for other in USER_RULES)
        shown = file_of_rule(name) + (f" ({version})" if version > 1 else "")
        summary = " ".join(plain_text(doc or "").strip().split("\n")[0].split()) or "Your own rule."
        rule = user_rule(shown, summary, code, tables, path)
    add_user_rule(name, rule)
    return name


def _tables_of(function: FunctionType) -> list[str]:
    """A lone function has those of its module's TABLES that it asks for."""
    return [name for name in function.__globals__.get("TABLES", ()) if name in wanted_by(function)]


def _tables(title: str, names: Any) -> tuple[str, ...]:
    taken = {*ARGUMENTS["update"], "rng"} - {"N"}
    if (
        not isinstance(names, list | tuple)
        or not all(isinstance(name, str) and name.isidentifier() and name not in taken for name in names)
        or not len(set(names)) == len(names) <= MOST_TABLES
    ):
        raise InputError(f'{title}: TABLES must be a list of up to {MOST_TABLES} new names, such as ["E"].')
    return tuple(names)


def _check_arguments(kind: str, function: FunctionType, tables: tuple[str, ...]) -> None:
    known = (*ARGUMENTS[kind], "rng", *tables)
    for name, parameter in inspect.signature(function).parameters.items():
        if name in known or parameter.default is not parameter.empty or parameter.kind.name.startswith("VAR"):
            continue
        guesses = [_SYNONYMS.get(name.lower()), *get_close_matches(name, known, 1, 0.7)]
        meant = next((f" Did you mean {guess}?" for guess in guesses if guess in known), "")
        raise InputError(
            f"{start_of(function)}: {kind} asks for {name}, which qtui does not know.{meant} "
            f"It may ask for {', '.join(known)}, and the names in TABLES."
        )
