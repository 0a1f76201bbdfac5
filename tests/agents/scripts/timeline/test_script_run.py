import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from qtui.agents.debugging.values import source_of, tables_over_time, writes_to
from qtui.agents.scripts.checker.findings import Intent
from qtui.agents.scripts.timeline.run import ScriptRun
from qtui.agents.scripts.timeline.transcript import LONGEST_LINE, MOST_LINES, Transcript
from qtui.envs.errors import InputError

from support import script_matrix as matrix
from support.debugged_scripts import CORRIDOR, GROWING, lake
from support.script_gallery_rules import OWN
from support.script_runs import written

EXAMPLES = Path(__file__).parents[4] / "examples"


@pytest.fixture
def debug(tmp_path):
    runs = []

    def start(script, **options):
        runs.append(ScriptRun(script if isinstance(script, Path) else written(tmp_path, script), **options))
        runs[-1].listen(60)
        return runs[-1]

    yield start
    for run in runs:
        run.close()


def printed(run):
    return [line.text for line in run.account().output]


def test_the_script_waits_a_little_ahead_of_the_step_on_show(debug):
    run = debug(lake(10**9, after="print('episode', episode)"))
    assert (run.step, run.frame().furthest) == (0, 0)
    run.advance(episodes=2)
    assert (run.step, run.frame().furthest, run.log.end < 1000) == (12, 12, True)
    assert [line.text for line in run.account().output if line.step <= 12] == ["episode 0", "episode 1"]


def test_a_step_is_told_with_its_target_and_its_own_line(debug):
    run = debug(lake())
    run.go_to(11)
    explanation = str(run.frame().explanation)
    assert "r + γ·max Q(s',·) = 0 + 0.9 × 0.5 = 0.45" in explanation
    assert "Q[state, action] = 0 + 0.5 * (0 + 0.9 * 0.5 - 0) = 0.225  train.py:11" in explanation
    assert source_of(run.fork()) == ((14, 2), 6)


def test_the_past_is_what_the_script_had(debug):
    run = debug(lake(700, after="print(repr(float(Q.sum())))"))
    run.advance()
    sums = [float(text) for text in printed(run)]
    assert (run.finished, run.step, len(run.log.segments) > 2) == (True, 4200, True)
    for episode in (650, 1, 2, 30, 171, 342, 700):
        run.go_to_end_of(episode)
        frame = run.frame()
        assert (frame.step, frame.q.sum(), frame.visits[14, 2]) == (6 * episode, sums[episode - 1], episode)
        assert frame.curve.counts.sum() == frame.recent[0]["episode"] == episode
        assert (set(frame.curve.returns), set(frame.curve.steps)) == ({1}, {6})


def test_breakpoints_work_both_ways_and_a_value_has_a_history(debug):
    run = debug(lake())
    run.break_on("state == 14 and new > 0.8")
    assert run.advance().step == 18  # 0.5, 0.75, 0.875
    run.go_to(100)
    assert run.search_back().step == 96
    writes = np.concatenate(list(writes_to(run.fork(), (14, 2))))[::-1]
    assert writes["step"].tolist() == list(range(6, 97, 6))
    assert writes["watched"][:3].tolist() == [0.5, 0.75, 0.875]
    assert set(writes["target"]) == {1}


def test_the_past_keeps_within_its_budget(debug):
    run = debug(lake(3000), budget=600_000)
    run.advance()
    assert sum(segment.start_bytes + segment.step_bytes for segment in run.log.segments) <= 600_000
    run.go_to(0)
    assert 0 < run.step == run.earliest < 18_000
    run.go_to(18_000)
    assert run.frame().curve.counts.sum() == 3000


def test_a_wiped_table_is_seen_before_and_after(debug):
    run = debug(lake(3, after="Q = np.zeros((16, 4))"))
    run.go_to(18)
    for step, value in ((12, 0.5), (13, 0), (6, 0.5), (7, 0)):
        run.go_to(step)
        assert run.q[14, 2] == value


@pytest.mark.parametrize("stride", [1, 10**9])
def test_a_wrong_update_stops_the_run_at_its_step_once(debug, stride):
    run = debug(EXAMPLES / "planted_bug.py")
    while not run.advance(steps=stride):
        assert not run.finished
    finding = run.account().finding
    assert (run.step, finding.kind, finding.expected.new) == (27, "argmax-as-value", -0.5)
    assert run.advance(steps=500) is None


def test_q_star_is_for_the_stated_gamma_or_else_the_inferred(debug):
    run = debug(lake(), intent=Intent(alpha=0.5))
    run.advance()
    assert (run.frame().settings.gamma, run.frame().gamma_note) == (0.9, "inferred γ 0.9")
    assert debug(lake(), intent=Intent(gamma=0.5)).frame().gamma_note == "stated γ 0.5"


@pytest.mark.parametrize("style", list(matrix.STYLES)[::9])
def test_a_correct_script_is_never_stopped_and_its_results_are_its_own(debug, style):
    alone = matrix.printed_alone(matrix.STYLES[style], "cliff")
    run = debug(matrix.source(matrix.STYLES[style], "cliff"))
    for _ in range(40):
        assert run.advance(steps=1) is None
        random.random(), np.random.random()
    assert run.advance() is None
    assert "".join(printed(run)) == alone.replace("\n", "")


def test_a_crash_keeps_its_traceback_and_the_history(debug):
    run = debug(lake(2, last="1 / 0"))
    run.advance()
    assert run.account().at_end
    assert printed(run)[-1] == "ZeroDivisionError: division by zero"
    run.go_to(6)
    assert run.q[14, 2] == 0.5


def test_input_waits_for_an_answer(debug):
    run = debug(lake(5, last="print(input('Name? ').upper())"))
    with pytest.raises(InputError, match="waiting for its input"):
        run.advance()
    assert (run.question.prompt, run.step, run.q[14, 2]) == ("Name? ", 29, 0.9375)
    run.answer("ada")
    run.advance()
    assert (printed(run)[-1], run.step, run.q[14, 2]) == ("ADA", 30, 0.96875)


def test_signals_plots_and_programs_do_no_harm(debug):
    last = "import os, signal, pylab; signal.signal(2, print); pylab.show(); print(os.system('echo hi'))"
    run = debug(lake(1, last=last))
    run.advance()
    assert (run.ending.how, printed(run)[-2:]) == ("finished", ["hi", "0"])


def test_the_corridor_tutorial_is_drawn_as_a_corridor(debug):
    run = debug(CORRIDOR)
    run.advance(episodes=1)
    frame = run.frame()
    assert (frame.world.layout.cells, frame.step, frame.agent, frame.q[4, 1]) == (("SFFFFG",), 6, 5, 0.1)
    run.advance()
    assert run.episodes == 4


def test_a_table_that_grows_has_one_shape_throughout(debug):
    run = debug(GROWING)
    run.advance()
    assert run.frame().curve.returns.tolist() == [1, 1, 1]
    assert {q.shape for _, q in tables_over_time(run.fork(), 9)} == {run.world.shape}
    assert run.q[run.world.state_names.index("c"), 0] == 0.875


def test_each_step_is_shown_in_its_own_world(debug):
    cliff = "env = gym.make('CliffWalking-v1'); Q = np.zeros((48, 4)); s, _ = env.reset()"
    cliff += "\nfor a in 0, 0: s2, r, *_ = env.step(a); Q[s, a] += 0.5 * (r + Q[s2].max()); s = s2"
    run = debug(lake(2, last=cliff))
    run.advance()
    assert (run.frame().q.shape, run.fork().earliest) == ((48, 4), 12)
    run.go_to(12)
    assert (run.world.title, run.q[14, 2]) == ("FrozenLake", 0.75)


def test_pairs_are_drawn_as_a_grid_with_the_scripts_own_keys(debug):
    run = debug(OWN["a class"].source())
    run.advance()
    world = run.world
    assert world.layout.cells == ("SFFF", "FFFF", "FFFG")
    assert world.place(world.layout.states[0, 1, 2]) == "(1, 2)"
    assert {action.name: action.move for action in world.actions} == {
        "N": (-1, 0),
        "S": (1, 0),
        "E": (0, 1),
        "W": (0, -1),
    }


@pytest.mark.parametrize(
    "name", ["Double Q-learning", "every-visit Monte Carlo", "TD(0)", "policy evaluation"]
)
def test_other_rules_show_their_own_lines(debug, name):
    run = debug(OWN[name].source())
    run.advance(episodes=3)
    assert "train.py:" in str(run.frame().explanation)
    assert run.advance() is None
    assert run.report.verdict == "clean"


def test_a_network_is_shown_and_learns_as_it_does_alone(debug, tmp_path):
    script = written(tmp_path, (EXAMPLES / "deep_q.py").read_text(encoding="utf-8").replace("8000", "1200"))
    alone = subprocess.run([sys.executable, script], capture_output=True, text=True).stdout
    run = debug(script)
    assert run.advance() is None
    assert printed(run) == alone.splitlines()
    run.go_to(1000)
    assert "other values" in str(run.frame().explanation)
    assert run.report.verdict == "not judged"


@pytest.mark.parametrize(
    ("writes", "lines"),
    [
        (["\r 10%", "\r100%", "\n", "done"], ["100%", "done"]),
        (["\r---o-T", "\rab"], ["ab-o-T"]),
        (["\x1b[41mS\x1b[0mF\r\n"], ["SF"]),
        (["x" * 2 * LONGEST_LINE, "y"], ["x" * LONGEST_LINE] * 2 + ["y"]),
        (["a\n" * 9000, "b"], ["a"] * (MOST_LINES - 1) + ["b"]),
    ],
)
def test_output_is_kept_as_a_terminal_would_leave_it(writes, lines):
    transcript = Transcript()
    for text in writes:
        transcript.write(text, 0)
    assert [line.text for line in transcript.lines()] == lines
