"""What `qtui compare` prints."""

from collections.abc import Sequence
from typing import Any

from qtui.agents.algorithms import RULES
from qtui.agents.defaults import defaults_for
from qtui.agents.experiments.plan import COARSE, Plan, describe, typed
from qtui.agents.experiments.results import MEASURED, Results
from qtui.agents.experiments.study import Study
from qtui.agents.notation import counted
from qtui.agents.settings import Settings, declared, flag_of
from qtui.agents.used_settings import is_used, users_of
from qtui.envs.shell import shell_line
from qtui.tui.cli.printing import PrintedLine, page, paragraph
from qtui.tui.drawing.chart import draw_chart
from qtui.tui.drawing.numbers import short
from qtui.tui.screens.compare.summary import findings, footnotes, how_it_did, table

_CHART_HEIGHT = 18
_SWEEP_HEIGHT = 12
_TABULATED = 1, 2, 5, 10, 20, 50


def report(study: Study, parts: Sequence[Results], opener: Sequence[str]) -> list[PrintedLine]:
    """The lines to print. `opener` is the words of the command that opens the study's world."""
    lines = [*paragraph(study.title, "bold"), *paragraph(caption(parts), "muted"), []]
    charts = study.charts(parts, COARSE)
    for chart in charts:
        canvas = page(_SWEEP_HEIGHT if chart.sweep and len(charts) > 1 else _CHART_HEIGHT)
        draw_chart(canvas, chart)
        lines += [*(list(canvas.runs(y)) for y in range(canvas.height)), []]
    if parts[0].plan.unit == "sweep":  # nothing is random, so there is no interval and no worst run
        note = "The error is the RMS of V − the exact V, over the states that are acted in."
        return [*lines, *_errors_by_sweep(parts[0]), [], *paragraph(note, "muted")]
    lines += [*table(parts, page(0)), []]
    if found := findings(parts):
        width = max(len(finding.subject) for finding in found) + 2
        for subject, text, ink in found:
            lines += paragraph(text, ink, (subject.ljust(width), "bold"))
        lines.append([])
    lines += [*paragraph(" ".join(footnotes(parts)), "muted"), []]
    return lines + _worst_run(parts[0], opener)


def _errors_by_sweep(results: Results) -> list[PrintedLine]:
    """Each planner's error after a few of its sweeps."""
    plan = results.plan
    labels = {variant: plan.label(variant) for variant in sorted(results.summaries)}
    width = max(map(len, [*labels.values(), "sweep"])) + 1
    room = max((page(0).width - width) // 10, 1)
    sweeps = [*(sweep for sweep in _TABULATED if sweep < plan.episodes), plan.episodes][-room:]
    lines: list[PrintedLine] = [
        [("sweep".ljust(width) + "".join(f"{sweep:>10,}" for sweep in sweeps), "bold")]
    ]
    for variant, label in labels.items():
        errors = results.summaries[variant].curves[1].at(slice(None), MEASURED).mean
        lines.append([(label.ljust(width) + "".join(f"{short(errors[k - 1]):>10}" for k in sweeps), "")])
    return lines


def _worst_run(results: Results, opener: Sequence[str]) -> list[PrintedLine]:
    plan, (variant, worst) = results.plan, results.worst()
    settings = plan.run(variant, worst.k)
    score = how_it_did(results, worst)
    words = f"The worst run was seed {settings.seed} of {plan.label(variant)} ({score}). To open it:"
    base, _ = defaults_for(plan.world, [settings.algorithm])
    command = shell_line([*opener, *options_for(base, settings)])
    return [*paragraph(words), [(f"  {command}", "accent")]]


def caption(parts: Sequence[Results]) -> str:
    """How much was run, and with what settings."""
    plan = parts[0].plan
    first, sizes = plan.variants[0], "; ".join(map(_size, parts))
    seeds = [] if "seed" in plan.varying else [f"seeds from {first.seed}"]
    if plan.unit == "sweep":
        sizes, seeds = counted(plan.episodes, "sweep"), []
    return " · ".join(filter(None, [sizes, *seeds, describe(first, _shared(plan))]))


def _size(results: Results) -> str:
    plan = results.plan
    counts = [results.summaries[v].runs if v in results.summaries else 0 for v in range(len(plan.variants))]
    runs = (f"{min(counts):,} to " if min(counts) < max(counts) else "") + counted(max(counts), "run")
    return f"{runs} of {counted(plan.episodes, plan.unit)}{' each' if len(counts) > 1 else ''}"


def _shared(plan: Plan) -> list[str]:
    """The settings that all variants share, and that a reader would want to know."""
    first = plan.variants[0]
    plain = Settings(max_steps=plan.world.time_limit, seed=first.seed)
    always = {"algorithm", "alpha", "gamma", "decay_episodes"}
    return [
        name
        for name in declared()
        if name not in plan.varying
        and any(is_used(name, variant) for variant in plan.variants)
        and (name in always or users_of(name) or getattr(first, name) != getattr(plain, name))
    ]


def options_for(base: Settings, wanted: Settings) -> list[str]:
    """The command-line options that turn `base` into `wanted`."""
    changes: dict[str, Any] = {"algorithm": wanted.algorithm, "seed": wanted.seed}
    # More than one pass, since giving α or ε resets its decay.
    while (reached := base.changed(**changes)) != wanted:
        changes |= {n: getattr(wanted, n) for n in declared() if getattr(reached, n) != getattr(wanted, n)}
    changes["algorithm"] = RULES[wanted.algorithm].path or wanted.algorithm
    return [word for name in declared() if name in changes for word in (flag_of(name), typed(changes[name]))]
