"""From a fit to findings, each with the expected and the actual arithmetic."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from qtui.agents.scripts.checker.findings import ONE_STEP_RULES, RULES, Arithmetic, Finding, Learning
from qtui.agents.scripts.checker.samples import across, at
from qtui.agents.scripts.checker.updates import hypotheses as known
from qtui.agents.scripts.checker.updates.fitting import Fit, Fitter
from qtui.agents.scripts.checker.updates.hypotheses import RIGHT, Formula, ValueSource
from qtui.agents.scripts.checker.updates.schedules import shortest
from qtui.envs.world import Bools, Floats

ENOUGH = 3  # different wrong updates, before a mistake is more than a coincidence
ENOUGH_ENDS = 5  # of episodes in one state, before it is taken for terminal
UNKNOWN_GAMMA = 0.9  # to show what should have happened, when a mistake hides γ


class Verdict:
    """`explained` marks the steps that the fit gives, rightly or through a mistake in `findings`."""

    def __init__(self, fitter: Fitter, fit: Fit) -> None:
        s = self._samples = fitter.samples
        self._fitter, self._intent = fitter, fitter.intent
        taken = at(s.next_row, s.next_action)
        if fit.source in (known.RESAMPLED, known.BEST_ALLOWED):
            # The best of a subset, as under an action mask, is never below the action then taken.
            below = fitter.ordinary & (fit.bootstrap < taken)
            fit = replace(fit, source=known.RESAMPLED if below.any() else known.BEST_ALLOWED)
        self.fit = fit
        self._knows_gamma = fitter.knows_gamma(fit)
        self.no_future = self._knows_gamma and fit.gamma == 0 != self._intent.gamma
        self._made = np.where(fitter.masked, 0.0, fit.bootstrap)
        self.explained = fitter.gives(fit, self._made)
        self._onward = self._with_any_bootstrap()
        self.explained |= self._onward & ~s.terminated
        sarsa = (self._intent.algorithm or fit.source.rule) == "sarsa" or fit.source is known.RESAMPLED
        self._due_source = known.DOUBLE if fitter.double else known.TAKEN if sarsa else known.BEST
        assert self._due_source.values
        due = np.where(s.last & sarsa, s.best_next, self._due_source.values(s))
        self._due = np.where(s.terminated, 0.0, due)
        self.sets_last = False  # an episode's last value is set outright, and not moved towards its target
        self.findings = [*self._mistakes(), *self._departures()]
        if fit.source.kind or fit.formula.fault or self.no_future:
            self.explained &= bool(self.findings)
        if self.explained.any():
            self.findings += self._ends()
        if fit.source is known.BEST_ALLOWED:
            lower = np.count_nonzero(fitter.ordinary & (fit.bootstrap < s.best_next))
            self.explained &= lower == 0 or lower >= 30

    @property
    def learning(self) -> Learning:
        fit, moved = self.fit, self._fitter.moved
        first = moved[0] if len(moved) else 0
        narrow = fit.high[first] - fit.low[first] < 0.01 * fit.high[first]
        return Learning(
            fit.source.rule,
            shortest(fit.low[first], fit.high[first]) if narrow else None,
            float(f"{fit.gamma:.6g}") if self._knows_gamma and not self.no_future else None,
            fit.schedule != "constant",
        )

    def _with_any_bootstrap(self) -> Bools:
        """Which updates bootstrap as the fit does, where the next action or ε is not known."""
        s, fit, gives = self._samples, self.fit, self._fitter.gives
        onward = gives(fit, fit.bootstrap)
        if fit.source is known.EXPECTED:
            return onward | gives(fit, known.mean_next(s), s.best_next)
        if self._fitter.double:
            best = s.next_row == s.best_next[:, None]
            tied = [
                gives(fit, entry) & is_best for entry, is_best in zip(s.other_next_row.T, best.T, strict=True)
            ]
            return np.asarray(onward | (np.any(tied, axis=0) & (fit.source is known.DOUBLE)))
        if fit.source.values is None or fit.source is known.TAKEN:
            unknown = s.last | s.terminated | s.truncated
            entries = np.array([gives(fit, entry) for entry in s.next_row.T])
            return np.asarray(onward | (unknown & entries.any(axis=0)))
        return onward

    def _mistakes(self) -> Iterator[Finding]:
        s, fit = self._samples, self.fit
        kind, message = ("wrong-formula", fit.formula.fault) if fit.formula.fault else fit.source[3:]
        gamma = fit.gamma
        if self.no_future and not fit.formula.fault:
            gamma = self._intent.gamma or UNKNOWN_GAMMA
            kind, message = (
                "wrong-formula",
                (
                    "The next state's value never counts: its term is missing, or γ is 0, "
                    "or the script bootstraps from a wrong state or action, whose value stays zero."
                ),
            )
            if (s.best_next[self._fitter.ordinary] <= 0).all():
                kind, message = (
                    "max-from-zero",
                    (
                        "The next state's value never counts, and none was above zero. Either the maximum "
                        "starts from zero, or γ is 0, or the term is missing."
                    ),
                )
        elif gamma > 1:
            gamma = self._intent.gamma or min(1.0, gamma * float(fit.alpha[0]))
        if not kind:
            return
        wrong = self._differs(fit.alpha, gamma, self._due) & (~s.last | s.terminated)
        stated = (self._intent.alpha, self._intent.gamma) == self.learning[1:3] != (None, None)
        sure = wrong & s.sure
        cases = len(np.unique((s.new + 1j * (s.cell + s.best_next))[sure]))
        if cases >= (1 if stated or fit.source is known.RESAMPLED else ENOUGH):
            yield self._finding(kind, message, wrong, self._made, self._due_source, self._due, gamma=gamma)

    def _departures(self) -> Iterator[Finding]:
        """A sound rule, but not the one that was meant."""
        s, fit, intent, found = self._samples, self.fit, self._intent, self.learning
        if fit.source.kind or fit.formula.fault or self.no_future:
            return
        if (
            intent.algorithm != found.rule
            and found.rule in ONE_STEP_RULES
            and intent.algorithm in ONE_STEP_RULES
        ):
            source, due = self._due_source, self._due
            if intent.algorithm == "expected-sarsa":
                share = 0.1 if intent.epsilon is None else intent.epsilon
                source, due = known.EXPECTED, s.best_next + share * (known.mean_next(s) - s.best_next)
            wrong = self._fitter.ordinary & self._differs(fit.alpha, fit.gamma, due)
            if wrong.any():
                message = f"The updates are those of {RULES[found.rule]}, not of {RULES[intent.algorithm]}."
                mend = f"Bootstrap from {source.symbol}, or correct --algorithm."
                yield replace(
                    self._finding("wrong-bootstrap", message, wrong, self._made, source, due), own_mend=mend
                )
        alpha = None if found.alpha_decays or len(self._fitter.moved) < ENOUGH else found.alpha
        pairs = {"α": (intent.alpha, alpha), "γ": (intent.gamma, found.gamma)}
        off = {
            k: (a, b)
            for k, (a, b) in pairs.items()
            if a is not None and b is not None and abs(a - b) > 1e-4 * a
        }
        if not off:
            return
        meant_alpha = np.full(len(s), off["α"][0]) if "α" in off else fit.alpha
        gamma = off["γ"][0] if "γ" in off else fit.gamma
        if (wrong := self._differs(meant_alpha, gamma, self._made) & (~s.last | s.terminated)).any():
            message = " ".join(
                f"The updates use {k} = {b:g}, not the stated {a:g}." for k, (a, b) in off.items()
            )
            finding = self._finding(
                "wrong-formula", message, wrong, self._made, fit.source, self._made, meant_alpha, gamma
            )
            yield replace(
                finding, own_mend="Check that α and γ both reach the update, each in its own place."
            )

    def _ends(self) -> Iterator[Finding]:
        s, fit = self._samples, self.fit
        nothing = np.zeros(len(s))
        either = s.last & ~s.ends_known & (self._onward | self._fitter.gives(fit, nothing))
        outright = (s.terminated | (s.last & ~s.ends_known)) & s.wrote & ~self.explained & ~either
        if np.count_nonzero(outright) < 5 or len(np.unique(s.new[outright])) > 2:  # else it is a constant
            outright &= (s.new == s.reward) | (s.new == 0)
        self.sets_last = bool(outright.any())
        self.explained |= either | outright
        odd = s.sure & ~self.explained & ~self._fitter.ordinary & (s.ends_known | ~s.wrote)
        skipped, right = odd & ~s.changed & ~s.wrote, fit.source if not fit.source.kind else self._due_source
        due = self._due if fit.source.kind else self._made
        past_the_end = odd & s.terminated & self._onward & s.changed & across(np.logical_or, s.next_row != 0)
        past_the_end |= self._past_untold_ends()
        cut_short = odd & ~s.terminated & self._fitter.gives(fit, nothing)
        if (skipped & s.terminated).any() and not (s.wrote & s.terminated).any():
            message = "The last step of an episode is not learnt from, and so neither is its reward."
            self.explained |= skipped
            yield self._finding("skips-last-update", message, skipped & s.terminated, None, right, due)
        else:
            # An update that is merely left out at a time limit teaches nothing false.
            self.explained |= cut_short | (skipped & ~s.terminated)
            if (cut_short & s.changed).any() or (
                (cut_short & s.truncated).any() and not (skipped & ~cut_short).any()
            ):
                message = (
                    "A time limit is treated as the end: the next state's value is dropped though it has one."
                )
                yield self._finding("truncation-as-terminal", message, cut_short, nothing, right, due)
        if past_the_end.any():
            message = "The episode has ended, yet the update adds the value of the state after the end."
            self.explained |= past_the_end
            yield self._finding("bootstraps-terminal", message, past_the_end, fit.bootstrap, right, nothing)

    def _past_untold_ends(self) -> Bools:
        """Where no flag tells of an end, a state is one if episodes stop there, often and without fail.

        Its row must look like random starting values: one value throughout may be meant as the prize.
        """
        s = self._samples
        ends = s.sure & s.terminated & ~s.ends_known & ~np.isin(s.next_state, s.state)
        ends &= np.bincount(s.next_state, ends)[s.next_state] >= ENOUGH_ENDS
        uneven = across(np.logical_and, s.next_row != 0) & (across(np.minimum, s.next_row) < s.best_next)
        return np.asarray(ends & uneven & self._onward & ~self._fitter.gives(self.fit, np.zeros(len(s))))

    def _differs(self, alpha: Floats, gamma: float, bootstrap: Floats) -> Bools:
        s = self._samples
        due = RIGHT.new(s.old, s.reward, bootstrap, alpha, gamma)
        slack = 4 * self._fitter.tolerance + (self.fit.high - self.fit.low) * np.abs(due - s.old) / alpha
        return np.asarray(self.explained & (np.abs(due - s.new) > slack))

    def _finding(
        self,
        kind: str,
        message: str,
        wrong: Bools,
        made: Floats | None,
        source: ValueSource,
        due: Floats,
        alpha: Floats | None = None,
        gamma: float | None = None,
    ) -> Finding:
        s, fit, i = self._samples, self.fit, int(wrong.argmax())
        expected = self._arithmetic(
            i,
            RIGHT,
            source,
            due[i],
            (fit.alpha if alpha is None else alpha)[i],
            fit.gamma if gamma is None else gamma,
        )
        actual = Arithmetic(expected.state, expected.action, "unchanged", "", float(s.new[i]))
        if made is not None:
            actual = self._arithmetic(i, fit.formula, fit.source, made[i], fit.alpha[i], fit.gamma)
        return Finding(kind, int(s.step[i]), message, expected, actual._replace(new=float(s.new[i])))

    def _arithmetic(
        self, i: int, formula: Formula, source: ValueSource, bootstrap: float, alpha: float, gamma: float
    ) -> Arithmetic:
        s = self._samples
        values = {"Q": s.old[i], "r": s.reward[i], "b": bootstrap, "α": alpha, "γ": gamma}
        dropped = bootstrap == 0 and (s.terminated[i] or s.truncated[i] or s.last[i])
        symbols = {name: name for name in values} | {"Q": "Q(s,a)", "b": "0" if dropped else source.symbol}
        numbers = {
            name: f"({value:.5g})" if value < 0 else f"{abs(value):.5g}" for name, value in values.items()
        }
        new = float(formula.new(*values.values()))
        text = formula.text
        return Arithmetic(
            int(s.state[i]), int(s.action[i]), text.format(**symbols), text.format(**numbers), new
        )
