"""The pieces that rules explain their updates with."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from qtui.agents.loop.arguments import called_with
from qtui.agents.loop.backup import td_target
from qtui.agents.loop.exploration import EXPLORATIONS
from qtui.agents.loop.records import LISTED_WRITES, NONE, Backup, Experience, Hyperparameters, Records
from qtui.agents.loop.step_sizes import StepSizes
from qtui.agents.loop.steps import next_choice_bits
from qtui.agents.notation import counted, number, operand, symbol
from qtui.agents.settings import Settings
from qtui.envs.world import Floats, Ints, World

# `updated` and `source` are the value written and the one it bootstraps from. `term` is the part
# of the formula that sets this rule apart.
Role = Literal["plain", "updated", "source", "term"]

ROOM = 67  # columns for a line's text and note, beside its label, in an 80-column terminal


class Span(NamedTuple):
    """A piece of a line's text, and the part that it plays in the update."""

    text: str
    role: Role = "plain"


class Line(NamedTuple):
    """One line of an explanation: the label of its phase, its text, and a note."""

    label: str
    spans: tuple[Span, ...]
    note: str = ""

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


class Mark(NamedTuple):
    """A cell that a rule has in hand: a trace, a step in its window, one that planning touched."""

    state: int
    action: int
    weight: float


class UpdateContext(NamedTuple):
    """A step, and the agent just after it."""

    world: World
    settings: Settings
    hyper: Hyperparameters
    experience: Experience
    backup: Backup
    q: Floats
    visits: Ints
    memory: Any
    writes: Records  # the first few of them
    written: int

    @property
    def alphas(self) -> StepSizes:
        return StepSizes(self.hyper.alpha, self.experience.alpha, self.visits)

    @property
    def next_row(self) -> Floats:
        """The next state's values as a one-step rule read them, before it wrote."""
        row: Floats = self.q[self.experience.next_state].copy()
        if self.backup.state == self.experience.next_state:
            row[self.backup.action] = self.backup.old
        return row

    def next_action_if_chosen_first(self) -> int:
        """The a' that Sarsa would have learned from."""
        experience = self.experience
        bits = next_choice_bits(self.hyper, experience.step, experience.truncated)
        choose, level = EXPLORATIONS[self.settings.exploration].choose, experience.level
        known = {
            "row": self.next_row,
            "N": self.visits,
            "s": experience.next_state,
            "step": experience.step + 1,
        }
        return int(called_with(choose, **known, level=level, epsilon=level, bits=bits).action)

    def next_symbol(self, action: int) -> str:
        return symbol(self.world, self.experience.next_state, action)


def line(label: str, *spans: Span | str, note: str = "") -> Line:
    return Line(label, tuple(Span(span) if isinstance(span, str) else span for span in spans), note)


def target_line(context: UpdateContext, term: str, note: str = "") -> Line:
    """A one-step target, where `term` names the value bootstrapped from."""
    experience, backup = context.experience, context.backup
    if experience.terminated:
        return line("target", f"r = {number(backup.target)}", note="terminal, so no bootstrap")
    return line(
        "target",
        "r + γ·",
        Span(term, "term"),
        f" = {number(experience.reward)} + {number(context.settings.gamma)} × ",
        Span(number(backup.bootstrap), "source"),
        f" = {number(backup.target)}",
        note=note,
    )


def instead(context: UpdateContext, other: str, bootstrap: float) -> str:
    """What another algorithm's target would have been."""
    target = td_target(context.experience.reward, context.settings.gamma, bootstrap)
    return f"{other}: {'same' if target == context.backup.target else number(target)}"


def update_line(context: UpdateContext, table: str = "Q", alpha: float | None = None) -> Line:
    backup = context.backup
    state = "s" if backup.state == context.experience.state else backup.state
    name = f"{table}({state},{symbol(context.world, backup.state, backup.action)})"
    return moved_line(context, name, context.alphas[backup.state, backup.action] if alpha is None else alpha)


def moved_line(context: UpdateContext, name: str, alpha: float) -> Line:
    """The step's main update, of the value called `name`."""
    backup = context.backup
    return line(
        "update",
        f"{name} = {number(backup.old)}",
        f" + {number(alpha)} × ({number(backup.target)} - {operand(backup.old)}) = ",
        Span(number(backup.new), "updated"),
    )


def change_line(context: UpdateContext) -> Line:
    """What became of Q(s,a), for an update whose formula is not known."""
    backup = context.backup
    if backup.state == NONE:
        return line("update", "Q(s,a) is not written")
    cell, new = (
        f"Q(s,{symbol(context.world, backup.state, backup.action)})",
        Span(number(backup.new), "updated"),
    )
    return line(
        "update",
        f"{cell} stays " if backup.new == backup.old else f"{cell} was {number(backup.old)}, and is ",
        new,
    )


def other_writes(context: UpdateContext) -> Iterator[Mark]:
    if context.written > 1:
        for state, action, _, _, weight in context.writes.tolist():
            yield Mark(state, action, weight)


def replays(context: UpdateContext) -> Iterator[Mark]:
    """The values that planning touched. One that it left as it was has no weight, and is not shown."""
    if context.written > 1:
        for state, action, old, new, _ in context.writes.tolist():
            yield Mark(state, action, float(old != new))


def held_pairs(context: UpdateContext) -> Iterator[Mark]:
    """Those in a memory of `Pairs`."""
    for state, action, *_ in context.memory.entries[: context.memory.size[0]][-LISTED_WRITES:].tolist():
        yield Mark(state, action, 1.0)


def fitted(items: Iterable[str], joint: str, room: int) -> str:
    """As many items as there is room for, and an ellipsis for the rest."""
    shown: list[str] = []
    for item in items:
        if len(joint.join([*shown, item])) > room:
            while len(shown) > 1 and len(joint.join([*shown, "…"])) > room:
                shown.pop()
            return joint.join([*shown, "…"])
        shown.append(item)
    return joint.join(shown)


def largest_first(writes: Records) -> list[tuple[int, int, float]]:
    """The state, action and new value of each write, the largest change first."""
    largest = sorted(writes.tolist(), key=lambda write: -abs(write[3] - write[2]))
    return [(state, action, new) for state, action, _, new, _ in largest]


def replays_line(context: UpdateContext) -> Line:
    """What planning did: every write but the first."""
    replays = context.writes[1:]
    moved = replays[replays["old"] != replays["new"]]
    return writes_line(
        context, "planning", f"{counted(len(replays), 'replay')}, {len(moved)} with a change", moved
    )


def writes_line(context: UpdateContext, label: str, text: str, writes: Records) -> Line:
    """`text`, and as its note some of the writes, the largest change first."""
    values = (
        f"Q({state},{symbol(context.world, state, action)}) = {number(new)}"
        for state, action, new in largest_first(writes)
    )
    return line(label, text, note=fitted(values, ", ", ROOM - len(text) - 2))
