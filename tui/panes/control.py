"""The control pane: buttons, settings and tabs."""

from collections.abc import Callable

from qtui.agents.algorithms import RULES
from qtui.agents.notation import counted
from qtui.agents.run.rates import rates_in
from qtui.agents.settings import LEVEL_OF
from qtui.agents.used_settings import is_used
from qtui.tui.debugger.playback import can_be_tested
from qtui.tui.debugger.scene import FULL_SPEED, Scene
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.numbers import short
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.script.status import draw_learning, ending_word
from qtui.tui.panes.tabs.catalog import TABS, tab_names
from qtui.tui.panes.tabs.curve import sparkline
from qtui.tui.panes.tabs.update import draw_in_a_line_each
from qtui.tui.panes.titles import setting_text
from qtui.tui.panes.view_state import act

# Label (the word beside its key on the last line), command, and how readily it gives way for room.
_BUTTONS = (
    ("Step into", "step_into", 0),
    ("Next", "next", 0),
    ("Back", "previous", 2),
    ("Episode", "finish_episode", 0),
    ("Test", "test", 0),
    ("Reset", "reset", 1),
    ("World", "choose_world", 3),
)

_SPEED_WIDTH, _BUTTONS_ON_BORDER = 19, 70
_FOLLOWING = "Following the presenter. You can look around: v, the arrows, the digits.", "muted"
_DETACHED = "You are looking around by yourself. Esc follows the presenter again.", "updated"
_FULL_HEIGHT = 9
_ROOM_FOR_PLANNERS = 104
_ROOM_FOR_ALL = 80  # columns for both algorithms and the initial Q


def draw_control(canvas: Canvas, context: DrawContext, allowed: Callable[[str], bool]) -> None:
    """`allowed` says which commands this viewer has."""
    inside = canvas.box("Control", _status(context.scene), focused=context.view_state.pane == "control")
    if canvas.height < _FULL_HEIGHT:
        _draw_strip(canvas, inside, context, allowed)
        return
    _draw_progress(canvas, context.scene)
    gap = 2 if inside.height >= 19 else 1
    if allowed("run_or_pause"):
        _draw_buttons(inside.part(1, 0, inside.width - 2, 1), context, allowed)
    else:
        inside.write(1, 0, *(_DETACHED if context.view_state.detached else _FOLLOWING))
    if script := context.scene.script:
        draw_learning(inside.part(1, gap, inside.width - 2, 1), script)
    else:
        _draw_settings(inside.part(1, gap, inside.width - 2, 1), context)
    _draw_tabs(inside.part(1, 2 * gap, inside.width - 2, 1), context)
    curve_shown = TABS[context.view_state.tab].draw(inside.part(0, 2 * gap + gap), context)
    if not curve_shown and context.view_state.tab != "Curve":
        canvas.caption(*sparkline(canvas, context))


def _draw_strip(canvas: Canvas, inside: Canvas, context: DrawContext, allowed: Callable[[str], bool]) -> None:
    """What fits under two large worlds. The tabs are on the border, and opening one makes room."""
    spare = inside.height - len(context.sides)
    if spare:
        _draw_progress(canvas, context.scene)
    if allowed("run_or_pause"):  # with no row to spare, the buttons are on the border too
        room = min(canvas.width - canvas.measure(_status(context.scene)) - 17, _BUTTONS_ON_BORDER)
        row = inside.part(1, 0, inside.width - 2, 1) if spare else canvas.part(12, 0, room, 1)
        _draw_buttons(row, context, allowed)
    if spare > 1:
        _draw_settings(inside.part(1, 1, inside.width - 2, 1), context)
    draw_in_a_line_each(inside.part(0, min(spare, 3)), context)
    border = canvas.part(2, canvas.height - 1, canvas.width - 4)
    _draw_tabs(border, context)
    if runs := sparkline(canvas, context):
        border.write_runs(
            border.width - border.measure(*(text for text, _ in runs)) - 2, 0, [(" ", ""), *runs, (" ", "")]
        )


def _status(scene: Scene) -> str:
    ahead = scene.latest.furthest - scene.latest.step
    parts = [
        ending_word(scene.script) or scene.activity,
        f"{short(float(f'{scene.rate:.2g}'))} steps/s" if scene.moving and scene.rate else "",
        f"{counted(ahead, 'step')} in the past" if ahead > 0 and not scene.inside else "",
    ]
    return " · ".join(filter(None, parts))


def _draw_progress(canvas: Canvas, scene: Scene) -> None:
    """Along the top border, while running towards a last episode."""
    if scene.moving and scene.last_episode:
        done = scene.latest.cursor.episodes / scene.last_episode
        canvas.write(12, 0, "━" * int(done * (canvas.width - 42)), "accent")


def _speed_text(scene: Scene) -> str:
    if scene.time_lapse:
        return "time-lapse"
    if scene.speed == FULL_SPEED:
        return "full speed"
    return f"{short(scene.speed).replace('000', 'k')} step{'' if scene.speed == 1 else 's'}/s"


def _button(canvas: Canvas, x: int, label: str, command: str, ink: str = "button") -> int:
    return canvas.button(x, 0, [(f" {label} " if canvas.shaded else f"[{label}]", ink)], act(command)) + 1


def _draw_buttons(canvas: Canvas, context: DrawContext, allowed: Callable[[str], bool]) -> None:
    x = _button(canvas, 0, "Pause" if context.scene.moving else " Run ", "run_or_pause", "chosen")
    buttons = [
        button
        for button in _BUTTONS
        if allowed(button[1]) and (button[0] != "Test" or can_be_tested(context.frame))
    ]
    while x + sum(len(label) + 3 for label, _, _ in buttons) + _SPEED_WIDTH > canvas.width and any(
        rank for *_, rank in buttons
    ):
        buttons.remove(max(buttons, key=lambda button: button[2]))
    for label, command, _ in buttons:
        x = _button(canvas, x, "Sweep" if context.frame.sweeps and label == "Episode" else label, command)
    x = _button(canvas, max(x, min(canvas.width - _SPEED_WIDTH, x + 4)), "-", "slower") - 1
    x = canvas.button(x, 0, [(_speed_text(context.scene).center(13), "")], act("time_lapse"))
    _button(canvas, x, "+", "faster")


def _draw_settings(canvas: Canvas, context: DrawContext) -> None:
    settings, x = context.frame.settings, 0
    others = ["value-iteration", "policy-iteration"] if context.frame.sweeps else ["q-learning", "sarsa"]
    start = ["initial_q"] if settings.initial_q else []
    crowded = canvas.width < (_ROOM_FOR_PLANNERS if context.frame.sweeps else _ROOM_FOR_ALL if start else 0)
    for algorithm in others if settings.algorithm in others and not crowded else [settings.algorithm]:
        on = algorithm == settings.algorithm
        runs = [
            ("(•) " if on else "( ) ", "key" if on else "muted"),
            (RULES[algorithm].title, "bold" if on else "muted"),
        ]
        action = act("choose_algorithm", algorithm) if algorithm in others else act("parameters", "algorithm")
        x = canvas.button(x, 0, runs, action) + 2
    alpha, level = rates_in(settings, context.frame.episode)
    exploring = LEVEL_OF[settings.exploration]
    now = {"alpha": (alpha, settings.alpha_decay), exploring: (level, settings.exploration_decay)}
    names = "alpha", "gamma", exploring, *RULES[settings.algorithm].settings, *start, "seed"
    if settings.alpha_decay == "visits" and is_used("alpha_decay", settings):
        x = canvas.button(x + 1, 0, [("α ", "muted"), ("1/N", "")], act("parameters", "alpha_decay")) + 2
    for name in (name for name in names if is_used(name, settings)):
        value, decay = now.get(name, (getattr(settings, name), "constant"))
        title, _, text = setting_text(
            name, float(f"{value:.3g}") if decay != "constant" else value
        ).rpartition(" ")
        runs = [
            (
                ""
                if name == "backups"
                else f"{title.replace('Q', 'Q' if context.frame.v is None else 'V')} ",
                "muted",
            ),
            (text, ""),
            ("" if decay == "constant" else "↓", "muted"),
        ]
        x = canvas.button(x + (name == "alpha"), 0, runs, act("parameters", name)) + 2
    if x + 5 <= canvas.width:
        canvas.button(x, 0, [("more…", "accent")], act("parameters"))


def _draw_tabs(canvas: Canvas, context: DrawContext) -> None:
    names, x = tab_names(context), 0
    numbered = sum(len(name) + 4 for name in names) <= canvas.width
    for index, name in enumerate(names, 1):
        on = name == context.view_state.tab
        title = "Sweeps" if context.frame.sweeps and name == "Episodes" else name
        label = f"{index} {title}" if numbered else title
        runs = [(f" {label} " if canvas.shaded or not on else f"[{label}]", "button key" if on else "muted")]
        x = canvas.button(x, 0, runs, act("show_tab", index))
    canvas.write(x, 0, "─" * canvas.width, "faint")
