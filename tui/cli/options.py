"""The options that say which world to learn and how, made from the declared settings."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from qtui.agents.algorithms import USER_RULES
from qtui.agents.run.history import BUDGET
from qtui.agents.run.run import Run
from qtui.agents.saving.policy_files import with_policy_read
from qtui.agents.settings import declared, flag_of
from qtui.agents.setups import Setup, set_up
from qtui.agents.timeline.editable import EditableTimeline
from qtui.agents.timeline.timeline import Timeline
from qtui.agents.user_rules.naming import with_rules_loaded
from qtui.envs.catalog import open_world, parse_option
from qtui.envs.errors import InputError
from qtui.envs.paths import typed_path
from qtui.tui.terminal.messages import say

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_ALIASES = {
    "exploration_decay": ["--epsilon-decay"],
    "exploration_floor": ["--epsilon-floor"],
    "trace_decay": ["--lambda"],
}

world_options: Decorator = click.option(
    "--set", "options", multiple=True, metavar="NAME=VALUE", help="An option of the world; may be repeated."
)
break_option: Decorator = click.option(
    "--break",
    "conditions",
    multiple=True,
    metavar="EXPR",
    help="Stop on a condition, such as 'reward < -10'.",
)
load_option: Decorator = click.option(
    "--load-q", metavar="FILE", help="Start from a table in a CSV or .npy file."
)


def setting_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """`--preset`, `--set` and an option for each setting. They arrive as text, or as None."""
    for name, setting in reversed([*declared().items()]):
        flags = flag_of(name), *_ALIASES.get(name, ())
        metavar = "NAME" if setting.choices else "N" if setting.kind is int else "X"
        choices = f" One of: {', '.join(setting.choices)}." if setting.choices else ""
        command = click.option(*flags, name, metavar=metavar, help=f"{setting.meta.description}{choices}")(
            command
        )
    in_place: Decorator = click.option("--in-place", is_flag=True, help="Short for --backups in-place.")
    preset: Decorator = click.option("--preset", metavar="NAME", help="A ready-made lesson; see `qtui list`.")
    return preset(world_options(in_place(command)))


def given(settings: dict[str, Any], *, trusted: bool = True) -> dict[str, Any]:
    """The settings that were typed. If they are `trusted`, any rule's file among them is loaded."""
    typed = {name: value for name, value in settings.items() if value is not None}
    if typed.pop("in_place", False):
        typed["backups"] = "in-place"
    return with_rules_loaded(typed, say, _say_compiling) if trusted else typed


def _say_compiling(file: str) -> None:
    if sys.stderr and sys.stderr.isatty():
        say(f"Compiling {file}…")


def setup_from(
    world: str | None, preset: str | None, options: Iterable[str], *, trusted: bool = True, **settings: Any
) -> Setup:
    """What `setting_options` collected, checked."""
    return set_up(
        world, preset, dict(map(parse_option, options)), given(settings, trusted=trusted), trusted=trusted
    )


def timeline_from(
    world: str | None,
    preset: str | None,
    options: Iterable[str],
    load_q: str | Path | None,
    conditions: Iterable[str],
    *,
    trusted: bool = True,
    budget: int = BUDGET,
    **settings: Any,
) -> Run:
    """A new run at step 0."""
    if load_q and not trusted:
        raise InputError("--load-q reads a file, and no file is read here.")
    return started(
        setup_from(world, preset, options, trusted=trusted, **settings), load_q, conditions, budget
    )


def started(setup: Setup, load_q: str | Path | None, conditions: Iterable[str], budget: int = BUDGET) -> Run:
    q = None
    if load_q:
        from qtui.agents.saving.tables import load_table

        q = load_table(typed_path(load_q), setup.world)
    run = setup.start(q, budget)
    _add_breakpoints(run, conditions)
    return run


def resumed(
    path: str | Path | None,
    world: str | None,
    preset: str | None,
    options: Iterable[str],
    conditions: Iterable[str],
    *,
    load_q: str | Path | None = None,
    budget: int = BUDGET,
    **settings: Any,
) -> EditableTimeline:
    """A saved run, or without a `path` the last one. Settings apply from its next step, to its first run."""
    from qtui.agents.saving.last import open_last
    from qtui.agents.saving.run_file import open_run

    chosen = dict(map(parse_option, options))
    for flag, used in (("--preset", preset), ("--load-q", load_q), ("--set", chosen and world is None)):
        if used:
            raise InputError(
                f"{flag} starts a new run, and a saved run goes on as it was. Leave one of them out."
            )
    named, changes = None if world is None else open_world(world, chosen), given(settings)
    opened = open_run(typed_path(path), named=named, budget=budget) if path else open_last(named)

    if (
        set(changes.get("algorithm", "").split(","))
        & {side.settings.algorithm for side in opened.sides}
        & set(USER_RULES)
    ):
        del changes["algorithm"]  # it was named so that the run could open
    changed = opened.settings.changed(**with_policy_read(changes, opened.world))
    for name in ("seed", "initial_q"):
        if getattr(changed, name) != (saved := getattr(opened.settings, name)):
            raise InputError(
                f"This run began with {name.replace('_', '-')} {saved}, and another would start it again. "
                "Leave the option out, or start a new run."
            )
    if changed != opened.settings:
        opened.retune(changed)
    _add_breakpoints(opened, conditions)
    return opened


def _add_breakpoints(timeline: Timeline, conditions: Iterable[str]) -> None:
    for condition in conditions:
        timeline.break_on(condition)
