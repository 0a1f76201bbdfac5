"""Scripts without a mistake."""

from support.script_gallery import COUNT, COUNTER, LAKE, UPDATE, USUAL, Script, loop

FUNCTIONS = """
def episode(env, table, alpha, gamma, sarsa=False, learn=True):
    s, _ = env.reset()
    a = pick(table[s], 0.2 * learn)
    for t in range(200):
        s2, r, term, trunc, _ = env.step(a)
        a2 = pick(table[s2], 0.2 * learn)
        if learn:
            future = table[s2, a2] if sarsa else table[s2].max()
            table[s, a] += alpha * (r + gamma * future * (not term) - table[s, a])
        s, a = s2, a2
        if term or trunc:
            return
env = make("CliffWalking-v1")
"""

RIGHT = {
    "a counter named like the table": Script(
        loop(COUNT + UPDATE, COUNTER, world=LAKE, episodes=600)
        .replace("Q", "brain")
        .replace("N[", "q_n[")
        .replace("N =", "q_n ="),
        "clean",
        USUAL,
        "brain",
    ),
    "tables of step sizes, policy and rewards": Script(
        loop(
            """
            N[s, a] += 1
            rates[s, a] = 1 / (1 + N[s, a])
            paid[s, a] += r
            Q[s, a] += rates[s, a] * (r + 0.95 * Q[s2].max() * (not term) - Q[s, a])
            policy[s] = 0.05
            policy[s, pick(Q[s], 0)] += 0.8
            """,
            COUNTER + "; rates = np.ones((nS, nA)); policy = np.full((nS, nA), 0.25); paid = N.copy()",
            "np.random.choice(nA, p=policy[s])",
        ).replace("Q", "values"),
        "clean",
        ("q-learning", 0.5, 0.95),
        "values",
    ),
    "copies kept for convergence": Script(
        loop(
            "Q_before = Q.copy()\n" + UPDATE,
            "Q_best = Q.copy(); history = []",
            end="Q_best = Q.copy(); history.append(Q_best)",
        ),
        "clean",
        USUAL,
        "Q",
    ),
    "traces in whole arrays": Script(
        loop(
            "E[s, a] += 1\nQ += 0.1 * (r + 0.9 * Q[s2].max() - Q[s, a]) * E\nE *= 0.7",
            begin="E = np.zeros((nS, nA))",
            episodes=8,
        ),
        "clean",
        ("q-lambda", 0.1, 0.9),
        "Q",
    ),
    "two tables": Script(
        loop(
            "A, B = random.sample([Q, Q2], 2)\nA[s, a] += 0.5 * (r + 0.9 * B[s2, A[s2].argmax()] - A[s, a])",
            "Q2 = Q.copy()",
            "pick(Q[s] + Q2[s])",
            episodes=10,
        ),
        "clean",
        ("double-q", 0.5, 0.9),
    ),
    "replay alone": Script(
        loop(
            "memory.append((s, a, r, s2))\nx, b, g, y = random.choice(memory)\n"
            "Q[x, b] += 0.5 * (g + 0.9 * Q[y].max() - Q[x, b])",
            "memory = []",
            episodes=10,
        ),
        "clean",
        USUAL,
    ),
    "a new table at every update": Script(loop("Q = Q.copy()\n" + UPDATE), "clean", USUAL),
    "a transposed table": Script(
        loop(
            "Q[a, s] += 0.5 * (r + 0.9 * Q[:, s2].max() - Q[a, s])",
            choose="pick(Q[:, s])",
            table="np.zeros((nA, nS))",
        ),
        "clean",
        USUAL,
    ),
    "a table by row and column": Script(
        loop(
            "here, there = divmod(s, 12), divmod(s2, 12)\n"
            "Q[here][a] += 0.5 * (r + 0.9 * Q[there].max() - Q[here][a])",
            choose="pick(Q[divmod(s, 12)])",
            table="np.zeros((4, 12, 4))",
        ),
        "clean",
        USUAL,
    ),
    "rows added when first met": Script(
        loop(
            "Q.setdefault(s2, [1.0] * nA)\nQ[s][a] += 0.5 * (r + 0.9 * max(Q[s2]) * (not term) - Q[s][a])",
            choose="pick(Q.setdefault(s, [1.0] * nA))",
            table="{}",
        ),
        "clean",
        USUAL,
    ),
    "optimistic get": Script(
        loop(
            "best = 0 if term else max(Q.get((s2, b), 5.0) for b in range(nA))\n"
            "Q[s, a] = 0.5 * Q.get((s, a), 5.0) + 0.5 * (r + 0.9 * best)",
            choose="pick([Q.get((s, b), 5.0) for b in range(nA)])",
            table="{}",
        ),
        "clean",
        USUAL,
    ),
    "nested defaultdicts": Script(
        loop(
            "Q[s][a] += 0.5 * (r + 0.9 * max(Q[s2][b] for b in range(nA)) - Q[s][a])",
            choose="pick([Q[s][b] for b in range(nA)])",
            table="defaultdict(lambda: defaultdict(float))",
        ),
        "clean",
        USUAL,
    ),
    "a DataFrame that grows": Script(
        "import pandas as pd\n"
        + loop(
            """
            if str(s2) not in Q.index:
                Q = pd.concat([Q, pd.DataFrame([[0.0] * 4], [str(s2)], Q.columns)])
            cell = str(s), Q.columns[a]
            Q.loc[cell] += 0.5 * (r + 0.9 * Q.loc[str(s2)].max() - Q.loc[cell])
            """,
            choose="pick(Q.loc[str(s)].tolist())",
            episodes=4,
            table="pd.DataFrame([[0.0] * 4], ['36'], ['up', 'right', 'down', 'left'])",
        ),
        "clean",
        USUAL,
    ),
    "integers that lose nothing": Script(
        loop("Q[s, a] = r + Q[s2].max()", table="np.zeros((nS, nA), int)"), "clean", ("q-learning", 1, 1)
    ),
    "Taxi with an action mask": Script(
        loop(
            "best = Q[s2, np.flatnonzero(info['action_mask'])].max() * (not term)\n"
            "Q[s, a] += 0.5 * (r + 0.9 * best - Q[s, a])",
            choose="(ok := np.flatnonzero(info['action_mask']))[pick(Q[s, ok])]",
            world='make("Taxi-v4")',
        ),
        "clean",
        USUAL,
    ),
    "a wrapper of the script's own": Script(
        loop(
            world='gym.wrappers.RecordEpisodeStatistics(gym.wrappers.TimeLimit(make("CliffWalking-v1"), 50))'
        ),
        "clean",
        USUAL,
    ),
    "ε for each state": Script(
        loop(COUNT + UPDATE, COUNTER, "pick(Q[s], 30 / (30 + N[s].sum()))", episodes=200), "clean", USUAL
    ),
    "upper confidence bounds": Script(
        loop(
            COUNT + UPDATE,
            COUNTER,
            "pick(Q[s] + np.sqrt(np.log(2 + N[s].sum()) / (N[s] + 1e-9)), 0)",
            LAKE,
            800,
        ),
        "clean",
        USUAL,
    ),
    "warm Boltzmann": Script(
        loop(
            choose="np.random.choice(nA, p=np.exp(Q[s] * 20) / np.exp(Q[s] * 20).sum())",
            world=LAKE,
            episodes=1200,
        ),
        "clean",
        USUAL,
    ),
    "always at random": Script(
        loop(choose="env.action_space.sample()", world=LAKE, episodes=800), "clean", USUAL
    ),
    "a rising chance of being greedy": Script(
        loop(choose="pick(Q[s], 1 - min(0.95, episode / 30))"), "clean", USUAL
    ),
    "α = 1/n on the lake, with evaluation": Script(
        loop(
            "if episode % 5:\n    N[s, a] += 1\n    Q[s, a] += (r + 0.97 * Q[s2].max() - Q[s, a]) / N[s, a]",
            COUNTER,
            "pick(Q[s], 0.7 * bool(episode % 5))",
            LAKE,
            1200,
        ),
        "clean",
        ("q-learning",),
    ),
    "Expected Sarsa with both decaying": Script(
        loop(
            "b = (1 - eps) * Q[s2].max() + eps * Q[s2].mean()\nQ[s, a] += alpha * (r + 0.9 * b - Q[s, a])",
            choose="pick(Q[s], eps)",
            begin="eps, alpha = 0.5 * 0.95**episode, 0.5 * 0.98**episode",
        ),
        "clean",
        ("expected-sarsa", 0.5, 0.9),
    ),
    "two agents, one after the other": Script(
        FUNCTIONS + "q_sarsa, q_off = np.zeros((2, 48, 4))\n"
        "for _ in range(30): episode(env, q_sarsa, 0.1, 0.9, sarsa=True)\n"
        "for _ in range(30): episode(env, q_off, 0.5, 1.0)\n"
        "for table in (q_sarsa, q_off): episode(env, table, 0, 0, learn=False)",
        "clean",
        ("q-learning", 0.5, 1.0),
        "table",
    ),
    "two agents in turn, over several runs": Script(
        FUNCTIONS + "for run in range(3):\n"
        "    q_sarsa = np.zeros((48, 4)); q_off = q_sarsa.copy()\n"
        "    for n in range(1, 60):\n"
        "        episode(env, q_sarsa, n**-0.3, 0.9, sarsa=True); episode(env, q_off, 0.5, 1.0)",
        "clean",
        ("q-learning", 0.5, 1.0),
    ),
    "a sweep of short runs": Script(
        FUNCTIONS + "results = {}\nfor alpha in (0.1, 0.3, 0.9):\n  for run in range(3):\n"
        "    results[alpha] = table = np.zeros((48, 4))\n"
        "    for _ in range(5): episode(env, table, alpha, 0.8)",
        "clean",
        ("q-learning", 0.9, 0.8),
    ),
    "a baseline first, and evaluation in between": Script(
        FUNCTIONS + "Q = np.zeros((48, 4)); trial = make('CliffWalking-v1')\n"
        "for _ in range(40): episode(trial, Q, 0, 0, learn=False)\n"
        "for _ in range(40): episode(env, Q, 0.5, 0.9); episode(trial, Q, 0, 0, learn=False)",
        "clean",
        USUAL,
    ),
    "a reset before the last update": Script(
        """
        env = make("FrozenLake-v1"); Q = np.zeros((16, 4)); s, _ = env.reset()
        for _ in range(6000):
            a = pick(Q[s])
            s2, r, term, trunc, _ = env.step(a)
            following = env.reset()[0] if term or trunc else s2
            Q[s, a] += 0.5 * (r + 0.9 * Q[s2].max() - Q[s, a])
            s = following
        """,
        "clean",
        USUAL,
    ),
    "Blackjack, with an agent object": Script(
        """
        class Agent:
            def __init__(self):
                self.q_values, self.errors = defaultdict(lambda: np.zeros(2)), []
            def update(self, obs, action, reward, terminated, next_obs):
                future = (not terminated) * np.max(self.q_values[next_obs])
                error = reward + 0.95 * future - self.q_values[obs][action]
                self.q_values[obs][action] += 0.01 * error
                self.errors.append(error)
        env, agent = make("Blackjack-v1"), Agent()
        for episode in range(1500):
            obs, done = env.reset()[0], False
            while not done:
                greedy = random.random() > 1 - episode / 1000
                action = int(np.argmax(agent.q_values[obs])) if greedy else env.action_space.sample()
                next_obs, reward, terminated, truncated, _ = env.step(action)
                agent.update(obs, action, reward, terminated, next_obs)
                obs, done = next_obs, terminated or truncated
        """,
        "clean",
        ("q-learning", 0.01, 0.95),
        "self.q_values",
    ),
    "a corridor without an environment": Script(
        """
        import pandas as pd
        from qtui.agents.scripts import observe
        table = pd.DataFrame(np.zeros((6, 2)), columns=["left", "right"])
        for episode in range(13):
            S = 0
            while S != "terminal":
                A = table.columns[pick(table.iloc[S].tolist(), 0.1)]
                S_ = max(S - 1, 0) if A == "left" else "terminal" if S == 4 else S + 1
                R = int(S_ == "terminal")
                target = R if R else 0.9 * table.iloc[S_].max()
                table.loc[S, A] += 0.1 * (target - table.loc[S, A])
                observe(table, S, A, R, S_, S_ == "terminal")
                S = S_
        """,
        "clean",
        ("q-learning", 0.1, 0.9),
    ),
    "a grid of the script's own": Script(
        """
        from qtui.agents.scripts import observe
        Q = defaultdict(float)
        MOVES = {"N": (-1, 0), "S": (1, 0), "E": (0, 1), "W": (0, -1)}
        for episode in range(60):
            at = (0, 0)
            while at != (3, 3):
                move = "NSEW"[pick([Q[at, m] for m in "NSEW"])]
                to = tuple(min(3, max(0, x + d)) for x, d in zip(at, MOVES[move]))
                Q[at, move] += 0.5 * (-1 + 0.9 * max(Q[to, m] for m in MOVES) - Q[at, move])
                observe(Q, at, move, -1, to, to == (3, 3))
                at = to
        """,
        "clean",
        USUAL,
    ),
    "an environment built by hand": Script(
        "from gymnasium.envs.toy_text import CliffWalkingEnv\nfrom qtui.agents.scripts import Watch\n"
        + loop(setup="env = Watch(env, Q); assert env.nS == 48", world="CliffWalkingEnv()"),
        "clean",
        USUAL,
    ),
    "upper confidence bounds on the cliff": Script(
        loop(COUNT + UPDATE, COUNTER, "np.argmax(Q[s] + 20 * np.sqrt(np.log(2 + N.sum()) / (N[s] + 1e-9)))"),
        "clean",
        USUAL,
    ),
    "random at first, then nearly greedy": Script(
        loop(choose="pick(Q[s], 1 if episode < 200 else 0.05)", world=LAKE, episodes=600), "clean", USUAL
    ),
    "random until a state is well known": Script(
        loop(COUNT + UPDATE, COUNTER, "pick(Q[s], 1 if N[s].sum() < 100 else 0.05)", LAKE, 600),
        "clean",
        USUAL,
    ),
    "Boltzmann that cools": Script(
        loop(
            choose="random.choices(range(nA), np.exp((Q[s] - Q[s].max()) / (5 * 0.86**episode)))[0]",
            episodes=60,
        ),
        "clean",
        USUAL,
    ),
    "positions in a Box of integers": Script(
        """
        from qtui.agents.scripts import Watch
        class Grid(gym.Env):
            observation_space, action_space = gym.spaces.Box(0, 3, (2,), int), gym.spaces.Discrete(4)
            def reset(self, **options):
                self.at = np.zeros(2, int)
                return self.at, {}
            def step(self, a):
                self.at = np.clip(self.at + [(-1, 0), (0, 1), (1, 0), (0, -1)][a], 0, 3)
                return self.at, -1, self.at.sum() == 6, False, {}
        Q = np.zeros((4, 4, 4))
        env = Watch(Grid(), Q)
        for episode in range(30):
            s, term = tuple(env.reset()[0]), False
            while not term:
                a = pick(Q[s])
                at, r, term, *_ = env.step(a)
                Q[s][a] += 0.5 * (r + 0.9 * Q[tuple(at)].max() - Q[s][a])
                s = tuple(at)
        """,
        "clean",
        USUAL,
    ),
}
