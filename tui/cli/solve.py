"""`qtui solve`: a world's exact optimal values."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout

import click
import numpy as np

from qtui.agents.exact.arrows import optimal_actions
from qtui.agents.exact.goals import best_success_rate
from qtui.agents.exact.solver import Solution, solve
from qtui.agents.notation import percent
from qtui.envs.errors import InputError
from qtui.envs.world import Floats, Model, World
from qtui.tui.cli.options import setup_from, world_options
from qtui.tui.cli.outputs import picture_path, plot_option
from qtui.tui.cli.printing import PrintedLine, paragraph, print_json, print_lines
from qtui.tui.cli.table_print import ABRIDGED_ROWS, grid_lines, table_data, table_lines
from qtui.tui.pictures.world_image import save_world_picture
from qtui.tui.terminal.messages import say

_QUICK_STATES = 1024  # past these, the best success rate takes longer than Q*


@click.command()
@click.argument("name", metavar="WORLD")
@click.option("--gamma", metavar="X", help="Discount, from 0 to 1. The default is the one that `train` uses.")
@world_options
@plot_option
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(name: str, gamma: str | None, options: tuple[str, ...], plot: str | None, as_json: bool) -> None:
    """Work out Q* from WORLD's transition table, and print it with the optimal arrows."""
    plot_path = picture_path(plot)
    with redirect_stdout(sys.stderr):  # whatever a user's own environment prints
        setup = setup_from(name, None, options, gamma=gamma)
    world = setup.world
    if not world.model:
        raise InputError(f"{world.title} has no transition table to solve. `qtui train` can still learn it.")
    for note in world.notes:
        say(note)
    solution = solve(world, setup.settings.gamma)
    if as_json:
        about = {"world": world.title, "gamma": solution.gamma, "start_value": solution.start_value}
        print_json(about | table_data(world, solution.q))
    else:
        print_lines(_lines(world, world.model, solution))
    if plot_path:
        save_world_picture(plot_path, _title(world, solution), world, solution.q, _ranks(world, solution))


def _title(world: World, solution: Solution) -> str:
    return f"{world.title} · Q* at γ {solution.gamma:.12g}"


def _ranks(world: World, solution: Solution) -> Floats:
    """What the arrows follow. Values that differ by rounding alone are a tie."""
    return np.where(solution.reachable[:, None], optimal_actions(world, solution), solution.q)


def _lines(world: World, model: Model, solution: Solution) -> Iterator[PrintedLine]:
    ranks = _ranks(world, solution)
    start, starts = int(model.start.argmax()), np.count_nonzero(model.start)
    interest = solution.reachable + _on_best_route(model, ranks, start)
    yield from paragraph(_title(world, solution), "bold")
    yield []
    yield from table_lines(world, solution.q, ranks, interest, "among them a best route's first")
    yield []
    yield from grid_lines(world, ranks, start)
    mean = f", the mean of {starts:,} starts" if starts > 1 else ""
    yield from paragraph(f"{solution.start_value + 0.0:.6g}{mean}", lead=("Value of the start: ", "bold"))
    if model.stochastic and world.shape[0] <= _QUICK_STATES:
        rate = best_success_rate(world, world.time_limit)
        if rate is not None:
            yield from paragraph(
                percent(rate, 2), lead=(f"Best success within {world.time_limit:,} steps: ", "bold")
            )


def _on_best_route(model: Model, ranks: Floats, state: int) -> Floats:
    """1 in the states that the first arrows lead through, if the likeliest thing always happens."""
    marked = np.zeros(len(ranks))
    for _ in range(ABRIDGED_ROWS):
        marked[state], action = 1, ranks[state].argmax()
        outcome = state, action, model.probability[state, action].argmax()
        state = state if model.ends[outcome] else int(model.next_state[outcome])
    return marked
