"""`qtui train`: learning without the app."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import Any

import click

from qtui.agents.notation import counted
from qtui.agents.run.duel import runs_in
from qtui.agents.run.run import Run
from qtui.agents.saving.kinds import SAVED_RUN, TABLE, names_a_saved_run
from qtui.agents.saving.run_file import SUFFIX, save_run
from qtui.agents.saving.tables import save_table
from qtui.agents.settings import parse_count
from qtui.agents.setups import episodes_for
from qtui.agents.timeline.breakpoints import Hit
from qtui.envs.errors import InputError
from qtui.tui.cli.options import break_option, load_option, resumed, setting_options, setup_from, started
from qtui.tui.cli.outputs import Outputs, output_path, picture_path, plot_option
from qtui.tui.cli.printing import print_json, print_lines
from qtui.tui.cli.progress import progress_bar
from qtui.tui.cli.train_report import as_data, as_lines, figure_frames
from qtui.tui.drawing.numbers import short
from qtui.tui.pictures.world_image import save_world_picture
from qtui.tui.terminal.messages import say
from qtui.tui.terminal.signals import HeldSignals, Stopped


@click.command()
@click.argument("world", required=False)
@click.option(
    "--episodes", metavar="N", help="How many to run, such as 500 or 20k. The default suits the world."
)
@click.option("--steps", metavar="N", help="Run this many steps instead, such as 1e6.")
@click.option("--sweeps", metavar="K", help="Of a planner. By default it goes on until they converge.")
@break_option
@click.option("--no-break", is_flag=True, help="Run past the breakpoints of a saved run.")
@click.option("--save", metavar="FILE", help=f"Save the run, with its history, as a {SUFFIX} file.")
@click.option(
    "--resume", metavar="FILE", help="Go on with a saved run, for that many more episodes or steps."
)
@click.option("--csv", metavar="FILE", help="Write the table as CSV, or as NumPy's if FILE ends in .npy.")
@plot_option
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@load_option
@setting_options
def command(
    episodes: str | None,
    steps: str | None,
    sweeps: str | None,
    no_break: bool,
    save: str | None,
    csv: str | None,
    plot: str | None,
    as_json: bool,
    **setup: Any,
) -> int:
    """Learn WORLD without the app, and print the Q-table, its arrows and a test of the greedy policy.

    WORLD is a name from `qtui list`, a Gymnasium id or a map file. Ctrl-C stops early, and still prints and
    saves what was learned.
    """
    counts = {"episodes": episodes, "steps": steps, "sweeps": sweeps}
    counts = {unit: typed for unit, typed in counts.items() if typed is not None}
    if len(counts) > 1:
        raise InputError(f"Give --{' or --'.join([*counts][:2])}, not both.")
    if no_break and setup["conditions"]:
        raise InputError("Give --break or --no-break, not both.")
    unit, typed = next(iter(counts.items()), ("", None))
    count = None if typed is None else parse_count(unit, typed)
    run_path = output_path("--save", save, SAVED_RUN)
    table_path = output_path("--csv", csv, TABLE, {run_path: "the saved run"})
    plot_path = picture_path(plot, {run_path: "the saved run", table_path: "the table"})
    with redirect_stdout(sys.stderr):  # whatever a user's own environment prints
        run, usual_episodes = _run_from(**setup)
    if unit == ("episodes" if run.plans else "sweeps"):
        instead = "sweeps" if run.plans else "episodes"
        raise InputError(f"{run.frame().algorithm} has no {unit}. Give --{instead} or --steps.")
    for note in run.world.notes:
        say(note)

    passed_over = run.breakpoints if no_break else ()
    if no_break:
        run.breakpoints = ()

    def write_run(path: Path) -> None:
        twin = run.fork()
        twin.breakpoints += passed_over
        save_run(twin, path)

    def draw(path: Path) -> None:
        frame = run.frame()
        done = counted(run.episodes, "sweep" if run.plans else "episode")
        title = f"{run.world.title} · {frame.algorithm} after {done}"
        save_world_picture(path, title, run.world, frame.q, frame.ranks, frame.v)

    outputs = Outputs(
        {run_path: write_run, table_path: lambda path: save_table(run.world, run.q, path), plot_path: draw}
    )
    hit, status = None, 0
    # Every file is tried, and the table printed, even if one of those or the world itself fails.
    with ExitStack() as afterwards:
        afterwards.callback(lambda: _print(run, hit, as_json))
        signals = afterwards.enter_context(HeldSignals())
        afterwards.callback(outputs.write, aloud=lambda: signals.stop)
        try:
            hit = _learn(
                run,
                unit,
                (0 if run.settled_at else usual_episodes) if count is None else count,
                signals,
                outputs,
            )
        except Stopped as stop:
            status = stop.status
            say(f"Stopped after {counted(run.step, 'step')}.")
    return status


def _run_from(
    world: str | None,
    preset: str | None,
    options: tuple[str, ...],
    load_q: str | None,
    conditions: tuple[str, ...],
    resume: str | None,
    **settings: Any,
) -> tuple[Run, int]:
    """The run, and how many episodes its preset or world needs."""
    if world and names_a_saved_run(world):
        raise InputError(f"{world} is a saved run. To go on with it, use --resume {world}.")
    if resume is None:
        setup = setup_from(world, preset, options, **settings)
        return started(setup, load_q, conditions), setup.episodes
    opened = resumed(Path(resume), world, preset, options, conditions, load_q=load_q, **settings)
    run, *others = runs_in(opened)
    run.breakpoints = opened.breakpoints
    if others:
        say(f"{resume} holds two runs side by side. Only the first, {run.frame().algorithm}, goes on.")
    return run, episodes_for(run.world, run.caption, run.settings.algorithm)


def _learn(run: Run, unit: str, count: int, signals: HeldSignals, outputs: Outputs) -> Hit | None:
    """With no `unit`, the count is the usual one, and a planner stops early if its sweeps settle."""
    with (
        signals.stoppable() as check,
        progress_bar(_status(run, unit or ("sweeps" if run.plans else "episodes"), count)) as draw,
        redirect_stdout(sys.stderr),
    ):

        def progress() -> None:
            check()
            draw()
            outputs.write_if_due()

        limit = {"steps" if unit == "steps" else "episodes": count}
        return run.advance(**limit, until_settled=not unit, progress=progress)


def _status(run: Run, unit: str, count: int) -> Callable[[], tuple[float, str]]:
    step, episodes = run.step, run.episodes

    def status() -> tuple[float, str]:
        done = run.step - step if unit == "steps" else run.episodes - episodes
        rate = (run.step - step) / max(run.seconds, 1e-9)
        return done / count, f"{short(done)} of {short(count)} {unit} · {short(rate)} steps/s"

    return status


def _print(run: Run, hit: Hit | None, as_json: bool) -> None:
    if as_json:
        with redirect_stdout(sys.stderr):
            data = as_data(run.frame(), run.seconds, hit)
        print_json(data)
    else:
        print_lines(as_lines(run.frame(), run.seconds, hit, figure_frames(run)))
