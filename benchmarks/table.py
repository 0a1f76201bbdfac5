"""Results as a Markdown table, each beside its target."""

from collections.abc import Iterable

Row = tuple[str, str, str, bool]  # what, result, target (empty if there is none), whether it is met


def show(rows: Iterable[Row]) -> None:
    print("| what | result | target |\n|---|---|---|")
    for what, result, target, met in rows:
        print(f"| {what} | {result} | {target}{'' if met else ' **missed**'} |", flush=True)
