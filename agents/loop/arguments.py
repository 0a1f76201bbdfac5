"""Gives a rule's functions the arguments that they name, so that each can be written as in the book."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from qtui.agents.loop.backup import Values, moved_towards
from qtui.agents.loop.bootstraps import Bootstrap
from qtui.agents.loop.draws import Bits, draw
from qtui.agents.loop.exploration import Weight
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.prediction import StateValues
from qtui.agents.loop.records import EVERYTHING, NONE, Backup, Choice, Experience, Hyperparameters, Table
from qtui.agents.loop.step_sizes import StepSizes

Learn = Callable[[Table, Any, Hyperparameters, Experience, Weight], Backup]
Choose = Callable[[Table, Any, Hyperparameters, int, int, int, float, Bits], Choice]

GENERATED = "<adapter>"  # in place of a file's name

_LEARN = "table, memory, hyper, experience, weight"
_CHOOSE = "table, memory, hyper, state, step, episode, level, bits"

_HELPERS = {helper.__name__: helper for helper in (Values, StateValues, StepSizes, draw)}
_SETTINGS = {name: f"hyper.{name}" for name in Hyperparameters._fields}

# Each name that a function may ask for, and where the loop keeps it.
UPDATING = _SETTINGS | {
    "Q": "Values(table, experience.step, experience.detail)",
    "V": "StateValues(Values(table, experience.step, experience.detail))",
    "N": "table.visits",
    "s": "experience.state",
    "a": "experience.choice.action",
    "r": "experience.reward",
    "s2": "experience.next_state",
    "a2": "experience.next_choice.action",
    "terminated": "experience.terminated",
    "truncated": "experience.truncated",
    "first": "experience.episode_step == 1",  # of its episode
    "alpha": "experience.alpha",
    "alphas": "StepSizes(hyper.alpha, experience.alpha, table.visits)",
    "epsilon": "experience.level",
    "level": "experience.level",  # ε, the temperature or the scale of the noise
    "weight": "weight",
    "step": "experience.step",
    "episode": "experience.episode",
    "bits": "draw(hyper.rule_key, experience.step)",
}
CHOOSING = _SETTINGS | {
    "Q": "table.q",
    "N": "table.visits",
    "s": "state",
    "row": "table.q[state]",
    "epsilon": "level",
    "level": "level",
    "step": "step",
    "episode": "episode",
    "bits": "bits",
}


def wanted_by(function: Callable[..., Any]) -> tuple[str, ...]:
    code = function.__code__
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]


def called_with(function: Callable[..., Any], **known: Any) -> Any:
    """The result of `function`, given those of the `known` arguments that it names."""
    return function(*(known[name] for name in wanted_by(function)))


def adapter(
    function: Callable[..., Any], takes: str, places: Mapping[str, str], *, returns: bool = True, **names: Any
) -> Any:
    """A function that `takes` the loop's arguments, and calls `function` with those that it names.

    It is generated, since compiled code cannot look an argument up by its name.
    """
    arguments = ", ".join(f"{name}={places[name]}" for name in wanted_by(function) if name in places)
    scope = {"__name__": function.__module__, "function": function, **_HELPERS, **names}
    name = f"call_{function.__name__.strip('<>')}"
    source = f"def {name}({takes}): {'return ' if returns else ''}function({arguments})"
    exec(compile(source, GENERATED, "exec"), scope)
    return scope[name]


@cache
def choosing_by(choose: Callable[..., Choice], memory: str = "memory") -> Choose:
    adapted: Choose = kernel(adapter(choose, _CHOOSE, CHOOSING | {memory: "memory"}))
    return adapted


@cache
def learning_by(update: Callable[..., Any], bootstrap: Bootstrap | None, memory: str) -> Learn:
    """With a `bootstrap`, `update` returns the target of Q[s, a]; without one, its whole `Backup`."""
    call: Callable[..., Any] = kernel(adapter(update, _LEARN, UPDATING | {memory: "memory"}))
    if bootstrap is None:
        return call
    read = bootstrap.read

    def learn(
        table: Table, memory: Any, hyper: Hyperparameters, experience: Experience, weight: Weight
    ) -> Backup:
        state, action = experience.state, experience.choice.action
        old, source, onward = table.q[state, action], NONE, 0.0
        if experience.detail == EVERYTHING and not experience.terminated:
            row = table.q[experience.next_state]
            source, onward = read(row, experience.next_choice.action, weight, experience.level)
        target = call(table, memory, hyper, experience, weight)
        return Backup(
            state, action, source, onward, target, old, moved_towards(old, target, experience.alpha)
        )

    learn.__module__ = update.__module__  # Numba names machine code after it
    return kernel(learn)
