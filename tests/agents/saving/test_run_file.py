import runpy
from pathlib import Path

import numpy as np
import pytest

from qtui.agents import start, train
from qtui.agents.algorithms import RULES
from qtui.agents.run.duel import Duel
from qtui.agents.saving import archive, fingerprint, histories
from qtui.agents.saving.run_file import VERSION, open_run, save_run
from qtui.agents.timeline.breakpoints import Breakpoint
from qtui.envs.catalog import BUILT_IN, open_world
from qtui.envs.errors import InputError


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.qtui"


def reopened(run, path, **options):
    save_run(run, path)
    return open_run(path, **options)


def seen(run):
    frame = run.frame()
    arrays = frame.q, frame.visits, frame.curve.returns, frame.curve.steps, *frame.tables.values()
    model = frame.world.model.reward, frame.world.model.next_state
    cursor = np.hstack([frame.cursor[:-1], frame.cursor.pending]).astype(float)
    told = frame.settings, frame.recent.tolist(), str(frame.explanation)
    return [array.tobytes() for array in (*arrays, *model, cursor)], told


def eventful(algorithm):
    run = start("four-by-three", algorithm=algorithm, planning_steps=2, max_steps=25)
    run.advance(steps=40)
    run.move(2)
    run.advance(steps=19)
    run.change(alpha=0.7, exploration="boltzmann")
    run.advance(steps=20)
    run.redraw(open_world("four-by-three", {"slip": 0, "goal_reward": 3}))
    run.advance(steps=20)
    run.move(1)
    run.advance(steps=19)
    return run


@pytest.mark.parametrize("saved_at", [0, 41, 60, 80, 120])
@pytest.mark.parametrize("algorithm", RULES)
def test_it_goes_on_and_back_as_an_unbroken_run_does(path, algorithm, saved_at):
    run, unbroken = eventful(algorithm), eventful(algorithm)
    run.go_to(saved_at)
    run = reopened(run, path)
    assert (run.step, run.earliest, run.history.furthest) == (saved_at, 0, 120)
    for step in (saved_at, 180, 101, 79, 41, 0):
        run.go_to(step)
        unbroken.go_to(step)
        assert seen(run) == seen(unbroken)


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name not in ("mountaincar", "cartpole")])
def test_each_world_comes_back_whole(path, name):
    run = train(name, steps=30)
    world, back = run.world, reopened(run, path).world
    for part in ("name", "title", "actions", "own_actions", "state_names", "time_limit", "map_text", "acts"):
        np.testing.assert_equal(getattr(back, part), getattr(world, part))
    for part, array in vars(back.model).items():
        np.testing.assert_equal(array, getattr(world.model, part))
    for part, value in vars(back.layout).items() if world.layout else ():
        np.testing.assert_equal(value, getattr(world.layout, part))


def test_it_opens_without_its_map_file(path, tmp_path):
    (lake := tmp_path / "lake.txt").write_text("SF\nHG\n")
    save_run(train(lake, steps=5), path)
    lake.unlink()
    assert open_run(path).world.layout.cells == ("SF", "HG")


def test_breakpoints_the_preset_and_a_loaded_table_are_kept(path):
    run = start(preset="treasure")
    run = type(run).start(run.world, run.settings, np.full((6, 2), 0.5))
    run.preset, run.breakpoints = "treasure", (Breakpoint("terminated", False, 3), Breakpoint("step == 9"))
    run.advance(steps=5)
    run = reopened(run, path)
    assert (run.preset, run.breakpoints[0]) == ("treasure", ("terminated", False, 3))
    assert run.advance(steps=50).step == 9
    run.reset()
    assert (run.q == 0.5).all()


def test_side_by_side(path):
    duel = Duel.split(train("cliffwalking", steps=30))
    duel.break_on("step == 90")
    duel.advance(steps=30)
    back = reopened(duel, path)
    assert back.advance(steps=100) == duel.advance(steps=100) == (90, ("step == 90",))
    assert (seen(back.first), seen(back.second)) == (seen(duel.first), seen(duel.second))
    assert back.first.world is back.second.world


def test_checkpoints_are_thinned_evenly(path, monkeypatch):
    monkeypatch.setattr("qtui.agents.saving.histories.MOST_CHECKPOINTS", 64)
    run = start("cliffwalking")
    for _ in range(300):
        run.advance(steps=1)
        run.checkpoint()
    steps = [snapshot.cursor.step for snapshot in reopened(run, path).history.checkpoints]
    assert (len(steps), steps[0], steps[-1], max(np.diff(steps))) == (64, 0, 300, 5)


def test_after_a_change_to_the_random_stream_history_starts_at_the_saved_table(path, monkeypatch):
    run = eventful("sarsa")
    run.go_to(80)
    save_run(run, path)
    monkeypatch.setattr(histories, "fingerprint", lambda used: "another")
    back = open_run(path)
    assert (back.step, back.earliest, back.history.furthest) == (80, 80, 80)
    assert seen(back) == seen(run)
    assert "History starts at the saved table" in back.world.notes[0]
    back.advance(steps=5)
    back.go_to(0)
    assert back.step == 80


@pytest.mark.parametrize("constant", ["INCREMENT", "SECOND_MIX"])
def test_the_fingerprint_follows_the_random_stream(monkeypatch, constant):
    used = [start().settings]
    before = fingerprint.fingerprint(used)

    def afresh():
        """From a new copy of the module, which has cached nothing."""
        return runpy.run_path(fingerprint.__file__)["fingerprint"](used)

    monkeypatch.setattr("qtui.agents.loop.compiler.ready", lambda kind: None)
    assert afresh() == before
    monkeypatch.setattr(f"qtui.agents.loop.draws.{constant}", np.uint64(0x1234567890ABCDEF))
    assert afresh() != before


def test_too_much_history_is_dropped_and_the_table_saved(path, monkeypatch):
    run = eventful("q-learning")
    monkeypatch.setattr(archive, "LARGEST_CONTENTS", 40_000)
    back = reopened(run, path)
    assert (back.earliest, seen(back)) == (120, seen(run))
    monkeypatch.setattr(archive, "LARGEST_CONTENTS", 1000)
    with pytest.raises(InputError, match="too large to save"):
        save_run(run, path)


def test_a_live_world_goes_on_at_a_new_episode_once_it_is_named(path):
    run = train("taxi", options={"fickle_passenger": True}, episodes=2, alpha=0.3)
    while not run.cursor.episode_step:
        run.advance(steps=1)
    save_run(run, path)
    for named in (None, open_world("taxi"), open_world("corridor")):
        with pytest.raises(InputError, match="name the world yourself: taxi --set fickle_passenger=true"):
            open_run(path, named=named)
    back = open_run(path, named=open_world("taxi", {"fickle_passenger": True}))
    assert (back.step, back.episodes, back.settings) == (run.step, run.episodes, run.settings)
    assert back.cursor.episode_step == 0
    np.testing.assert_array_equal(back.q, run.q)
    np.testing.assert_array_equal(back.frame().curve.returns, run.frame().curve.returns)
    back.advance(steps=30)
    ahead = back.q
    back.go_to(0)
    assert back.step == run.step
    back.advance(steps=30)
    np.testing.assert_array_equal(back.q, ahead)
    assert reopened(back, path, named=back.world).step == run.step + 30


def test_naming_another_world_is_refused(path):
    save_run(train("corridor", steps=3), path)
    assert open_run(path, named=open_world("corridor")).step == 3
    with pytest.raises(InputError, match="holds its own world, corridor"):
        open_run(path, named=open_world("maze"))


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_file_of_each_version_opens(version):
    """It holds five moves right along the corridor at α 0.5, then Dyna-Q and an edit, and a step left."""
    run = open_run(Path(__file__).with_name(f"version-{version}.qtui"))
    assert (run.step, run.episodes, run.settings.algorithm) == (6, 1, "dyna-q")
    assert run.q.tolist() == [[0, 0], [0, 0], [0, 0], [0, 0], [0, 0.5], [0, 0]]
    assert (run.world.model.reward.max(), run.breakpoints) == (2, (Breakpoint("reward > 0"),))
    run.go_to(4)
    assert (run.step, run.q.max()) == ((6, 0.5) if run.world.notes else (4, 0))
