"""A question put to the room, through real terminals and at every kind of size."""

import pytest

from qtui.agents.quiz.asking import next_problem
from qtui.agents.quiz.question import RIGHT
from qtui.agents.setups import set_up
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.serving.presenting.poll import PollSlide, counts_of, draw_poll

from support.ssh import Server

# The first move costs 1 on an empty table, so α = 0.37 makes Q = 0 + 0.37 × (−1 + γ × 0 − 0).
ANSWER = "0.37"


def test_the_room_answers_once_each_and_sees_nothing_until_the_reveal(tmp_path):
    with Server(tmp_path, "cliffwalking", "--alpha", ANSWER, "--present") as lecture:
        presenter = lecture.console
        right, wrong, silent, copier = (lecture.join(size=(80, 24)) for _ in range(4))
        silent.press("5")
        silent.until("not following")
        copier.press("o")
        copier.until("your copy ")
        presenter.press("Q")
        right.until("Your answer:")
        late = lecture.join(size=(80, 24))  # to a picture that is already drawn
        viewers = right, wrong, silent, copier, late
        for viewer in viewers:
            viewer.until(r"(?s)What is the new Q.*Your answer:")

        right.press("-0,37", "enter", "5", "enter")
        late.press("-37/100", "enter")
        wrong.press("hi!", "enter")
        wrong.until("Type one number")
        wrong.press("-1", "enter")
        silent.press("escape", "n", "o", "v", "tab")
        copier.press("n", "space")
        presenter.until(r"(?s)2 █+ +right.*1 █+ +that is the target.*3 answers from 5 here")
        for terminal in (presenter, wrong, silent, copier):
            terminal.until_quiet()
            assert f"-{ANSWER}" not in terminal.text
            assert terminal is presenter or "right" not in terminal.text

        presenter.press("enter")
        right.until(r"You answered -0,37\. ✓ Right")
        wrong.until(r"You answered -1\. ✗ That is the target")
        silent.until(rf"(?s)\? -{ANSWER}.*2 █+ +right.*You sent no answer")
        presenter.press("enter")
        silent.until(r"(?s)step 1  following.*take a copy")
        copier.until(r"(?s)step 0  your copy.*─ Control.*rejoin")

        presenter.press("Q")
        right.until("Your answer:")
        presenter.until("0 answers from 5 here")
        assert lecture.log == ""


def problem_in(world, algorithm):
    run = set_up(world).start()
    run.change(algorithm=algorithm)
    run.go_to(20)
    return next_problem(run)


def test_counts_put_the_right_answer_first_and_then_the_commonest_mistake():
    answer = problem_in("cliffwalking", "q-learning").solution.answers[-1]
    (rare, rarely), (common, commonly) = answer.mistakes[:2]
    counts = counts_of(answer, [rare, common, common, answer.values[0]])
    assert counts == ((RIGHT, 1), (commonly, 2), (rarely, 1))


@pytest.mark.parametrize("algorithm", ["double-q", "expected-sarsa", "value-iteration"])
def test_the_question_and_its_answer_fit_the_smallest_screen(algorithm):
    _, question, solution = problem_in("frozenlake", algorithm)
    answer = solution.answers[-1]
    counts = counts_of(answer, [answer.values[0], 123, *(value for value, _ in answer.mistakes)])
    asking, revealed = Canvas(80, 24), Canvas(80, 24)
    draw_poll(asking, PollSlide(1, question, None, counts), "")
    draw_poll(revealed, PollSlide(1, question, solution, counts), "")
    assert question.given[-1].label in str(asking)
    assert "█ " in str(asking)
    assert "What is the new" in str(asking)
    assert f"? {answer}" in str(revealed)
    assert " right" in str(revealed)
