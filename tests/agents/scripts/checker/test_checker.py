from contextlib import closing

import pytest

from qtui.agents.scripts.checker.checker import Checker
from qtui.agents.scripts.checker.findings import Intent
from qtui.agents.scripts.following.follower import Follower
from qtui.agents.scripts.following.steps import Steps

from support.script_gallery import LAKE, UPDATE, Script, loop
from support.script_runs import checked, kinds, written


def report_of(folder, body, **intent):
    return checked(folder, Script(body, "").source(), intent=Intent(**intent)).report


def test_the_arithmetic_of_bootstrapping_past_the_end(tmp_path):
    report = report_of(
        tmp_path,
        """
        env, Q = make("FrozenLake-v1", is_slippery=False), np.ones((16, 4))
        s, _ = env.reset()
        for a in (1, 1, 2, 1, 2, 2):
            s2, r, *_ = env.step(a)
            Q[s, a] += 0.5 * (r + 0.9 * Q[s2].max() - Q[s, a])
            s = s2
        """,
        alpha=0.5,
        gamma=0.9,
    )
    (finding,) = report.findings
    assert (finding.kind, finding.step, finding.expected[:2]) == ("bootstraps-terminal", 6, (14, 2))
    assert (finding.expected.new, finding.actual.new) == pytest.approx((1.0, 1.45))
    assert str(finding.actual).endswith("= 1 + 0.5 × (1 + 0.9 × 1 - 1) = 1.45")


@pytest.mark.parametrize(
    ("kind", "future", "actual"),
    [("max-from-zero", "max(0, *Q[s2])", 0.5), ("argmax-as-value", "Q[s2].argmax()", 0.95)],
)
def test_the_arithmetic_of_a_wrong_maximum(tmp_path, kind, future, actual):
    body = f"""
        env, Q = make("CliffWalking-v1"), np.random.uniform(-5, 2, (48, 4))
        Q[36, 0], Q[24] = 2, [-4, -2, -6, -8]
        s, _ = env.reset()
        for a in [0] + random.choices(range(4), k=200):
            s2, r, *_ = env.step(a)
            Q[s, a] += 0.5 * (r + 0.9 * {future} - Q[s, a])
            s = s2
    """
    (finding,) = report_of(tmp_path, body).findings
    assert (finding.kind, finding.step) == (kind, 1)
    assert (finding.expected.new, finding.actual.new) == pytest.approx((-0.4, actual))


def test_the_arithmetic_of_a_time_limit_taken_for_the_end(tmp_path):
    body = """
        env, Q = make("FrozenLake-v1", is_slippery=False, max_episode_steps=5), np.random.rand(16, 4)
        Q[9, 1], Q[13] = 0, [0, 1, 0, 0]
        s, _ = env.reset()
        for a in (0, 1, 1, 2, 1):
            s2, r, terminated, truncated, _ = env.step(a)
            Q[s, a] += 0.5 * (r + 0.9 * Q[s2].max() * (not truncated) - Q[s, a])
            s = s2
        s, _ = env.reset()
        env.step(0)
    """
    (finding,) = report_of(tmp_path, body).findings
    assert (finding.kind, finding.step) == ("truncation-as-terminal", 5)
    assert (finding.expected.new, finding.actual.new) == pytest.approx((0.45, 0))


@pytest.mark.parametrize(
    ("intent", "due"),
    [
        ({"algorithm": "q-learning", "alpha": 0.5, "gamma": 0.9, "epsilon": 0.2}, []),
        ({"epsilon": 0.8}, []),  # as the chance of being greedy
        ({"algorithm": "sarsa"}, ["wrong-bootstrap"]),
        ({"algorithm": "expected-sarsa"}, ["wrong-bootstrap"]),
        ({"alpha": 0.1}, ["wrong-formula"]),
        ({"gamma": 0.99}, ["wrong-formula"]),
    ],
)
def test_the_stated_intent(tmp_path, intent, due):
    assert kinds(report_of(tmp_path, loop(), **intent)) == due


def test_constant_randomness_is_a_mistake_only_against_a_stated_epsilon(tmp_path):
    body = loop(choose="pick(Q[s], 0.9)", episodes=10)
    assert report_of(tmp_path, body).verdict == "clean"
    assert kinds(report_of(tmp_path, body, epsilon=0.1)) == ["mostly-random"]


def test_no_future_is_right_if_gamma_is_meant_to_be_zero(tmp_path):
    body = loop("Q[s, a] += 0.5 * (r - Q[s, a])", episodes=5)
    assert report_of(tmp_path, body, gamma=0).verdict == "clean"
    (finding,) = report_of(tmp_path, body).findings
    assert (finding.kind, "γ is 0" in finding.message) == ("max-from-zero", True)


def test_a_table_that_never_changes_has_a_finding_but_no_rule(tmp_path):
    report = report_of(tmp_path, loop("if term: break\n" + UPDATE, world=LAKE, episodes=500))
    assert (kinds(report), report.learning.rule) == (["skips-last-update"], None)


def test_the_root_cause_comes_first(tmp_path):
    body = loop("if term: break\n" + UPDATE.replace("- Q[s, a]", ""), choose="pick(Q[s], 0.3)")
    assert kinds(report_of(tmp_path, body))[0] == "wrong-formula"


def interim_findings(folder, body):
    """The kinds named after each batch of steps, and then at the end."""
    with closing(Follower(written(folder, Script(body, "").source()))) as follower:
        checker, said = Checker(follower), []
        while not follower.ending:
            for news in follower.listen(60):
                for start in range(0, len(news), 400) if isinstance(news, Steps) else ():
                    checker.feed(news[start : start + 400])
                    said.append(kinds(checker.report()))
                if not isinstance(news, Steps):
                    checker.feed(news)
        return said, kinds(checker.report())


def test_never_seeing_a_reward_is_held_against_a_script_only_at_its_end(tmp_path):
    said, last = interim_findings(tmp_path, loop(choose="Q[s].argmax()", world=LAKE))
    assert (any(said), last) == (False, ["first-argmax"])


@pytest.mark.parametrize(("future", "due"), [("frozen[s2].max()", []), ("max(0, *Q[s2])", ["max-from-zero"])])
def test_a_frozen_table_is_given_time_to_be_refreshed(tmp_path, future, due):
    body = loop(UPDATE.replace("Q[s2].max()", future), begin="if episode % 5 == 0: frozen = Q.copy()")
    said, _ = interim_findings(tmp_path, body)
    assert sorted({kind for kinds in said for kind in kinds}) == due


def test_a_reshaped_reward_is_a_fact_and_the_update_is_still_judged(tmp_path):
    report = report_of(tmp_path, loop("r = 0 if term else r\n" + UPDATE))
    assert (report.verdict, report.learning[:3]) == ("clean", ("q-learning", 0.5, 0.9))
    assert "another reward than the environment's, first 0 for -1" in report.notes[-1]


def test_watch_says_what_to_do_with_a_plain_class(tmp_path):
    report = report_of(tmp_path, "from qtui.agents.scripts import Watch\nclass Maze: pass\nWatch(Maze())")
    assert "Maze is not one" in report.not_judged[0]
    assert "observe" in report.not_judged[0]
