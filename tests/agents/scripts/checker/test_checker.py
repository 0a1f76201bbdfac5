import pytest

from qtui.agents.scripts.checker.checker import Checker
from qtui.agents.scripts.checker.findings import Intent

from support.script_gallery import LAKE, UPDATE, Script, loop
from support.script_runs import Followed, checked, kinds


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


@pytest.mark.parametrize(("future", "due"), [("max", []), ("argmax", ["argmax-as-value"])])
def test_it_can_be_asked_after_every_step(tmp_path, future, due):
    script = Script(loop(UPDATE.replace("max", future), episodes=1).replace("300", "120"), "").source()
    checker, said = Checker(), []
    for batch in Followed(tmp_path, script, every=1).batches:
        checker.feed(batch)
        said.append(kinds(checker.report()))
    assert said[-1] == due
    assert all(each in ([], due) for each in said)


def test_never_seeing_a_reward_is_held_against_a_script_only_at_its_end(tmp_path):
    script = Script(loop(choose="Q[s].argmax()", world=LAKE), "").source()
    checker = Checker()
    for batch in Followed(tmp_path, script).batches:
        checker.feed(batch)
    assert (kinds(checker.report()), kinds(checker.report(final=True))) == ([], ["first-argmax"])


@pytest.mark.parametrize(("future", "due"), [("frozen[s2].max()", []), ("max(0, *Q[s2])", ["max-from-zero"])])
def test_a_frozen_table_is_given_time_to_be_refreshed(tmp_path, future, due):
    body = loop(UPDATE.replace("Q[s2].max()", future), begin="if episode % 5 == 0: frozen = Q.copy()")
    checker, said = Checker(), set()
    for batch in Followed(tmp_path, Script(body, "").source(), every=400).batches:
        checker.feed(batch)
        said.update(kinds(checker.report()))
    assert sorted(said) == due


def test_a_last_reward_replaced_with_zero_is_listed_as_a_cause(tmp_path):
    (finding,) = report_of(tmp_path, loop("r = 0 if term else r\n" + UPDATE)).findings
    assert (finding.kind, "replaces that reward with 0" in finding.message) == ("skips-last-update", True)


def test_a_few_steps_of_an_unknown_method_are_not_held_to_the_stated_gamma(tmp_path):
    body = """
        rng = np.random.default_rng(9); env = gym.make("FrozenLake-v1"); env.reset(seed=9)
        B = np.zeros((16, 4)); Q = np.zeros((16, 4))
        for ep in range(600):
            s, _ = env.reset(); over = False
            while not over:
                best = np.flatnonzero(Q[s] == Q[s].max())
                a = rng.integers(4) if rng.random() < 0.5 else rng.choice(best)
                s2, r, term, trunc, _ = env.step(a); over = term or trunc
                X, Y = (Q, B) if rng.random() < .5 else (B, Q)
                X[s, a] += 0.3 * (r + 0.95 * Y[s2, X[s2].argmax()] - X[s, a]); s = s2
    """
    assert report_of(tmp_path, body, alpha=0.3, gamma=0.95).verdict == "not judged"


def test_watch_says_what_to_do_with_a_plain_class(tmp_path):
    report = report_of(tmp_path, "from qtui.agents.scripts import Watch\nclass Maze: pass\nWatch(Maze())")
    assert "Maze is not one" in report.not_judged[0]
    assert "observe" in report.not_judged[0]
