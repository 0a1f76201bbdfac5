"""Planners in the app, driven by keys."""

import re
from pathlib import Path

import numpy as np
import pytest

from support.driving import driving

ROBOT = Path(__file__).parents[2] / "agents" / "planning" / "robot.toml"


async def test_stepping_through_a_backup():
    async with driving(preset="cs188-values", size=(80, 24)) as app:
        await app.press("e", "e", "n", "n", "s", "s", "s", "s")
        assert re.search(r"▶ →  0.8×\(0 \+ 0.9×1\) .*0.9×0.72\) += 0.7848", app.text)
        assert "(1.00)" in app.text
        assert "V(s) =" not in app.text
        await app.press("s", "s")
        assert "= [0.7848]" in app.text
        assert "sweep 3" in app.text
        assert len(re.findall(r" [←↓→↑]  0.8×", app.text)) == 4
        await app.press("y")
        assert (app.frame.step, app.frame.sweeps.backup.state) == (15, 3)
        await app.press("E", "E")
        assert app.frame.step == 0


async def test_policy_iteration_stage_by_stage():
    async with driving(preset="cs188-policies") as app:
        await app.press("X")
        await app.until("No seed changes a sweep")
        await app.press("i")
        await app.until("V has settled for this policy")
        await app.press("i")
        await app.until("Improvement 1 flipped 9 arrows")
        await app.until(r"\* 9 flipped")
        await app.press("3")
        assert "improvement: 9 arrows flipped" in app.text
        await app.press("c")
        await app.until(r"Converged in \d+ sweeps: improvement 3 flipped no arrow")
        assert not app.scene.moving


async def test_sweeps_that_do_not_converge_stop_and_say_so():
    async with driving(ROBOT, algorithm="value-iteration", gamma=1) as app:
        await app.press("c")
        await app.until("The sweeps do not converge")
        assert not app.scene.moving


async def test_a_values_history_and_the_error():
    async with driving(preset="figure-4.1") as app:
        await app.press("g")
        await app.type("sweep 2")
        await app.press("5")
        await app.until(r"V\(14\) = -1.75 · 2 backups · Vπ -14")
        await app.until(r"28 +-1.75  in sweep 2")
        await app.press("6")
        await app.until("RMS of V − Vπ: 16.597")  # √((4·12.25² + 2·16² + 6·18² + 2·20²) / 14)


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
@pytest.mark.parametrize(
    ("world", "algorithm"),
    [("taxi", "policy-evaluation"), (ROBOT, "policy-iteration"), ("frozenlake", "value-iteration")],
)
async def test_every_view_and_tab_alone_and_side_by_side(world, algorithm, size):
    async with driving(world, algorithm=algorithm, size=size) as app:
        for _ in range(2):
            await app.press("s", "s", "n", "e", "e", *"vvvvv234561", "m", "x")
            assert app.frame.sweeps
        assert app.frame.cursor.episodes >= 4


async def test_the_dialog_keeps_a_table_policy_and_sets_a_learner_beside_a_planner():
    async with driving("corridor", algorithm="policy-evaluation", policy=np.tile([0, 1], (6, 1))) as app:
        policy = app.frame.settings.policy
        await app.press("x", "p")
        await app.until("< table >")
        await app.press("up", "up", "right", "right", "down", "q", "enter")
        await app.until("Policy evaluation v Q-l")
        await app.press("e", "e", "s", "s", "n", "2", "f")
        assert app.frame.settings.policy == policy
        assert app.frame.sweeps
        assert app.frame.rival.update
