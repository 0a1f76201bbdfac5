import json
import subprocess
import textwrap
from pathlib import Path

import numpy as np
import pytest

from qtui.agents import start, train
from qtui.agents.algorithms import RULES
from qtui.agents.experiments.rows import rows_of
from qtui.agents.experiments.study import compare
from qtui.agents.run.duel import Duel
from qtui.agents.saving.run_file import open_run, save_run
from qtui.agents.settings import Settings
from qtui.agents.user_rules.loading import load_rule
from qtui.envs.errors import InputError

from support.command_line import PROGRAM

pytestmark = pytest.mark.filterwarnings("ignore:.*runs interpreted")

EXAMPLES = Path(__file__).parents[3] / "examples" / "rules"
PLAIN = EXAMPLES / "my_q_learning.py"
SAME = {"alpha": 0.5, "gamma": 0.9, "epsilon": 0.2, "initial_q": 0, "max_steps": 50}
Q_LEARNING = "Q[s, a] += alpha * (r + (0 if terminated else gamma * Q[s2].max()) - Q[s, a])"
HEAD = "def update(Q, s, a, r, s2, terminated, alpha, gamma, step):"

STYLES = {
    "helpers": f"""
        from beside import best
        def error(Q, s, a, r, s2, gamma, done, scale=1.0):
            return scale * (r + (0 if done else gamma * best(Q[s2])) - Q[s][a])
        {HEAD}
            Q[s][a] = Q[s][a] + alpha * error(Q, s, a, r, s2, gamma, terminated)
            return Q
        """,
    "rows": f"""
        {HEAD}
            row = Q[s]
            if terminated:
                row[a] += alpha * (r - row[a])
                return
            row[a] += alpha * (r + gamma * max(Q[s2]) - row[a])
        """,
    "interpreted": f"""
        {HEAD}
            _ = f"{{r:.2f}}"
            {Q_LEARNING}
        """,
}
DYNA = f"""
    import random
    model = {{}}
    {HEAD}
        model[s, a] = r, s2, terminated
        for s, a in random.choices(list(model), k=3):
            r, s2, terminated = model[s, a]
            {Q_LEARNING}
    """


@pytest.fixture
def written(tmp_path):
    def write(text, name=f"{tmp_path.name}.py"):
        (path := tmp_path / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


def sarsa(Q, s, a, r, s2, a2, terminated, alpha, gamma):
    target = r if terminated else r + gamma * Q[s2, a2]
    Q[s, a] += alpha * (target - Q[s, a])


def table(world, algorithm, steps=300, **changes):
    return train(world, steps=steps, algorithm=algorithm, **SAME | changes).q


def test_a_users_sarsa_gives_the_built_in_table():
    assert np.array_equal(table("cliffwalking", sarsa, 300_000), table("cliffwalking", "sarsa", 300_000))
    assert np.array_equal(train("frozenlake", algorithm=sarsa).q, train("frozenlake", algorithm="sarsa").q)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("world", ["cliffwalking", "maximization-bias", "mountaincar"])
def test_q_learning_in_any_style_gives_the_built_in_table(written, style, world):
    written("def best(row): return row.max()", "beside.py")
    rule = written(STYLES[style], f"{style}.py")
    assert np.array_equal(table(world, rule), table(world, "q-learning"), equal_nan=True)
    assert bool(RULES[load_rule(rule)].note) == (style == "interpreted")


def test_the_update_is_told_in_the_users_own_lines():
    run = start("corridor", algorithm=PLAIN, q=np.full((6, 2), 2.0), **SAME)
    run.move(1)
    target, update = run.frame().explanation.lines[-2:]
    assert target.text == "target = 0 + 0.9 * 2 = 1.8"
    assert update.text == "Q[0, 1] = 2 + 0.5 * (1.8 - 2) = 1.9"
    assert update.note == "line 8: Q[s, a] += alpha * (target - Q[s, a])"


def test_accumulating_traces_by_hand():
    run = start("corridor", algorithm=EXAMPLES / "accumulating_traces.py", trace_decay=0.5, **SAME)
    run.move(0), run.move(0)
    assert run.frame().tables["table E"][0, 0] == pytest.approx((0.45 + 1) * 0.45)


@pytest.mark.parametrize(
    "rule", [*sorted(EXAMPLES.glob("*.py")), DYNA], ids=lambda rule: getattr(rule, "stem", "dyna")
)
def test_rewinding_breaking_and_saving(written, tmp_path, rule):
    path = written(rule) if rule is DYNA else rule
    assert len(path.read_text(encoding="utf-8").splitlines()) < 20
    run, seen = start("cliffwalking", algorithm=path, **SAME), {}
    for step in (1, 70, 200):
        run.go_to(step)
        seen[step] = run.q, run.explain()
    save_run(run, tmp_path / "run.qtui")
    opened = open_run(tmp_path / "run.qtui")
    assert np.array_equal(opened.q, run.q)
    assert opened.earliest == (200 if rule is DYNA else 0)  # its dictionary is not saved
    for each in (run,) if rule is DYNA else (run, opened):
        for step in (70, 1, 200):
            each.go_to(step)
            assert np.array_equal(each.q, seen[step][0])
            assert each.explain() == seen[step][1]
    run.go_to(0)
    run.break_on("reward == -100")
    assert run.advance(steps=200).step == run.step
    assert run.update.experience.reward == -100


def test_rng_follows_the_seed_and_is_fair():
    def choose(Q, s, rng):
        return rng.integers(2) if rng.random() < 0.5 else rng.choice(4, p=np.array([0, 0, 0.2, 0.8]))

    runs = [train("cliffwalking", steps=3000, algorithm=choose, seed=seed) for seed in (0, 0, 1)]
    first, again, other = (run.frame().visits.sum(axis=0) for run in runs)
    assert first.tolist() == again.tolist() != other.tolist()
    assert first / 3000 == pytest.approx([0.25, 0.25, 0.1, 0.4], abs=0.03)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("Q[s, a] = Q[s + 48, a]", "line 4: IndexError: index"),
        ("Q[s, a + 4] = 0", "line 4: IndexError: index"),
        ("Q[s, a] = np.log(-1.0)", r"line 4: Q\[\d+, \d\] = nan"),
        ("Q *= np.inf", "line 4: a value of Q became NaN"),
        ("raise ValueError('\\x1b[2Joops')", "line 4: ValueError: [^\x1b]*oops"),
        ("while not terminated: pass", "line 4: RuntimeError: this loop is still going"),
        ("r = undefined", "line 4: NameError"),
        ("r = later", "line 4: UnboundLocalError"),
    ],
)
def test_a_fault_names_its_place_and_keeps_the_steps_before(written, line, complaint):
    rule = written(
        f"import numpy as np\n{HEAD}\n if step == 300:\n  {line}\n later = 0\n {Q_LEARNING}", "faulty.py"
    )
    run = start("cliffwalking", algorithm=rule, **SAME)
    for _ in range(2):
        with pytest.raises(InputError, match=f"Step 300 failed. faulty.py, {complaint}"):
            run.advance(steps=1000)
        assert run.step == 299
        assert np.array_equal(run.q, table("cliffwalking", "q-learning", 299))


@pytest.mark.parametrize(
    ("result", "shown"), [("-1", "-1"), ("4", "4"), ("1.0", "the float 1"), ("None", "None")]
)
def test_a_choice_that_is_no_action_is_refused(written, result, shown):
    with pytest.raises(InputError, match=f"Step 1 failed.*line 2: choose returned {shown},"):
        train("cliffwalking", steps=5, algorithm=written(f"def choose():\n return {result}"))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("\ndef update(Q, reward): pass", "line 1: update asks for reward.*Did you mean r[?]"),
        ("def choose(s2): return 0", "choose asks for s2"),
        ("x = 1\ndef update(:", "line 2: invalid syntax"),
        ("import nothing_of_the_kind", "line 1: ModuleNotFoundError"),
        ("def learn(Q): pass", "no function called update or choose"),
        ("update = 3", "must be a plain function"),
        ("TABLES = 'E'\ndef update(E): pass", "TABLES must be a list"),
        ("def update(Q, s, a): return Q[s, a] + 1", "never changes Q"),
    ],
)
def test_a_file_that_is_no_rule_is_refused(written, text, complaint):
    with pytest.raises(InputError, match=complaint):
        start(algorithm=written(text))


def test_what_cannot_be_compiled_gets_a_note_with_its_line(written):
    with pytest.warns(UserWarning, match=r"Numba cannot compile slow.py, line 2, so it runs interpreted"):
        start(algorithm=written(STYLES["interpreted"], "slow.py"))


def test_an_edit_is_never_answered_from_before_and_leaves_the_past_alone(written):
    rule = written("import beside\ndef update(Q, s, a):\n Q[s, a] = beside.VALUE")
    written("VALUE = 1", "beside.py")
    run = train(steps=1, algorithm=rule)
    written("VALUE = 2", "beside.py")
    run.change(algorithm=load_rule(rule))
    run.go_to(2)
    assert run.update.backup.new == 2
    run.go_to(0), run.go_to(1)
    assert run.update.backup.new == 1


def test_a_function_is_taken_as_it_stands_at_each_call():
    def update(Q, s, a):
        Q[s, a] = value

    for value in (1.0, 2.0):
        assert train(steps=1, algorithm=update).q.max() == value


def test_side_by_side_and_over_many_seeds():
    duel = Duel.split(start("cliffwalking", algorithm=sarsa, **SAME), algorithm="sarsa")
    duel.advance(steps=100)
    assert np.array_equal(duel.frame().q, duel.frame().rival.q)
    results = compare("cliffwalking", algorithm=[sarsa, "sarsa"], runs=6, episodes=30, jobs=2, **SAME)
    header, *rows = rows_of(results)
    returns = [row[list(header).index("mean_return")] for row in rows]
    assert returns[:30] == returns[30:]


def test_a_runs_own_algorithm_starts_another_from_any_folder(tmp_path, monkeypatch):
    first = start("corridor", algorithm=PLAIN)
    monkeypatch.chdir(tmp_path)
    Path(PLAIN.name).write_text("raise SystemExit('another file of the same name')")
    assert start("corridor", algorithm=first.settings.algorithm).settings == first.settings


def test_settings_never_load_a_file(written, tmp_path):
    rule = written(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for name in (str(rule), f"{rule.name}@0123abcd"):
        with pytest.raises(InputError, match="is not loaded"):
            Settings().changed(algorithm=name)
    assert not (tmp_path / "ran").exists()


def test_a_saved_run_needs_its_file_named_again(written, tmp_path):
    def qtui(*words):
        command = [*PROGRAM, "train", "--steps=50", "--json", *words]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    source = "open('ran', 'w')\n" + textwrap.dedent(STYLES["interpreted"])
    written(source, "mine.py")
    assert "line 4, so it runs interpreted" in qtui("--algorithm=mine.py", "--save=run.qtui").stderr
    (tmp_path / "ran").unlink()
    assert "--algorithm mine.py" in qtui("--resume=run.qtui").stderr
    assert not (tmp_path / "ran").exists()

    resumed = qtui("--resume=run.qtui", "--algorithm=mine.py")
    assert (json.loads(resumed.stdout)["steps"], "has changed" in resumed.stderr) == (100, False)
    written(source.replace("+= alpha", "+= 0.5 * alpha"), "mine.py")
    edited = qtui("--resume=run.qtui", "--algorithm=mine.py")
    assert (json.loads(edited.stdout)["steps"], "mine.py has changed" in edited.stderr) == (100, True)
