"""Scripts with an environment of their own, and with rules that go beyond one step.

They need neither NumPy nor Gymnasium unless they import them, which keeps them quick to start.
"""

import textwrap

from support.script_gallery import Script

YARD = """\
import random
from collections import defaultdict
random.seed(SEED)
MOVES = {"N": (-1, 0), "S": (1, 0), "E": (0, 1), "W": (0, -1)}
def moved(s, a):
    return min(2, max(0, s[0] + MOVES[a][0])), min(3, max(0, s[1] + MOVES[a][1]))
class Yard:
    def reset(self):
        self.at = (0, 0)
        return self.at
    def step(self, a):
        self.at = moved(self.at, a)
        return self.at, {(2, 3): 5, (1, 1): -3}.get(self.at, -1), self.at == (2, 3)
    def move(self, a):
        return self.step(a)[1]
    def state(self):
        return self.at
def pick(row, eps=0.3):
    return random.choice("NSEW") if random.random() < eps else max("NSEW", key=row.__getitem__)
env, Q = Yard(), defaultdict(lambda: dict.fromkeys("NSEW", 0.0))
"""


class YardScript(Script):
    def source(self, seed=0):
        return f"SEED = {seed}\n{YARD}{textwrap.dedent(self.body)}"


def episodes(step="pass", begin="", end="", setup=""):
    parts = [
        textwrap.indent(textwrap.dedent(text), " " * depth)
        for text, depth in ((step, 8), (begin, 4), (end, 4))
    ]
    return f"""
{textwrap.dedent(setup)}
for episode in range(40):
    s, done, path = env.reset(), False, []
    a = pick(Q[s])
{parts[1]}
    while not done:
        s2, r, done = env.step(a)
        a2 = pick(Q[s2])
        path.append((s, a, r))
{parts[0]}
        s, a = s2, a2
{parts[2]}
"""


ONE_STEP = "Q[s][a] += 0.5 * (r + 0.9 * max(Q[s2].values()) - Q[s][a])"
BACKWARDS = """
G, seen = 0, set()
for t in reversed(range(len(path))):
    x, b, reward = path[t]
    G = 0.9 * G + reward
    if {test}:
        seen.add((x, b))
        N[x, b] += 1
        Q[x][b] += (G - Q[x][b]) {rate}
"""
FIRST = "(x, b) not in [p[:2] for p in path[:t]]"
COUNTS = "N = defaultdict(int)"
TRACES = """
delta = r + 0.9 * {future} - Q[s][a]
E[s, a] {growth} 1
for x, b in list(E):
    Q[x][b] += 0.1 * delta * E[x, b]
    E[x, b] *= {fading}
"""
NEW_TRACES = "E = defaultdict(float)"
N_STEP = """
for t in range(max(0, len(path) - 3), len(path) if done else len(path) - 2):
    G = sum(0.9**k * p[2] for k, p in enumerate(path[t:])) + (0 if done else 0.9**3 * Q[s2][a2])
    x, b, _ = path[t]
    Q[x][b] += 0.2 * (G - Q[x][b])
"""
DYNA = f"""
{ONE_STEP}
model[s, a] = r, s2
for _ in range(3):
    (x, b), (reward, y) = random.choice(list(model.items()))
    Q[x][b] += 0.5 * (reward + 0.9 * {{future}} - Q[x][b])
"""
TABLE_P = """
CELLS = [(y, x) for y in range(3) for x in range(4)]
def outcome(chance, s, a):
    return chance, moved(s, a), -1, moved(s, a) == (2, 3)
P = {s: {a: [outcome(0.8, s, a), outcome(0.2, s, "W")] for a in "NSEW"} for s in CELLS}
V = dict.fromkeys(CELLS, 0.0)
for sweep in range(30):
    old = dict(V)
    for s in CELLS:
        values = [sum(p * (r + 0.9 * FUTURE) for p, s2, r, end in P[s][a]) for a in "NSEW"]
        V[s] = CHOICE
"""


def sweeps(future, choice="max(values)"):
    return TABLE_P.replace("FUTURE", future).replace("CHOICE", choice)


def monte_carlo(test, rate):
    return episodes(end=BACKWARDS.format(test=test, rate=rate), setup=COUNTS)


def traces(growth, future="Q[s2][a2]", fading="0.9 * 0.8", **parts):
    return episodes(
        TRACES.format(growth=growth, future=future, fading=fading), **(parts or {"begin": NEW_TRACES})
    )


USUAL = ("q-learning", 0.5, 0.9)
OWN = {
    "a class": YardScript(episodes(ONE_STEP), "clean", USUAL, "Q"),
    "inline moves": YardScript(
        """
        for episode in range(40):
            s = (0, 0)
            while s != (2, 3):
                a = pick(Q[s])
                y = moved(s, a)
                Q[s][a] += 0.5 * (-1 + 0.9 * max(Q[y].values()) - Q[s][a])
                s = y
        """,
        "clean",
        USUAL,
    ),
    "a move and its state in two calls, with Monte Carlo": YardScript(
        """
        returns = defaultdict(list)
        for episode in range(40):
            env.at, path = (random.randrange(2), 0), []
            s = env.state()
            while s != (2, 3):
                a, left = pick(Q[s], 0.6), s
                r = env.move(a)
                s = env.state()
                path.append((left, a, r))
            for t, (x, b, _) in enumerate(path):
                returns[x, b].append(sum(0.95**k * p[2] for k, p in enumerate(path[t:])))
                Q[x][b] = sum(returns[x, b]) / len(returns[x, b])
        """,
        "clean",
        ("monte-carlo", 1, 0.95, True),
    ),
    "keys made by str, and a helper": YardScript(
        """
        def learnt(old, reward, best):
            return old + 0.5 * (reward + 0.9 * best - old)
        for episode in range(40):
            s = (0, 0)
            while s != (2, 3):
                a = pick(Q[f"at {s}"])
                y = moved(s, a)
                Q[f"at {s}"][a] = learnt(Q[f"at {s}"][a], -y[0] - 1, max(Q[f"at {y}"].values()))
                s = y
        """,
        "clean",
        USUAL,
    ),
    "getters, setters and pairs": YardScript(
        episodes(
            "agent.learn(s, a, r, s2)",
            setup="""
            class Agent:
                q = {}
                def value(self, s, a):
                    return self.q.get((s, a), 0.0)
                def store(self, s, a, value):
                    self.q[s, a] = value
                def learn(self, s, a, r, s2):
                    best = max(self.value(s2, b) for b in "NSEW")
                    self.store(s, a, 0.5 * self.value(s, a) + 0.5 * (r + 0.9 * best))
            agent = Agent()
            """,
        ).replace("Q[s2])", "Q[s2], 1)"),
        "clean",
        USUAL,
        "self.q",
    ),
    "a row in a variable": YardScript(
        episodes("row, onward = Q[s], Q[s2]\nrow[a] += 0.5 * (r + 0.9 * onward[a2] - row[a])"),
        "clean",
        ("sarsa", 0.5, 0.9),
    ),
    "the reward in two branches": YardScript(
        episodes(
            "if not done:\n    aim = r + 0.9 * max(Q[s2].values())\nelse:\n    aim = r\n"
            "Q[s][a] += 0.5 * (aim - Q[s][a])"
        ),
        "clean",
        USUAL,
    ),
    "a matrix of rewards, from random states": YardScript(
        """
        import numpy as np
        R = np.matrix([[-1, 0, -1, 0], [0, -1, 0, -1], [-1, 0, -1, 100], [0, -1, 0, 100]])
        M = np.matrix(np.zeros((4, 4)))
        for _ in range(200):
            room = random.randrange(4)
            door = random.choice(np.where(R[room,] >= 0)[1])
            M[room, door] = R[room, door] + 0.8 * np.max(M[door,])
        """,
        "clean",
        ("q-learning", 1, 0.8),
    ),
    "the total taken for the reward": YardScript(
        episodes("total += r\n" + ONE_STEP.replace("(r +", "(total +"), begin="total = 0"), "wrong-formula"
    ),
    "an infinite value": YardScript(
        episodes("r = r * 1e308 * (10 if episode == 20 else 1e-308)\n" + ONE_STEP), "not-finite"
    ),
    "a bandit": YardScript(
        """
        q = [0.0] * 5
        for pull in range(500):
            arm = random.randrange(5)
            reward = random.gauss(arm, 1)
            q[arm] += 0.1 * (reward - q[arm])
        """,
        "not judged",
    ),
    "first-visit Monte Carlo": YardScript(
        monte_carlo(FIRST, "/ N[x, b]"), "clean", ("monte-carlo", 1, 0.9, True)
    ),
    "every-visit Monte Carlo": YardScript(
        monte_carlo("True", "* 0.1"), "clean", ("monte-carlo", 0.1, 0.9, False)
    ),
    "last-visit Monte Carlo": YardScript(monte_carlo("(x, b) not in seen", "* 0.1"), "last-visit"),
    "Monte Carlo that adds up forwards": YardScript(
        monte_carlo("True", "* 0.1").replace("reversed(range(len(path)))", "range(len(path))"), "not judged"
    ),
    "3-step Sarsa": YardScript(episodes(N_STEP), "clean", ("n-step-sarsa", 0.2, 0.9)),
    "3 steps, discounted as 1": YardScript(episodes(N_STEP.replace("0.9**3", "0.9")), "not judged"),
    "replacing traces": YardScript(traces("="), "clean", ("sarsa-lambda", 0.1, 0.9)),
    "accumulating traces": YardScript(traces("+="), "clean", ("sarsa-lambda", 0.1, 0.9)),
    "Watkins's traces": YardScript(
        traces("+=", "max(Q[s2].values())", "0.72 * greedy").replace(
            "delta =", "greedy = Q[s2][a2] == max(Q[s2].values())\n        delta ="
        ),
        "clean",
        ("q-lambda", 0.1, 0.9),
    ),
    "traces that are kept": YardScript(traces("=", setup=NEW_TRACES), "traces-not-reset"),
    "Dyna-Q": YardScript(
        episodes(DYNA.format(future="max(Q[y].values())"), setup="model = {}"), "clean", ("dyna-q", 0.5, 0.9)
    ),
    "Dyna-Q that plans from the worst value": YardScript(
        episodes(DYNA.format(future="min(Q[y].values())"), setup="model = {}"), "not judged"
    ),
    "Double Q-learning": YardScript(
        episodes(
            "X, Y = random.sample([Q, Q2], 2)\nbest = max(X[s2], key=X[s2].get)\n"
            "X[s][a] += 0.5 * (r + 0.9 * Y[s2][best] - X[s][a])",
            setup="Q2 = defaultdict(Q.default_factory)",
        ).replace("Q[s2])", "Q[s2], 1)"),
        "clean",
        ("double-q", 0.5, 0.9),
    ),
    "TD(0)": YardScript(
        episodes("V[s] += 0.1 * (r + 0.9 * V[s2] - V[s])", setup="V = defaultdict(float)").replace(
            "Q[s2])", "Q[s2], 1)"
        ),
        "clean",
        ("td-0", 0.1, 0.9),
    ),
    "value iteration in place": YardScript(sweeps("V[s2] * (not end)"), "clean", ("value-iteration", 1, 0.9)),
    "policy evaluation": YardScript(
        sweeps("old[s2] * (not end)", "sum(values) / 4"), "clean", ("policy-evaluation", 1, 0.9)
    ),
    "value iteration by calls of a step": YardScript(
        """
        def step(s, a):
            return moved(s, a), float(moved(s, a) == (2, 3))
        V = {(y, x): 0.0 for y in range(3) for x in range(4)}
        for sweep in range(20):
            for s in V:
                values = []
                for a in MOVES:
                    s2, reward = step(s, a)
                    values.append(reward + 0.9 * V[s2])
                V[s] = max(values)
        """,
        "clean",
        ("value-iteration", 1, 0.9),
    ),
    "Monte Carlo over bins": YardScript(
        """
        class Blurred(Yard):
            def step(self, a):
                at, reward, done = super().step(a)
                return [x + random.random() for x in at], reward, done, {}
        def bins(observation):
            return tuple(map(int, observation))
        env = Blurred()
        for episode in range(30):
            s, done, path, G = bins(env.reset()), False, [], 0
            while not done:
                a = pick(Q[s], 0.7)
                observation, r, done, _ = env.step(a)
                path.append((s, a, r))
                s = bins(observation)
            for s, a, r in reversed(path):
                G = r + 0.95 * G
                Q[s][a] += 0.05 * (G - Q[s][a])
        """,
        "clean",
        ("monte-carlo", 0.05, 0.95),
    ),
    "traces with no step call": YardScript(
        """
        for episode in range(30):
            s, a, E = (0, 0), "E", defaultdict(float)
            while s != (2, 3):
                y = moved(s, a)
                b = pick(Q[y])
                delta = -1 + 0.9 * Q[y][b] - Q[s][a]
                E[s, a] = 1
                for x, c in list(E):
                    Q[x][c] += 0.1 * delta * E[x, c]
                    E[x, c] *= 0.5
                s, a = y, b
        """,
        "clean",
        ("sarsa-lambda", 0.1, 0.9),
    ),
    "value iteration past the end": YardScript(sweeps("old[s2]"), "bootstraps-terminal"),
}
