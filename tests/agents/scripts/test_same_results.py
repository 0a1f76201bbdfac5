"""The probe never changes what a script computes: random programs print the same with it as without."""

import random
import subprocess
import sys
import textwrap

import pytest

from support.script_runs import Followed, written

HEAD = """
from collections import defaultdict
import numpy as np

def seen(value):
    print("evaluated", value)
    return value

def fresh():
    made.append(len(made))
    return [float(len(made))] * 3

class Loud(dict):
    def __getitem__(self, key):
        print("get", key)
        return dict.get(self, key, 0.5)
    def __setitem__(self, key, value):
        print("set", key, value)
        dict.__setitem__(self, key, value)

class Agent:
    def __init__(self):
        self._q = np.arange(12.0).reshape(4, 3)
    @property
    def q(self):
        print("property")
        return self._q
    @q.setter
    def q(self, table):
        print("setter")
        self._q = table
    def step(self, action, times=1):
        print("step", action, times)
        return action, -1.5, False

made, agent, reward, gamma = [], Agent(), 1.25, 0.9
Q, q_lists = np.arange(12.0).reshape(4, 3) / 7, [[0.1 * i, 1.0, 2.0] for i in range(4)]
q_lazy, q_pairs, q_loud = defaultdict(fresh), defaultdict(float), Loud()
q_nested, q_whole = defaultdict(lambda: defaultdict(float)), np.arange(12).reshape(4, 3)

def show():
    print(Q.tobytes().hex(), q_lists, dict(q_lazy), dict(q_pairs), dict.items(q_loud), made)
    print({key: dict(row) for key, row in q_nested.items()}, q_whole.tolist(), agent._q.tolist())
"""
KEYS = [
    "0",
    "1",
    "2",
    "s",
    "a",
    "seen(s)",
    "seen(a)",
    "-1",
    "np.int64(1)",
    "seen(7)",
    "(k := seen(2))",
    "True",
]
CELLS = [
    *("Q[{k}, {k}]", "Q[{k}][{k}]", "Q[({k},) + ({k},)]", "q_lists[{k}][{k}]", "q_lazy[{k}][{k}]"),
    *("q_pairs[{k}, {k}]", "q_loud[{k}]", "q_nested[{k}][{k}]", "q_whole[{k}, {k}]", "agent.q[{k}, {k}]"),
    "seen(q_pairs)[{k}, {k}]",
]
ROWS = [
    "Q[{k}]",
    "Q[{k}, :]",
    "Q[:, {k}]",
    "Q[{k}, {k}:]",
    "Q[{k}][::2]",
    "q_lists[{k}][:]",
    "q_lazy[{k}]",
    "Q[{k}, [0, 2]]",
]
VALUES = [
    *("{c}", "{c}", "reward", "seen(0.5)", "max({r})", "({v} + gamma * {v})", "({v} - {v})", "-{v}"),
    *(
        "({v} if seen(s) else {v})",
        "max([q_lazy[s][b] for b in range(3)])",
        "sum(Q[i, a] * gamma for i in (0, 1))",
    ),
    *("q_pairs.get(({k}, {k}), {v})", "q_lazy.setdefault({k}, [0.25] * 3)[1]", "(lambda b: Q[s, b])(1)"),
    *(
        "round({v} * 0.3, 2)",
        "max({{b: q_nested[s][b] for b in (0, 1)}}.values())",
        "undefined",
        "agent.step({k})[1]",
    ),
]
STATEMENTS = [
    *("{c} = {v}", "{c} += 0.5 * ({v} + gamma * {v} - {c})", "{c} -= {v}", "{c} *= {v}", "{c} = {c} = {v}"),
    *("{r} = {v}", "{r} += 0.5 * {v}", "q_lists[{k}] += [{v}]", "q_lazy[{k}] = q_lists[{k}]", "Q[:] = {v}"),
    *("del q_lazy[{k}]", "del q_pairs[{k}, {k}]", "del q_lists[{k}][3:]", "q_lazy.clear()", "Q.fill({v})"),
    *(
        "target = {v} + gamma * {v}; {c} += 0.1 * (target - {c})",
        "row = {r}; row[{k}] += 0.5 * (reward + {v})",
    ),
    *("{c}, {c} = {v}, {v}", "Q += 0.1 * {v}", "agent.q += 0.1 * {v}", "agent.q = agent.q + 0.1 * {v}"),
    *(
        "s, r, done = agent.step({k} % 3, times={v})",
        "r = agent.step({k})[1]; s = seen(1)",
        "print({v}, {r})",
    ),
    "for {c} in (1.0, 2.0): pass",
]


def filled(template, rng, depth=0):
    while "{" in (bare := template.replace("{{", "\0").replace("}}", "\1")):
        at = bare.index("{")
        choices = {"k": KEYS, "c": CELLS, "r": ROWS, "v": VALUES if depth < 8 else VALUES[:4]}[bare[at + 1]]
        template, depth = bare[:at] + rng.choice(choices) + bare[at + 3 :], depth + 1
    return bare.replace("\0", "{").replace("\1", "}")


def program(seed):
    rng, parts = random.Random(seed), [HEAD]
    for number in range(250):
        statement = filled(rng.choice(STATEMENTS), rng)
        body = f"s, a = {rng.randrange(3)}, {rng.randrange(3)}\nfor _ in range(2):\n    {statement}"
        if number % 2:
            body = f"def case():\n    global Q\n{textwrap.indent(body, '    ')}\ncase()"
        parts.append(
            f"try:\n{textwrap.indent(body, '    ')}\nexcept Exception as e:\n    print(repr(e))\nshow()"
        )
    return "\n".join(parts)


def alone(path):
    done = subprocess.run(
        [sys.executable, "-W", "ignore", path], capture_output=True, text=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.mark.parametrize("seed", range(2))
def test_random_statements(tmp_path, seed):
    followed = Followed(tmp_path, "import warnings; warnings.simplefilter('ignore')\n" + program(seed))
    assert (followed.ending.how, followed.notes) == ("finished", [])
    assert followed.printed.splitlines() == alone(tmp_path / "train.py")
    assert followed.batches


def test_the_language_around_an_update(tmp_path):
    script = '''
        """The docstring."""
        from __future__ import annotations
        import asyncio, dataclasses, inspect, pickle, typing
        import numba, numpy as np

        @dataclasses.dataclass
        class Agent:
            made: typing.ClassVar[int] = 0
            __q: dict[int, float] = dataclasses.field(default_factory=dict)
            table = {0: 1.0}
            table[0] += 0.5 * table[0]

            def learn(self, s: int, reward: float) -> typing.Iterator[float]:
                "Its own."
                self.__q[s] = self.__q.get(s, 0) + 0.5 * (reward + (yield) * self.__q.get(s + 1, 1))
                yield self.__q[s]

        @numba.njit
        def compiled(Q, s, reward):
            Q[s] += 0.5 * (reward + 0.9 * Q[s + 1] - Q[s])

        async def later(Q, reward):
            Q[len(Q) - 1] += 0.5 * (await asyncio.sleep(0, reward) + 0.9 * Q[0])

        def keywords(**given):
            return sorted(given)

        def passes_locals(Q, s, reward):
            Q[s] += 0.5 * (reward + 0.9 * Q[s + 1])
            return keywords(**locals())

        agent, Q = Agent(), np.ones(3)
        learning = agent.learn(0, 2)
        print(next(learning), learning.send(0.9), pickle.loads(pickle.dumps(agent)), Agent.table)
        compiled.py_func(Q, 0, 2.0), asyncio.run(later(Q, 3))
        print(Q, passes_locals(Q, 0, 1), __doc__, Agent.learn.__doc__, Agent.__annotations__, f"{Q[0]=}")
        print(inspect.getsource(keywords), compiled.py_func.__code__.co_names)
    '''
    assert Followed(tmp_path, script).printed.splitlines() == alone(written(tmp_path, script))
