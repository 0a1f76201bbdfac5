"""`qtui compare`: many seeds of several algorithms or settings."""

import atexit
import codecs
import csv
import gc
import json
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Any

import click

from qtui.agents.experiments.book import BOOK
from qtui.agents.experiments.experiment import Experiment
from qtui.agents.experiments.plan import FINE
from qtui.agents.experiments.results import Results
from qtui.agents.experiments.rows import rows_of
from qtui.agents.experiments.study import USUAL_RUNS, set_up_study
from qtui.agents.loop import compiler
from qtui.agents.notation import counted
from qtui.agents.saving.files import replacing
from qtui.agents.saving.kinds import COMPARISON
from qtui.agents.saving.tables import load_table
from qtui.envs.catalog import parse_option
from qtui.envs.paths import typed_path
from qtui.envs.world import World
from qtui.tui.cli.compare_report import caption, report
from qtui.tui.cli.options import given, load_option, setting_options
from qtui.tui.cli.outputs import Outputs, output_path, picture_path, plot_option
from qtui.tui.cli.printing import print_lines
from qtui.tui.cli.progress import progress_bar
from qtui.tui.drawing.chart_image import save_picture
from qtui.tui.terminal.messages import say
from qtui.tui.terminal.signals import HeldSignals, Stopped

_POLL_SECONDS = 0.1


@click.command(epilog=f"\b\nThe book's figures, for --preset:\n{', '.join(BOOK)}")
@click.argument("world", required=False)
@click.option("--runs", metavar="N", help=f"Of each variant ({USUAL_RUNS}). Run k has the seed --seed + k.")
@click.option(
    "--episodes", "--sweeps", "episodes", metavar="N", help="In each run. The default suits the world."
)
@click.option(
    "--steps", metavar="N", help="In each run, in place of episodes. The curve is then the reward so far."
)
@click.option(
    "--measure", metavar="NAME", help="return, or error: the RMS distance of V from the exact values."
)
@click.option("--jobs", type=int, metavar="N", help="Cores to use (all). The results do not depend on it.")
@click.option("--csv", "csv_name", metavar="FILE", help="Write a row for each variant and episode.")
@plot_option
@load_option
@setting_options
def command(
    world: str | None,
    runs: str | None,
    episodes: str | None,
    steps: str | None,
    measure: str | None,
    jobs: int | None,
    csv_name: str | None,
    plot: str | None,
    load_q: str | None,
    preset: str | None,
    options: tuple[str, ...],
    **settings: Any,
) -> int:
    """Learn WORLD from many seeds, and print mean curves, scores with 95% intervals, and a verdict.

    Any setting takes a list, and every combination is run: --algorithm q-learning,sarsa --alpha 0.1,0.5.
    With no list and no algorithm, it is Q-learning against Sarsa. Ctrl-C keeps the runs that finished.
    """
    atexit.register(gc.freeze)  # collecting Numba's objects on the way out takes a sixth of a short job
    csv_path = output_path("--csv", csv_name, COMPARISON)
    plot_path = picture_path(plot, {csv_path: "the numbers"})
    study = set_up_study(
        world, preset, dict(map(parse_option, options)), given(settings), runs, episodes, steps, measure
    )
    opened = study.plans[0].world
    q = load_table(typed_path(load_q), opened) if load_q else None
    first, *others = (replace(plan, q=q) for plan in study.plans)
    experiment = Experiment([replace(first, every_episode=bool(csv_path)), *others], jobs)
    for note in opened.notes:
        say(note)

    opener = _opener(world, opened, options, load_q)

    def draw(path: Path) -> None:
        parts = experiment.results
        save_picture(path, study.title, caption(parts), study.charts(parts, FINE))

    outputs = Outputs({csv_path: lambda path: _save_csv(experiment.results[0], path), plot_path: draw})
    # Both files are tried, and the report printed, even if one of those or the world itself fails.
    with ExitStack() as afterwards, HeldSignals() as signals:
        try:
            return _watch(experiment, signals, outputs)
        finally:
            if experiment.results[0].runs:
                afterwards.callback(lambda: print_lines(report(study, experiment.results, opener)))
                outputs.write(aloud=lambda: signals.stop)


def _opener(typed: str | None, world: World, options: tuple[str, ...], load_q: str | None) -> list[str]:
    """The command that opens this world. It names no preset, since one may open two runs side by side."""
    chosen = {name: f"{name}={json.dumps(value, default=str)}" for name, value in world.options.items()}
    chosen |= {parse_option(option)[0]: option for option in options}
    words = ["qtui", typed or world.name, *(word for option in chosen.values() for word in ("--set", option))]
    return [*words, "--load-q", load_q] if load_q else words


def _watch(experiment: Experiment, signals: HeldSignals, outputs: Outputs) -> int:
    began = monotonic()

    def status() -> tuple[float, str]:
        done, total = experiment.progress
        caption = f"{done:,} of {counted(total, 'run')} · {monotonic() - began:.0f} s"
        return done / total, f"{caption} · compiling" if compiler.busy() else caption

    try:
        with signals.stoppable() as check, progress_bar(status) as draw:
            experiment.start()
            while not experiment.wait(_POLL_SECONDS):
                check()
                draw()
                if experiment.results[0].runs:
                    outputs.write_if_due()
    except Stopped as stop:
        experiment.stop()
        experiment.wait()
        done, total = experiment.progress
        say(f"Stopped after {done:,} of {counted(total, 'run')}.{'' if done else ' Nothing was written.'}")
        return stop.status
    return 0


def _save_csv(results: Results, path: Path) -> None:
    with replacing(path) as file:
        csv.writer(codecs.getwriter("utf-8")(file), lineterminator="\n").writerows(rows_of(results))
