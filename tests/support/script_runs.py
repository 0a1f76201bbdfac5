"""Running a script that is given as text."""

import textwrap

from qtui.agents.scripts.checker.check import check
from qtui.agents.scripts.probe.follower import Follower


def written(folder, text, name="train.py"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    return path


def checked(folder, text, **options):
    return check(written(folder, text), **options)


def kinds(report):
    return [finding.kind for finding in report.findings]


class Followed:
    """A script's steps, what it printed, and how it ended."""

    def __init__(self, folder, text, arguments=(), every=None, **options):
        self.batches, printed = [], []
        self.follower = Follower(
            written(folder, text), arguments, self.batches.append, output=printed.append, **options
        )
        self.follower.every = every or self.follower.every
        self.ending = self.follower.run()
        self.printed = "".join(printed)
        self.steps = [batch.step(position) for batch in self.batches for position in range(len(batch))]
