"""Updates that are made from remembered steps, as in Dyna and in experience replay."""

from dataclasses import replace

import numpy as np

from qtui.agents.loop.records import NONE
from qtui.agents.scripts.checker.samples import Samples
from qtui.agents.scripts.following.steps import OTHER, Steps

MOST_REMEMBERED = 500_000


class Memory:
    """The transitions that a run has really seen."""

    def __init__(self) -> None:
        self._ends: dict[tuple[int, int, int], bool] = {}  # by state, action and next state

    def replayed(self, steps: Steps, s: Samples) -> Samples | None:
        """The other updates as steps of their own; None unless each is of a transition that was seen."""
        arrivals = np.where(steps.beyond, NONE, s.next_state)
        if len(self._ends) < MOST_REMEMBERED:
            seen = zip(s.state.tolist(), s.action.tolist(), arrivals.tolist(), strict=True)
            self._ends.update(zip(seen, s.terminated.tolist(), strict=True))
        others = steps.changes[steps.changes["why"] == OTHER]
        ends = [self._ends.get(move) for move in others[["state", "action", "source"]].tolist()]
        unread = others["source"] == NONE
        strange = np.array([end is None for end in ends]) & ~unread
        # A script's model may begin with made-up transitions for the actions not yet tried.
        made_up = strange & (others["source"] == others["state"])
        if (
            (strange & ~made_up).mean() > 0.01
            or (unread | made_up).mean() > 0.9
            or np.isnan(others["reward"]).any()
        ):
            return None
        base, count = s[np.searchsorted(steps.step, others["step"])], len(others)
        rows = np.repeat(others["best"][:, None], s.row.shape[1], axis=1)
        return replace(
            base,
            **{name: others[name] for name in ("state", "action", "reward", "new")},
            **dict.fromkeys(("row", "next_row", "other_row", "other_next_row"), rows),
            truncated=np.zeros(count, np.bool_),
            ends_known=np.zeros(count, np.bool_),
            next_incomplete=np.zeros(count, np.bool_),
            old=np.nan_to_num(others["old"]),
            next_action=np.full(count, NONE),
            terminated=unread | np.array([bool(end) for end in ends]),
            wrote=np.ones(count, np.bool_),
            sure=np.isfinite(others["old"] + others["new"] + others["best"]),
            strays=np.zeros(count, np.int64),
        )
