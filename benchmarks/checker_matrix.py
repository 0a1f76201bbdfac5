"""The checker's detection and false-alarm rates, on qtui's own scripts: styles × worlds × mistakes."""

import argparse
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

from qtui.agents.scripts.checker.check import check

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import script_matrix as matrix

MISTAKES = [*matrix.UPDATE_MISTAKES, *matrix.CHOICE_MISTAKES]


def cases(seed: int, share: int):
    for i, (name, style) in enumerate(matrix.STYLES.items()):
        for j, world in enumerate(matrix.WORLDS):
            yield f"{name} / {world}", style, world, matrix.due(style, world, None, seed)
            for k, mistake in enumerate(MISTAKES):
                if (i + j + k + seed) % share == 0 and (
                    kind := matrix.due(style, world, mistake, seed)
                ) != "":
                    yield f"{name} / {world} / {mistake}", matrix.mistaken(style, mistake), world, kind


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--share", type=int, default=1, help="try only one mistake in this many")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # some mistakes overflow
    outcomes: dict[str, Counter[str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "train.py")
        for name, style, world, kind in cases(options.seed, options.share):
            script.write_text(matrix.source(style, world, options.seed))
            report = check(script).report
            found = [finding.kind for finding in report.findings]
            if not found:
                outcome = report.verdict
            else:
                outcome = "false alarm" if kind is None else "named" if found[0] == kind else "misnamed"
            outcomes.setdefault(kind or "no mistake", Counter())[outcome] += 1
            if outcome != ("named" if kind else "clean") or len(found) > 1:
                print(f"{name}: {outcome} {found or report.not_judged}", file=sys.stderr, flush=True)
    columns = ["named", "misnamed", "false alarm", "not judged", "clean"]
    print(f"| planted | scripts | {' | '.join(columns)} |\n{'|---' * (len(columns) + 2)}|")
    for kind, counts in sorted(outcomes.items()):
        print(f"| {kind} | {counts.total()} | {' | '.join(str(counts[column]) for column in columns)} |")


if __name__ == "__main__":
    main()
