"""Second opinions that hear the episodes' last steps too.

Where only those steps pay, as on the lake, the others may show no more than α × γ, and fit the wrong thing.
"""

from qtui.agents.scripts.checker.updates.fitting import Fitter
from qtui.agents.scripts.checker.updates.hypotheses import OWN_ROW, RIGHT, WIDE_BRACKET
from qtui.agents.scripts.checker.updates.verdicts import Verdict

ENOUGH = 5  # changes, against the two numbers that are fitted to them


def reconsidered(fitter: Fitter, verdict: Verdict | None) -> Verdict | None:
    if verdict is None:
        return _own_row(fitter)
    fit = verdict.fit
    misfit = (fitter.samples.terminated & ~verdict.explained).any()
    faulty = fit.formula.fault or verdict.no_future or fit.source in OWN_ROW
    if faulty and (misfit or fit.schedule != "constant") and (better := _own_row(fitter)):
        return better
    if misfit and (fit.formula.fault or fit.gamma == 1):
        whole = Fitter(fitter.samples, fitter.intent, with_ends=True)
        again = whole.solve(fit.source, fit.formula if fit.formula.fault else WIDE_BRACKET)
        # That bracket passes for γ = 1 with the reward scaled by 1 / γ, but nobody scales by so little.
        if again and (fit.formula.fault or again.gamma >= 0.8):
            return Verdict(whole, again)
    return verdict


def _own_row(fitter: Fitter) -> Verdict | None:
    """Bootstrapping from the state that was left keeps values from spreading, so few other steps change."""
    for masks in (True, False):
        whole = Fitter(fitter.samples, fitter.intent, with_ends=True, masks=masks)
        for source in OWN_ROW if len(whole.moved) >= ENOUGH else ():
            fit = whole.solve(source, RIGHT)
            if not fit or not fit.gamma or (fit.schedule != "constant" and len(whole.moved) < 10 * ENOUGH):
                continue
            if (verdict := Verdict(whole, fit)).findings:
                return verdict
    return None
