"""Running a script that is given as text."""

import textwrap
from contextlib import closing

from qtui.agents.scripts.checker.check import check
from qtui.agents.scripts.following.follower import Follower
from qtui.agents.scripts.following.steps import Steps


def written(folder, text, name="train.py"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    return path


def checked(folder, text, **options):
    result = check(written(folder, text), **options)
    assert not any("fault in qtui" in problem for problem in result.report.problems), result.report.problems
    return result


def kinds(report):
    return [finding.kind for finding in report.findings]


class Followed:
    """A script's steps, what it printed, and how it ended."""

    def __init__(self, folder, text, arguments=(), name="train.py", **options):
        self.batches, printed = [], []
        path = written(folder, text, name)
        follower = Follower(path, arguments, output=lambda text, _: printed.append(text), **options)
        with closing(follower):
            while not follower.ending:
                self.batches += [news for news in follower.listen(60) if isinstance(news, Steps)]
                if follower.asking:
                    follower.answer("")
        assert not follower.failure
        self.ending, self.notes, self.printed = follower.ending, follower.known.notes, "".join(printed)

    def moves(self, run=None):
        """Each step's state, action, reward, next state and new value, in the script's own keys."""
        return [
            (keys.label(s), keys.actions[a], r, keys.label(s2), new)
            for steps in self.batches
            if (keys := steps.run.keys) and run in (None, steps.run.number)
            for s, a, r, s2, new in zip(
                steps.state, steps.action, steps.reward, steps.next_state, steps.new, strict=True
            )
        ]
