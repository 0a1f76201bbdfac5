"""What the course's pages without a name say, over many seeds. `test_presets` has those with one."""

import numpy as np
import pytest

from qtui.agents.exact.policies import assess
from qtui.agents.presets import COURSE, COURSE_PAGES, page_after
from qtui.agents.setups import as_its_page_opens, set_up_page

TO_THE_RIGHT = 0.9 ** np.arange(4, -1, -1)  # Q* in the corridor


def opened(name, seeds=30):
    for seed in range(seeds):
        run = set_up_page(COURSE_PAGES[name], seed).start()
        yield as_its_page_opens(run)


def test_the_pages_lead_from_the_corridor_through_every_lesson():
    place, seen = COURSE_PAGES["treasure"], []
    assert page_after(place, -1) is None
    while place:
        seen.append(place.page)
        place = page_after(place, 1)
    assert seen == [page for lesson in COURSE for page in lesson.pages]


def test_a_preset_opens_at_the_start_and_begins_each_lesson():
    assert all(lesson.pages[0].name for lesson in COURSE)
    assert not any(page.step or page.episode for lesson in COURSE for page in lesson.pages if page.name)


def test_the_corridor():
    for run in opened("corridor/2"):
        assert (run.q[4, 1], np.count_nonzero(run.q)) == (0.1, 1)
    for run in opened("corridor/3"):
        assert 0 < run.q[0, 1] < 0.01
        assert (run.q[:5, 1] > run.q[:5, 0]).all()
    for run in opened("corridor/5"):
        visits = run.frame().visits
        assert run.q[0, 1] < 0.6561 / 2
        assert visits[:, 0].sum() < visits[:, 1].sum() / 2
    for run in opened("corridor/6"):
        assert run.q[:5, 1] == pytest.approx(TO_THE_RIGHT)


def test_the_slippery_lake_with_small_steps():
    for run in opened("lake/8", 10):
        assert assess(run.world, run.q, 100).success_rate >= 0.7
        assert run.q[[4, 8, 9, 13]].argmax(axis=1).tolist() == [0, 3, 1, 2]  # each with its back to a hole


def test_sarsa_earns_more_on_the_longer_route():
    for duel in opened("cliff/4", 10):
        bold, wary = duel.sides
        assert assess(bold.world, bold.q, 500).mean_steps == 13 < assess(wary.world, wary.q, 500).mean_steps
        assert wary.frame().recent["episode_return"].mean() > bold.frame().recent["episode_return"].mean()


def test_one_walk_teaches_one_value_or_eight_moves():
    for duel in opened("returns/4", 10):
        one, eight = duel.sides
        assert np.array_equal(one.frame().visits, eight.frame().visits)
        assert np.count_nonzero(one.q) == 1 < np.count_nonzero(eight.q)
        assert len(eight.frame().explanation.marks) == 8


def test_the_sweeps():
    (run,) = opened("sweeps/2", 1)
    assert run.v.min() == -3
    away = np.array([min(row + column, 6 - row - column) for row in range(4) for column in range(4)])
    for state, action in np.argwhere((run.frame().arrows > 0) & run.world.acts[:, None]):
        assert away[run.world.model.next_state[state, action, 0]] == away[state] - 1
    (run,) = opened("sweeps/4", 1)
    assert sorted(run.v[run.v > 0]) == pytest.approx([0.72, 1])
    run.advance(steps=1)
    assert run.v[1] == pytest.approx(0.8 * 0.9 * 0.72)


def test_replays_spread_the_value():
    without = [(run.step, np.count_nonzero(run.q)) for run in opened("planning/2")]
    assert np.median([steps for steps, _ in without]) > 200
    assert np.mean([values in (2, 3) for _, values in without]) >= 0.9
    shares = []
    for seed in range(30):
        run = set_up_page(COURSE_PAGES["planning/3"], seed).start()
        run.warm_up()
        shares.append((as_its_page_opens(run).v > 0).sum() / run.world.acts.sum())
    assert min(shares) > 0.5
