"""Worlds without a transition table, which are stepped and recorded."""

from dataclasses import replace
from unittest.mock import patch

import pytest

from qtui.agents.run import env_replay, history
from qtui.agents.run.run import Run
from qtui.agents.settings import Settings
from qtui.envs.errors import InputError

from support.runs import all_shown, each_step, interpreted, new_run
from support.tiny_worlds import GOAL, tiny_world


class Counter:
    """Pays its own count of steps, so a replay that steps it again is found out."""

    def __init__(self, failing_step=None, failing_reset=None):
        self.steps = self.resets = 0
        self.failing = failing_step, failing_reset

    def reset(self, seed=None):
        self.resets += 1
        if self.resets == self.failing[1]:
            raise InputError("reset() broke")
        return 0

    def step(self, action):
        if self.steps + 1 == self.failing[0]:
            raise InputError("step() broke")
        self.steps += 1
        return self.steps % 2, float(self.steps), self.steps % 10 == 0, self.steps % 5 == 0

    def render(self):
        return f"after {self.steps}"


def counting(env, **more):
    world = replace(tiny_world(*[[(GOAL, 0)] * 2] * 2), model=None, live=lambda: env)
    return Run.start(world, Settings(), **more)


def test_the_compiled_loop_takes_the_same_steps_and_replays_them():
    with interpreted():
        plain = new_run("cartpole")
        plain.go_to(700)
    run = new_run("cartpole")
    run.warm_up()
    for step in 2000, 700:
        run.go_to(step)
    assert (all_shown(run), run.frame().observations[0]) == (all_shown(plain), plain.frame().observations[0])


def test_ctrl_c_in_the_environment_gets_through_the_compiled_loop():
    run = counting(env := Counter())
    run.warm_up()
    run.go_to(5)
    with patch.object(env, "step", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        run.advance(steps=100)
    run.go_to(20)
    assert (run.update.experience.reward, env.steps) == (20, 20)


def test_rewinding_replays_without_stepping_the_environment():
    run = counting(env := Counter())
    seen = {frame.step: all_shown(run) for _, frame in each_step(run, 40)}
    for step in (39, 5, 21, 40):
        run.go_to(step)
        assert all_shown(run) == seen[step]
        assert run.frame().rendering == ("after 40" if step == 40 else "")
    assert (env.steps, run.frame().recent["terminated"].tolist()) == (40, [True, False] * 4)


def test_a_breakpoint_stops_the_environment_too():
    run = counting(env := Counter())
    run.break_on("reward == 333")
    assert (run.advance().step, env.steps) == (333, 333)


def test_changing_the_past_begins_a_new_episode_and_undo_goes_on_unbroken():
    run, unbroken = new_run("cartpole"), new_run("cartpole")
    mid_episode = [frame.step for _, frame in each_step(run, 100) if not frame.between_episodes][3]
    run.go_to(mid_episode)
    before = run.q, run.episodes
    run.change(alpha=0.9)
    assert (run.cursor.episode_step, run.episodes, run.q.tolist()) == (0, before[1], before[0].tolist())
    run.go_to(150)
    changed = all_shown(run)
    run.go_to(0)
    run.go_to(150)
    assert all_shown(run) == changed
    run.undo()
    run.go_to(200)
    unbroken.go_to(200)
    assert all_shown(run) == all_shown(unbroken)


@pytest.mark.parametrize("budget", [0, history.BUDGET])
@pytest.mark.parametrize("spacing", [1e-9, 1e9], ids=["many checkpoints", "hardly any"])
def test_the_window_moves_on_and_all_of_it_is_true(budget, spacing, monkeypatch):
    monkeypatch.setattr(env_replay, "WINDOW", 200)
    monkeypatch.setattr(env_replay, "KEPT", 256)
    monkeypatch.setattr(history, "WIDEST_LIVE_GAP", 40)
    monkeypatch.setattr(history, "FIRST_SPACING", spacing)
    run, seen = counting(Counter(), budget=budget), {}
    for _ in range(100):
        run.advance(steps=10)
        seen[present := run.step] = all_shown(run)
        if present % 70 == 0:
            run.go_to(0)
            assert run.step == run.earliest <= (max(present - 200, 0) if budget else present)
            run.go_to(present)
            assert all_shown(run) == seen[present]
    assert run.earliest >= 1000 - 256


@pytest.mark.parametrize(("fault", "last_good"), [({"failing_step": 38}, 37), ({"failing_reset": 9}, 39)])
def test_an_environment_that_raises_leaves_the_run_on_its_last_good_step(fault, last_good):
    run, sound = counting(env := Counter(**fault)), counting(Counter())
    with pytest.raises(InputError, match="broke"):
        run.advance(steps=100)
    sound.go_to(last_good)
    assert all_shown(run) == all_shown(sound)
    env.failing = None, None
    run.go_to(100)
    sound.go_to(100)
    assert all_shown(run) == all_shown(sound)
