"""The table of scores and the verdicts, as lines of text."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from qtui.agents.algorithms import predicts
from qtui.agents.exact.solver import solve
from qtui.agents.experiments.charts import (
    MOST_LINES,
    informative_scores,
    plotted,
    returns_are_flat,
    returns_scored,
    score_title,
)
from qtui.agents.experiments.plan import VALUED_RUNS
from qtui.agents.experiments.results import (
    EARLY,
    FINAL,
    INFINITE,
    LOOPS,
    MEASURE,
    VALUE,
    VALUE_SIGN,
    Extreme,
    Results,
)
from qtui.agents.experiments.verdict import FEWEST_RUNS, Ranking, verdicts
from qtui.agents.notation import counted, estimate, number
from qtui.agents.settings import LARGEST
from qtui.envs.errors import InputError
from qtui.envs.world import World
from qtui.tui.drawing.canvas import Canvas, TextRun

_NAMED_IN_A_TIE = 3
_SHORTEST_LABEL = 10


class Column(NamedTuple):
    """One column of the table of scores."""

    title: str
    detail: str
    cells: list[TextRun]  # by variant


class Conclusion(NamedTuple):
    """The verdict on one score, in words."""

    subject: str
    text: str
    ink: str


def judged(parts: Sequence[Results]) -> list[tuple[Results, list[int]]]:
    """The scores to judge of each part. Several parts have room for one each."""
    return [
        (results, informative_scores(results) if len(parts) == 1 else returns_scored(results)[-1:])
        for results in parts
    ]


def table(parts: Sequence[Results], canvas: Canvas, *, fit: bool = False) -> list[list[TextRun]]:
    """Two lines of headings, then one for each variant. To `fit`, labels and unjudged scores are cut."""
    plan = parts[0].plan
    variants = range(len(plan.variants))
    shown = plotted(parts[0]) if len(variants) <= MOST_LINES else []
    inks = [f"series{shown.index(variant)}" if variant in shown else "" for variant in variants]
    columns = [Column("", "", [(plan.label(variant), inks[variant]) for variant in variants])]
    for results, scores in judged(parts):
        winners = {_shown_as(verdict): verdict.winner for verdict in verdicts(results, scores)}
        for score in dict.fromkeys(
            [*returns_scored(results), *scores] if len(parts) == 1 and not fit else scores
        ):
            cells = [(_cell(results, v, score), "bold" if winners.get(score) == v else "") for v in variants]
            columns.append(Column(score_title(results, score), _covers(results, score), cells))
        if VALUE in scores and any(results.score(v, LOOPS).mean > 0 for v in results.summaries):
            columns.append(Column("policy", "loops", [(_cell(results, v, LOOPS), "") for v in variants]))

    labels, *numbers = ([(c.title, "bold"), (c.detail, "muted"), *_on_the_sign(c.cells)] for c in columns)
    widest, *widths = (max(canvas.measure(text) for text, _ in cells) for cells in (labels, *numbers))
    gap = 3 if widest + sum(widths) + 3 * len(widths) <= canvas.width else 2
    if fit:
        widest = max(_SHORTEST_LABEL, min(widest, canvas.width - sum(widths) - gap * len(widths)))
    lines = [[(_padded(canvas, text, widest), ink)] for text, ink in labels]
    for cells, width in zip(numbers, widths, strict=True):
        for line, (text, ink) in zip(lines, cells, strict=True):
            line += [(" " * (gap + width - canvas.measure(text)), ""), (text, ink)]
    return lines


def _padded(canvas: Canvas, label: str, width: int) -> str:
    """A long label loses its middle, since variants differ at both ends."""
    label, dots = canvas.spell(label), canvas.spell("…")
    kept = width - len(dots)
    return (
        label.ljust(width) if len(label) <= width else label[: kept // 2] + dots + label[kept // 2 - kept :]
    )


def _on_the_sign(cells: list[TextRun]) -> list[TextRun]:
    """Padded so that the ± signs line up."""
    tails = [len(text.partition("±")[2]) for text, _ in cells]
    return [
        (text + " " * (max(tails) - tail if tail else 0), ink)
        for (text, ink), tail in zip(cells, tails, strict=True)
    ]


def _cell(results: Results, variant: int, score: int) -> str:
    if variant not in results.summaries:
        return "…"
    moments = results.score(variant, score)
    if score == LOOPS:
        return f"{round(float(moments.mean * moments.samples)):,} of {int(moments.samples):,}"
    return estimate(float(moments.mean), float(moments.margin())) if moments.samples else "none finite"


def _covers(results: Results, score: int) -> str:
    plan = results.plan
    if score == VALUE:
        return "if finite" if _some_infinite(results) else "exact"
    if score == MEASURE:
        return f"{'in' if plan.by_step else 'after'} {counted(plan.episodes, plan.unit)}"
    if plan.window == plan.episodes or score not in (EARLY, FINAL):
        return counted(plan.episodes, "episode")
    return f"{'first' if score == EARLY else 'last'} {plan.window:,}"


def _some_infinite(results: Results) -> bool:
    return any(results.score(variant, INFINITE).mean > 0 for variant in results.summaries)


def _shown_as(verdict: Ranking) -> int:
    return VALUE if verdict.score == VALUE_SIGN else verdict.score


def findings(parts: Sequence[Results]) -> list[Conclusion]:
    return [
        Conclusion(
            score_title(results, _shown_as(verdict)) if len(parts) == 1 else _covers(results, FINAL),
            _in_words(results, verdict),
            "muted" if verdict.winner is None else "",
        )
        for results, scores in judged(parts)
        for verdict in verdicts(results, scores)
    ]


def _in_words(results: Results, verdict: Ranking) -> str:
    label = results.plan.label
    if verdict.too_few:
        return f"Too few runs to tell: it takes at least {FEWEST_RUNS}."
    if verdict.winner is None:
        if len(verdict.leaders) == len(results.plan.rivals):
            return "No clear winner."
        named = "; ".join(map(label, verdict.leaders[:_NAMED_IN_A_TIE]))
        more = "; …" if len(verdict.leaders) > _NAMED_IN_A_TIE else "."
        return f"No clear winner among {len(verdict.leaders)}: {named}{more}"
    if verdict.score == VALUE_SIGN:
        return f"{label(verdict.winner)} wins, seed by seed."
    return f"{label(verdict.winner)} wins, by {estimate(verdict.lead, verdict.margin)}."


def how_it_did(results: Results, run: Extreme) -> str:
    if results.plan.measured:
        return (
            f"{score_title(results, MEASURE)} {number(abs(run.gain) if results.plan.of_error else run.gain)}"
        )
    if returns_are_flat(results):
        return f"{number(run.steps)} steps an episode"
    return f"final return {number(run.final_return)}"


@lru_cache(maxsize=2)
def _best_value(world: World, gamma: float) -> tuple[str, ...]:
    try:
        when = " after the change" if world.change else ""
        return (f"The best possible greedy value{when} is {number(solve(world, gamma).start_value)}.",)
    except InputError:
        return ()


def footnotes(parts: Sequence[Results]) -> list[str]:
    results, scores = judged(parts)[0]
    notes = ["± is a 95% interval."]
    if len(results.plan.variants) > 1:
        notes.append("Verdicts compare runs on the same seeds, and share one 5% risk of a false winner.")
    if results.plan.of_error:
        aims = {"the policy's true V" if predicts(variant) else "V*" for variant in results.plan.variants}
        notes.append(
            f"The error is the RMS of V − {' or '.join(sorted(aims))}, over the states that are acted in."
        )
        notes += ["A Q-table's V is its best action's value."] if results.plan.acts_on_values else []
    if results.plan.world.model is None:
        notes.append("This world has no transition table, so policies have no exact value.")
    if VALUE in scores and any(summary.runs > VALUED_RUNS for summary in results.summaries.values()):
        notes.append(f"Greedy values are of the first {VALUED_RUNS:,} runs.")
    if VALUE in scores and "gamma" not in results.plan.varying:
        notes += _best_value(results.plan.world.at(LARGEST), results.plan.variants[0].gamma)
    if VALUE in scores and "gamma" in results.plan.varying:
        notes.append("Greedy values at different γ are on different scales, so they get no verdict.")
    elif VALUE in scores and _some_infinite(results):
        notes.append(
            "At γ = 1 a looping policy can have an infinite value (-inf where steps cost). "
            "The mean leaves those out; a verdict does not."
        )
    return notes
