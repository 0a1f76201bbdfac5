import math

import pytest

from qtui.tui.terminal.link import Link


def measured(round_trip):
    link = Link()
    link.asked(0, now=0)
    link.answered(round_trip)
    return link


@pytest.mark.parametrize("round_trip", [0.001, 0.3])
def test_a_slow_link_is_given_an_eighth_of_a_second_however_far_away(round_trip):
    link = measured(round_trip)
    link.asked(20_000, now=1)
    assert link.room == 0
    link.answered(1 + round_trip + 20_000 / 32_000)
    assert link.room == pytest.approx(4_000)


def test_a_link_that_recovers_is_given_more_again():
    link = measured(0.001)
    link.asked(20_000, now=1)
    link.answered(9)
    rooms = []
    for now in (10, 11, 12):
        rooms.append(link.room)
        link.asked(link.room, now)
        link.answered(now + 0.002)
    assert rooms == [2_000, 8_000, 32_000]


def test_a_few_small_frames_need_not_wait_for_each_other():
    link, free = measured(0.2), []
    for _ in range(5):
        free.append(link.room > 0)
        link.asked(100, now=1)
    assert free == [True] * 4 + [False]


def test_a_terminal_that_never_answers_is_not_held_back_unless_it_answers_late():
    link = Link()
    link.asked(20_000, now=0)
    assert (link.room, link.overdue_at) == (0, 1)
    assert not link.give_up(now=1)
    assert link.room == math.inf
    link.answered(3)
    assert 0 < link.room < math.inf


def test_a_stalled_terminal_is_asked_ever_more_rarely_and_sent_nothing():
    link, asked_at = measured(0.001), []
    link.asked(20_000, now=1)
    for _ in range(4):
        asked_at.append(link.overdue_at)
        assert link.give_up(link.overdue_at)
        assert link.room == 0
    assert asked_at == [2, 4, 8, 16]
    link.answered(20)
    assert link.room > 0


def test_only_a_few_small_frames_on_a_link_that_is_up_to_date_go_without_a_question():
    link = Link()
    assert not link.spares_question(20_000)
    assert [link.spares_question(1000) for _ in range(4)] == [True, True, True, False]
    link.asked(1000, 0)
    assert not link.spares_question(1000)
    link.answered(0.001)
    assert link.spares_question(1000)
