"""Ends a user's `while` loop that never would. No key or signal can interrupt compiled code."""

import ast

MOST_TURNS = 1_000_000


def with_loops_limited(tree: ast.Module) -> ast.Module:
    limited: ast.Module = _Limiter().visit(tree)
    return ast.fix_missing_locations(limited)


class _Limiter(ast.NodeTransformer):
    """A rewriter that gives each `while` loop a count of its turns."""

    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        self.generic_visit(node)
        turns = f"_turns_{node.lineno}"
        complaint = f"this loop is still going after {MOST_TURNS:,} turns"
        added = ast.parse(
            f"{turns} = 0\n{turns} += 1\nif {turns} > {MOST_TURNS}: raise RuntimeError({complaint!r})"
        )
        for part in ast.walk(added):
            ast.copy_location(part, node)
        start, *check = added.body
        node.body[:0] = check
        return [start, node]
