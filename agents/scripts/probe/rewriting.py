"""Rewriting a user's module so that it calls the probe's hooks, with the same results and line numbers.

Every part of a statement is still evaluated once, and in Python's order. Values that a hook needs as well
are kept by `:=` in names that no program can spell.
"""

from __future__ import annotations

import ast
import math
import re
from typing import Any

from . import dataflow, hooks, sites
from .calls import CallRewriter
from .channel import note
from .dataflow import Assignment, Scope, Store, chain, is_getter, is_indexer, last_name, target_of
from .names import MODEL
from .nodes import assignment, hook_call, kept_in, named, temporary

_COMPILERS = re.compile(r"n?jit|vectorize|guvectorize|jitclass|cfunc|script|function|compile|kernel")
_SHIPPERS = {"Parallel", "cloudpickle", "dill", "pathos", "multiprocess", "ray", "dask"}


def rewritten(tree: ast.Module, file: str, tables: set[str]) -> ast.Module:
    """`tables` gathers, across a project's modules, the names that may stand for a table."""
    imports = [node for node in ast.walk(tree) if isinstance(node, (ast.Import, ast.ImportFrom))]
    modules = {getattr(node, "module", None) or "" for node in imports}
    names = modules | {alias.name for node in imports for alias in node.names}
    if _SHIPPERS & {name.partition(".")[0] for name in names}:
        note(f"{file} was not followed, since it may send its functions to other processes.")
        return tree
    return ast.fix_missing_locations(_ModuleRewriter(tree, file, tables).visit(tree))  # type: ignore[no-any-return]


class _ModuleRewriter(ast.NodeTransformer):
    """Finds the module's and each function's stores, and hands their statements to a `_ScopeRewriter`."""

    def __init__(self, tree: ast.Module, file: str, tables: set[str]) -> None:
        self.file, self.tables = file, tables
        nodes = list(ast.walk(tree))
        calls = [
            node for node in nodes if isinstance(node, ast.Call) and _COMPILERS.fullmatch(last_name(node))
        ]
        self._compiled = {last_name(call.args[0]) for call in calls if call.args}
        indexed = {
            last_name(chain(node)[0]) for node in nodes if isinstance(node, ast.Subscript) or is_getter(node)
        }
        tables.update(filter(dataflow.looks_like_q, indexed))
        self._stores: dict[ast.AST, tuple[Scope, dict[ast.AST, Store]]] = {}
        for node in nodes:
            if isinstance(node, (ast.Module, *dataflow.FUNCTIONS)):
                scope = Scope(node)
                stores = [Store(each, scope) for each in scope.statements if _may_store(each, indexed)]
                tables.update(last_name(store.table) for store in stores if store.score)
                self._stores[node] = scope, {store.statement: store for store in stores}

    def _visit_scope(self, node: Any) -> Any:
        decorators = getattr(node, "decorator_list", ())
        if getattr(node, "name", "") in self._compiled or any(
            _COMPILERS.fullmatch(last_name(each)) for each in decorators
        ):
            return node  # Numba and its like could not compile the hooks
        if node in self._stores:
            node.body = _ScopeRewriter(self, *self._stores[node]).body(node)
        return self.generic_visit(node)

    visit_Module = visit_FunctionDef = visit_AsyncFunctionDef = visit_ClassDef = _visit_scope


def _may_store(statement: Assignment, indexed: set[str]) -> bool:
    """Into a cell; or into a whole array, as in `Q += α × δ × E`."""
    target, value = target_of(statement), statement.value
    if isinstance(target, ast.Subscript):
        return True
    if not isinstance(target, (ast.Name, ast.Attribute)) or last_name(target) not in indexed:
        return False
    if isinstance(statement, ast.Assign):
        if not isinstance(value, ast.BinOp) or ast.unparse(value.left) != ast.unparse(target):
            return False
        return isinstance(value.op, ast.Add) and isinstance(value.right, ast.BinOp)
    return isinstance(statement.op, ast.Add) and isinstance(value, ast.BinOp)


class _ScopeRewriter(ast.NodeTransformer):
    """A rewriter of the statements of one function, or of a module's own."""

    def __init__(self, module: _ModuleRewriter, scope: Scope, stores: dict[ast.AST, Store]) -> None:
        self._file, self._tables, self._stores = module.file, module.tables, stores
        self._kept: dict[ast.AST, str] = {}  # the temporary of each leaf, and of each feeding line
        self._latest: dict[str, str] = {}  # by variable: the temporary that says which line set it
        self._conditional: dict[ast.AST, list[str]] = {}  # by line: temporaries that it may leave unset
        self._models: set[ast.AST] = set()  # that may be a table of transitions
        self._sources: dict[ast.AST, int] = {}  # the reads of updates' lines: -1 for an old value, else 1
        self._sites: dict[ast.AST, tuple[int, list[str]]] = {}
        self._nested = 0  # in comprehensions and lambdas, where `:=` means something else
        self._loops = {
            node.iter
            for node in scope.nodes
            if isinstance(node, (ast.For, ast.comprehension))
            and len(getattr(node.target, "elts", ())) in (3, 4)
        }
        self._edited = {chain(node)[0] for node in map(_edited_part, scope.nodes) if node}
        self._operands = {part for node in scope.nodes for part in dataflow.computed_with(node)}
        self._rows = set(scope.parameters)  # names that may stand for a table or a row of one
        for statement in scope.statements:
            if last_name(chain(statement.value)[0]) in self._tables | self._rows:
                self._rows.add(last_name(target_of(statement)))
        for store in stores.values():
            self._register(store)
        for returning in scope.returns:
            if (store := Store(scope.as_assignment(returning), scope)).is_target:
                self._register_return(returning, store)
        self._in_function = not isinstance(scope.node, ast.Module)
        self._calls = CallRewriter(self._file, scope)

    def body(self, scope: Any) -> list[ast.stmt]:
        start = int(ast.get_docstring(scope, clean=False) is not None)
        while start < len(scope.body) and getattr(scope.body[start], "module", "") == "__future__":
            start += 1
        rest = self.generic_visit(ast.Module(scope.body[start:], [])).body  # type: ignore[attr-defined]
        names = [*self._kept.values(), *self._latest.values()]
        first = [ast.copy_location(assignment(names, ast.Constant(math.nan)), rest[0])] if names else []
        return [*scope.body[:start], *first, *rest]

    def _register(self, store: Store) -> None:
        statement, learns = store.statement, bool(store.score)
        known = last_name(store.table) in self._tables
        if not learns and not isinstance(target_of(statement), ast.Subscript):
            return
        slots: list[str] = []
        facts: dict[str, Any] = {"file": self._file, "line": statement.lineno, "learns": learns}
        names_source = False
        if known:
            facts.update(
                score=store.score,
                opaque=store.is_opaque,
                lines=[self._line(line, store, slots) for line in store.lines],
            )
            facts.update(self._reward(store.reward, slots))
        if learns:
            for row in store.handed_rows:
                self._sources.update(dict.fromkeys(_links(row), 1))
            for node in store.other_reads:
                self._sources.update(dict.fromkeys(_links(node), -1 if node is store.subtracted else 1))
                names_source |= last_name(chain(node)[0]) in self._tables
        facts.update(names_source=names_source, subtracts=learns and store.subtracted is not None)
        site = sites.store_site(facts)
        direct = (
            known and chain(target_of(statement))[0] is store.table and len(_links(target_of(statement))) < 2
        )
        hooks.STORE_SITES[site] = hooks.StoreSite(
            store.name if direct else "", learns, names_source, len(slots)
        )
        self._sites[statement] = site, slots

    def _register_return(self, statement: ast.Return, store: Store) -> None:
        slots = ["the value returned"]
        facts: dict[str, Any] = {"file": self._file, "line": statement.lineno, "learns": False}
        facts.update(
            lines=[self._line(line, store, slots) for line in store.lines],
            **self._reward(store.reward, slots),
        )
        site = sites.store_site(facts)
        hooks.STORE_SITES[site] = hooks.StoreSite("", False, False, len(slots))
        self._sites[statement] = site, slots[1:]

    def visit_Return(self, node: ast.Return) -> ast.AST:
        self.generic_visit(node)
        if node in self._sites:
            site, slots = self._sites[node]
            node.value = hook_call("computed", node, node.value, site, *map(named, slots))
        return node

    def _line(self, line: Assignment, store: Store, slots: list[str]) -> dict[str, Any]:
        """A line's text, and where in the site's numbers its leaves are. A feeding line may not have run."""

        def slot(name: str) -> int:
            slots.extend([name] * (name not in slots))
            return slots.index(name)

        if isinstance(store.reward, ast.expr) and not dataflow.is_constant(store.reward):
            # Whichever branch ran has the reward, so all its mentions share a temporary.
            shared = self._kept.setdefault(store.reward, temporary())
            for leaf in dataflow.leaves(line.value):
                if ast.dump(leaf) == ast.dump(store.reward):
                    self._kept.setdefault(leaf, shared)
        leaves = {leaf: self._kept.setdefault(leaf, temporary()) for leaf in dataflow.leaves(line.value)}
        branches = [node for node in dataflow.arithmetic(line.value) if isinstance(node, ast.IfExp)]
        tests = {node.test: self._kept.setdefault(node.test, temporary()) for node in branches}
        if branches:
            self._conditional[line] = [*leaves.values(), *tests.values()]
        facts = {
            "target": ast.unparse(target_of(line)),
            "tests": [(ast.unparse(test), slot(name)) for test, name in tests.items()],
            "line": line.lineno,
            "text": ast.unparse(line),
            "leaves": [(ast.unparse(leaf), slot(name)) for leaf, name in leaves.items()],
        }
        if line is not store.statement:
            variable = last_name(target_of(line))
            facts["value"] = slot(self._kept.setdefault(line, temporary()))
            facts["ran"] = slot(self._latest.setdefault(variable, temporary()))
        return facts

    def _reward(self, reward: ast.expr | str | None, slots: list[str]) -> dict[str, Any]:
        if reward is None:
            return {}
        if not isinstance(reward, str) and dataflow.is_constant(reward):
            value = ast.literal_eval(reward)
            return {"fixed_reward": float(value)} if isinstance(value, (int, float)) else {}
        name = reward if isinstance(reward, str) else self._kept[reward]
        slots.extend([name] * (name not in slots))
        return {"reward": slots.index(name)}

    def visit(self, node: Any) -> Any:
        if isinstance(node, (*dataflow.FUNCTIONS, ast.ClassDef)) or type(node).__name__ == "TypeAlias":
            return node
        nests = isinstance(node, (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp))
        self._nested += nests
        result = super().visit(node)
        self._nested -= nests
        if node in self._models:
            result = hook_call("edited" if node in self._edited else "transitions", node, result)
        if isinstance(node, ast.expr):
            return kept_in(self._kept[node], result) if node in self._kept else result
        if not isinstance(node, (ast.Assign, ast.AugAssign)):
            return result
        statements = self._calls.around(node, result if isinstance(result, list) else [result])
        if self._conditional.get(node):
            statements.insert(0, assignment(self._conditional[node], ast.Constant(math.nan)))
        if node in self._sites and (reward := self._stores[node].reward) in self._kept:
            statements.append(assignment([self._kept[reward]], ast.Constant(math.nan)))
        if node in self._kept:
            variable = last_name(target_of(node))
            statements.append(assignment([self._kept[node]], named(variable)))
            statements.append(assignment([self._latest[variable]], ast.Constant(node.lineno)))
        return [ast.copy_location(statement, node) for statement in statements]

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.value = node.value and self.visit(node.value)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if not isinstance(node.ctx, ast.Load):
            return self.generic_visit(node)
        container, keys = chain(node)
        if (node in self._loops and len(_links(node)) == 2) or (
            MODEL.fullmatch(last_name(container))
            and last_name(container) != "p"
            and last_name(container) not in self._tables
        ):
            self._models.add(container)
        name, source = self._table_name(node), self._sources.get(node, 0)
        followed = self._is_followed(container, keys, source)
        hook = "read_frame" if is_indexer(node.value) else "glance" if node in self._operands else "read"
        self.generic_visit(node)
        return hook_call(hook, node, node.value, node.slice, name, source) if followed else node

    def _is_followed(self, container: ast.AST, keys: list[ast.AST], source: int) -> bool:
        name = last_name(container)
        return (
            bool(source) or name in self._tables or (name in self._rows and not dataflow.is_constant(keys[0]))
        )

    def _table_name(self, node: ast.AST) -> str:
        container = chain(node)[0]
        named = isinstance(container, (ast.Name, ast.Attribute)) and last_name(container) in self._tables
        return ast.unparse(container) if named and len(_links(node)) == 1 else ""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if is_getter(node):
            name, source = self._table_name(node), self._sources.get(node, 0)
            followed = self._is_followed(*chain(node), source)
            self.generic_visit(node)
            return hook_call("fetch", node, node.func, name, source, *node.args) if followed else node
        self.generic_visit(node)
        if self._in_function and getattr(node.func, "id", "") in ("locals", "vars") and not node.args:
            return hook_call("own_names", node, node)
        return node if self._nested else self._calls.rewritten(node)

    def visit_Expr(self, node: ast.Expr) -> Any:
        call = node.value
        method = call.func if isinstance(call, ast.Call) else None
        wipes = isinstance(method, ast.Attribute) and method.attr in ("fill", "clear", "update", "pop")
        if not isinstance(method, ast.Attribute) or not wipes or last_name(method.value) not in self._tables:
            return self.generic_visit(node)
        self.generic_visit(node)
        method.value = kept_in(container := temporary(), method.value)
        return [node, ast.copy_location(ast.Expr(hook_call("replaced", node, named(container))), node)]

    def visit_Assign(self, node: ast.Assign) -> Any:
        target, value = node.targets[0], node.value
        if node not in self._sites:
            return self.generic_visit(node)
        site, slots = self._sites[node]
        numbers = map(named, slots)
        self.generic_visit(node)
        if isinstance(target, ast.Subscript):
            hook = "write_frame" if is_indexer(target.value) else "write"
            return ast.Expr(hook_call(hook, node, node.value, target.value, target.slice, site, *numbers))
        assert isinstance(value, ast.BinOp)
        value.left = hook_call("before_whole", node, value.left, site)
        node.value = hook_call("after_whole", node, node.value, site, *numbers)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        target = node.target
        if node not in self._sites:
            return self.generic_visit(node)
        site, slots = self._sites[node]
        numbers, value, owner, key = map(named, slots), temporary(), temporary(), temporary()
        hook = "write_frame" if isinstance(target, ast.Subscript) and is_indexer(target.value) else "write"
        self.generic_visit(node)
        change = ast.AugAssign(named(value, ast.Store), node.op, node.value)
        if isinstance(target, ast.Subscript):
            old = ast.Subscript(kept_in(owner, target.value), kept_in(key, target.slice), ast.Load())
            store = hook_call(hook, node, named(value), named(owner), named(key), site, *numbers)
            return [assignment([value], ast.copy_location(old, target)), change, ast.Expr(store)]
        before: ast.expr = named(last_name(target))
        if isinstance(target, ast.Attribute):
            before = ast.Attribute(kept_in(owner, target.value), target.attr, ast.Load())
            target.value = named(owner)
        after = ast.Assign([target], hook_call("after_whole", node, named(value), site, *numbers))
        return [assignment([value], hook_call("before_whole", node, before, site)), change, after]


def _edited_part(node: ast.AST) -> ast.AST | None:
    """What is stored into or appended to."""
    if isinstance(node, ast.Attribute) and node.attr in ("append", "extend"):
        return node.value
    return node if isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load) else None


def _links(node: ast.AST) -> list[ast.AST]:
    """Each subscript or `get` of a chain such as `Q[s][a]`."""
    links = []
    while isinstance(node, ast.Subscript) or is_getter(node):
        links.append(node)
        node = node.value if isinstance(node, ast.Subscript) else node.func.value  # type: ignore[attr-defined]
        node = getattr(node, "value", node) if is_indexer(node) else node
    return links
