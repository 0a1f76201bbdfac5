import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qtui.agents.loop.records import RECORD
from qtui.agents.timeline.breakpoints import MOST, Breakpoint, Hit, Search
from qtui.agents.timeline.conditions import FLAGS, NUMBERS, parse_condition
from qtui.envs.errors import InputError

from support.mdps import STUDENT, mdp, rows_text
from support.runs import each_step, interpreted, new_run

FIELDS = ["step", "episode", "first", "state", "action", "reward", "old", "target", "explored", "terminated"]
RECORDS = np.zeros(5, RECORD)
RECORDS[FIELDS] = [
    (1, 1, True, 36, 1, -100, 0, -100, True, False),
    (2, 1, False, 36, 0, -1, -3, -1, False, False),
    (3, 1, False, 35, 2, -1, 0, -1, False, True),
    (4, 2, True, 36, 0, -1, np.nan, np.nan, False, False),
    (5, 2, False, 24, 1, 0.5, 0, 6, True, False),
]


def steps_meeting(text, world="cliffwalking"):
    with np.errstate(all="ignore"):
        return RECORDS["step"][parse_condition(text, new_run(world).world)(RECORDS)].tolist()


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("reward < -10", [1]),
        ("  Reward<−10\n", [1]),
        ("state == 36 and action == right", [1]),
        ("abs(td_error) > 5", [1, 5]),
        ("td_error != 2", [1, 3, 5]),
        ("episode == 2", [4]),
        ("episode == 2 and explored", [5]),
        ("episode == 2 or terminated", [3, 4]),
        ("not explored and not terminated", [2, 4]),
        ("terminated or explored and reward > 0", [3, 5]),
        ("(terminated or explored) and reward > 0", [5]),
        ("-2 < reward <= 0.5 and state * 1000 / 2 < 18000", [3, 5]),
        ("explored == true", [1, 5]),
        ("action < 1e30 and state < 99999999999999999999999 and step >= 5", [5]),
        ("reward / 0 > 1", [5]),
    ],
)
def test_meaning(text, steps):
    assert steps_meeting(text) == steps


def test_action_names_follow_the_worlds_own_order():
    assert steps_meeting("action == right", "frozenlake8x8") == [3]


@pytest.mark.parametrize(
    ("text", "says", "points_at"),
    [
        ("rewrd < 0", "Did you mean 'reward'", "rewrd"),
        ("action == rigth", "Did you mean 'right'", "rigth"),
        ("state = 3", "==", "="),
        ("explored && flipped", "`and`", "&&"),
        ("explored and reward", "Compare it", "reward"),
        ("state == 48", "0 to 47", "48"),
        ("(state == 3", "bracket", "("),
        ("explored or 1 < 2", "mentions nothing", "1 < 2"),
        ("exit() > 0", "A condition has", "exit()"),
        ("reward.real > 0", "A condition has", "reward.real"),
        ("reward > 9**9**9", "A condition has", "9**9**9"),
        ("reward < \x1b", "no meaning", "?"),
    ],
)
def test_a_mistake_is_pointed_at(text, says, points_at):
    with pytest.raises(InputError) as caught:
        steps_meeting(text)
    message, shown, carets = str(caught.value).splitlines()
    assert says in message
    assert shown[carets.index("^") : len(carets)] == points_at


@pytest.mark.parametrize(
    "text",
    ["", "reward <", "not " * 100 + "explored", "(" * 240 + "explored" + ")" * 240, "-" * 480 + "step < 1"],
)
def test_empty_cut_and_deep_conditions_are_refused(text):
    with pytest.raises(InputError):
        steps_meeting(text)


WORDS = [
    *NUMBERS,
    *FLAGS,
    "and",
    "or",
    "not",
    "abs",
    "right",
    "true",
    "if",
    "else",
    "in",
    "is",
    "await",
    "yield",
]
WORDS += [
    "(",
    ")",
    "<",
    "==",
    "!=",
    ">=",
    "+",
    "-",
    "*",
    "/",
    ".",
    "...",
    "0",
    "1e999",
    "70000",
    "1j",
    "0x1f",
]
SIDES = st.recursive(
    st.sampled_from(["reward", "step", "state", "old", "0", "2", "36", "0.5"]),
    lambda inner: (
        st.builds("abs({})".format, inner)
        | st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner)
    ),
    max_leaves=3,
)
SOUND = st.recursive(
    st.builds("{} {} {} + reward".format, SIDES, st.sampled_from(["<", "<=", "==", ">"]), SIDES)
    | st.sampled_from(["explored", "terminated"]),
    lambda inner: (
        st.builds("(not {})".format, inner)
        | st.builds("{} {} {}".format, inner, st.sampled_from(["and", "or"]), inner)
    ),
    max_leaves=4,
)
DAMAGED = st.builds(
    lambda text, at, cut, junk: text[: at % len(text)] + junk + text[at % len(text) + cut :],
    SOUND,
    st.integers(0, 99),
    st.integers(0, 3),
    st.text(max_size=2) | st.sampled_from(WORDS),
)


@given(SOUND)
def test_a_condition_means_what_it_would_in_python(text):
    rows = [dict(zip(FIELDS, row, strict=True)) for row in RECORDS[FIELDS].tolist()]
    assert steps_meeting(text) == [row["step"] for row in rows if eval(text, {}, row)]


@settings(max_examples=400)
@given(DAMAGED | st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join))
def test_damaged_input_works_or_gets_a_printable_message(text):
    try:
        assert set(steps_meeting(text)) <= {1, 2, 3, 4, 5}
    except InputError as error:
        message = str(error)
    else:
        message = ""
    assert message.replace("\n", "").isprintable()


def test_a_hit_names_every_condition_that_holds_on_its_step():
    points = [Breakpoint(text) for text in ("explored", "state == 36", "terminated")]
    search = Search([*points, Breakpoint("step == 1", enabled=False)], new_run("cliffwalking").world)
    assert search.first(RECORDS) == Hit(1, ("explored", "state == 36"))
    assert search.last(RECORDS) == Hit(5, ("explored",))


def best_actions(q):
    return q == q.max(axis=1, keepdims=True)


MEANINGS = {
    "reward < -10": lambda before, frame, step: step.reward < -10,
    "flipped": lambda before, frame, step: (best_actions(before) != best_actions(frame.q)).any(),
    "truncated": lambda before, frame, step: step.episode_step == 25,
    "episode == 3": lambda before, frame, step: frame.step == 51,
    "abs(td_error) > 5": lambda before, frame, step: abs(frame.q - before).max() > 2.5,
    "next_state == 12 and action == up": lambda before, frame, step: (
        (step.state, step.next_state) == (24, 12)
    ),
}


@pytest.mark.parametrize("text", MEANINGS)
def test_breakpoints_stop_on_the_same_steps_both_ways_and_count_them(text):
    with interpreted():
        plain, run = new_run("cliffwalking", max_steps=25), new_run("cliffwalking", max_steps=25)
        expected = [
            frame.step
            for before, frame in each_step(plain, 120)
            if MEANINGS[text](before, frame, frame.update.experience)
        ]
        assert expected
        run.break_on(text)
        assert [run.step for _ in iter(lambda: run.advance(steps=120 - run.step), None)] == expected
        assert run.q.tobytes() == plain.q.tobytes()
        assert run.breakpoints[0].hits == len(expected)

        plain.advance(steps=1)
        plain.break_on(text)  # set afterwards
        assert [hit.step for hit in iter(plain.search_back, None)] == expected[::-1]
        assert (plain.step, plain.breakpoints[0].hits) == (expected[0], len(expected))


def test_a_compiled_search_finds_a_far_step_both_ways_and_shows_no_more_future():
    run = new_run("cliffwalking")
    run.warm_up()
    run.break_on("step == 7 or step == 1234567")
    assert [run.advance().step, run.advance().step, run.frame().furthest] == [7, 1234567, 1234567]
    assert run.search_back().step == 7


def test_a_cancelled_search_back_stays_where_it_was():
    def cancel():
        raise KeyboardInterrupt

    run = new_run()
    run.advance(steps=300)
    run.break_on("reward > 5")
    with pytest.raises(KeyboardInterrupt):
        run.search_back(cancel)
    assert run.step == 300


def test_the_list_of_breakpoints():
    run = new_run()
    run.breakpoints = (Breakpoint("step == 3", enabled=False, hits=2),)
    assert run.advance(steps=5) is None
    run.break_on("step  ==  3")
    assert run.breakpoints == (Breakpoint("step == 3", enabled=True, hits=2),)
    for step in range(MOST - 1):
        run.break_on(f"step > {step}")
    with pytest.raises(InputError, match="Delete one"):
        run.break_on("flipped")


def test_a_breakpoint_that_means_nothing_in_a_new_world_is_switched_off():
    run = new_run("cliffwalking")
    run.break_on("action == up")
    run.break_on("action == left")
    run.replace(new_run("corridor").history, 0)
    assert [point.enabled for point in run.breakpoints] == [False, True]


def rows_meeting(text, world):
    records = np.zeros(3, RECORD)
    records[["state", "action", "next_state"]] = [(0, 1, 1), (1, 1, 2), (2, 0, 1)]
    return np.flatnonzero(parse_condition(text, world)(records)).tolist()


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("state == phone", [0]),
        ("next_state == class_1", [0, 2]),
        ('"Class 2" == state or action == "quit"', [0, 2]),
        ("state != 'class 1' and action == sleep", [2]),
        ("action == study", [1]),
        ("state == 1", [1]),
    ],
)
def test_states_and_actions_by_name(text, rows):
    assert rows_meeting(text, mdp(STUDENT)) == rows


def test_a_misspelt_state_is_pointed_at():
    with pytest.raises(InputError, match=r"Did you mean 'phone'\?\n.*\n {11}\^{6}$"):
        rows_meeting('state == "fone"', mdp(STUDENT))


def test_states_that_are_named_by_numbers_go_by_those():
    world = mdp(rows_text(10, *([state, "go", state % 30 + 10, 1, 0] for state in (10, 20, 30))))
    assert (rows_meeting("state == 20", world), rows_meeting("state > 15", world)) == ([1], [1, 2])
    with pytest.raises(InputError, match="no state of this name"):
        rows_meeting("state == 1", world)
