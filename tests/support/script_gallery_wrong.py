"""Scripts with one mistake each, and scripts whose method the checker does not know."""

from support.script_gallery import COUNT, COUNTER, LAKE, STILL_LAKE, UPDATE, USUAL, Script, loop

RESAMPLING = "Q[s, a] += alpha * (r + 0.9 * Q[s2, pick(Q[s2])] - Q[s, a])"

WRONG = {
    "discretised CartPole": Script(
        """
        from qtui.agents.scripts import observe
        env, Q = make("CartPole-v1"), np.zeros((6, 6, 2))
        def box(x): return tuple(np.clip((x[2:] * [15, 2] + 3).astype(int), 0, 5))
        for episode in range(40):
            s, done = box(env.reset()[0]), False
            while not done:
                a = pick(Q[s])
                x, r, term, trunc, _ = env.step(a)
                Q[s][a] += 0.5 * (r + 0.9 * Q[box(x)].max() - Q[s][a])
                observe(Q, s, a, r, box(x), term, trunc)
                s, done = box(x), term or trunc
        """,
        "bootstraps-terminal",
        USUAL,
    ),
    "a cap of its own taken for the end": Script(
        loop("term = term or t == 30\n" + UPDATE), "truncation-as-terminal", USUAL
    ),
    "wiped in place, after reset": Script(loop(world=LAKE, episodes=900, begin="Q[:] = 0"), "table-reset"),
    "wiped in place, before reset": Script(loop(end="Q.fill(0)", episodes=10), "table-reset"),
    "a whole row written": Script(
        loop("Q[s] += 0.5 * (r + 0.9 * Q[s2].max() - Q[s, a])", episodes=5), "wrong-cell"
    ),
    "a bracket misplaced": Script(
        loop("Q[s, a] += 0.1 * (r + 0.9 * (Q[s2].max() - Q[s, a]))"), "wrong-formula"
    ),
    "γ outside α": Script(
        loop("Q[s, a] = 0.9 * Q[s, a] + 0.1 * r + 0.9 * Q[s2].max()", episodes=5), "wrong-formula"
    ),
    "no future term": Script(
        loop("Q[s, a] += 0.1 * (r - Q[s, a])", world=LAKE, episodes=900), "wrong-formula"
    ),
    "random in any row with a zero, on the cliff": Script(
        loop(choose="pick(Q[s], 0.1 if Q[s].all() else 1)", episodes=100), "random-if-any-zero", USUAL
    ),
    "random in any row with a zero, on the lake": Script(
        loop(
            choose="pick(Q[s], 0.1 if Q[s].all() else 1)",
            world='make("FrozenLake-v1", is_slippery=False)',
            episodes=1500,
        ),
        "random-if-any-zero",
        USUAL,
    ),
    "integers with α = 1": Script(
        loop("Q[s, a] = r + 0.9 * Q[s2].max()", table="np.full((nS, nA), 0)"), "integer-table"
    ),
    "random in any row with a zero, on the slippery lake": Script(
        loop(choose="pick(Q[s], 0.1 if Q[s].all() else 1)", world=LAKE, episodes=500),
        "random-if-any-zero",
        USUAL,
    ),
    "an inverted ε test, with a slow decay": Script(
        loop(
            choose="Q[s].argmax() if random.random() < 0.98**episode else pick(Q[s], 1)",
            world='make("Taxi-v4")',
            episodes=60,
        ),
        "mostly-random",
        USUAL,
    ),
    "one list for every row": Script(
        loop("Q[s][a] += 0.5 * (r + 0.9 * max(Q[s2]) - Q[s][a])", table="[[0] * nA] * nS", episodes=3),
        "wrong-cell",
    ),
    "the target without α": Script(
        loop("Q[s, a] = 0.5 * Q[s, a] + r + 0.9 * Q[s2].max()", episodes=3), "wrong-formula", USUAL
    ),
    "the future counted only at the end": Script(
        loop(UPDATE.replace("(not term)", "term"), table="np.random.rand(nS, nA)", world=LAKE),
        "wrong-formula",
    ),
    "+= for =": Script(
        loop("Q[s, a] += 0.5 * Q[s, a] + 0.5 * (r + 0.9 * Q[s2].max())", episodes=3), "wrong-formula", USUAL
    ),
    "a bracket misplaced, on the lake": Script(
        loop("Q[s, a] += 0.5 * (r + 0.9 * (Q[s2].max() - Q[s, a]))", world=STILL_LAKE, episodes=400),
        "wrong-formula",
        USUAL,
    ),
    "its own row, past the end too": Script(
        loop("Q[s, a] += 0.5 * (r + 0.9 * Q[s].max() - Q[s, a])", world=STILL_LAKE, episodes=500),
        "wrong-bootstrap",
        (None, 0.5, 0.9),
    ),
    "its own cell": Script(
        loop(UPDATE.replace("Q[s2].max()", "Q[s, a]"), world=LAKE, episodes=500),
        "wrong-bootstrap",
        (None, 0.5, 0.9),
    ),
    "Sarsa chooses again, α falling by step": Script(
        loop("alpha *= 0.9995\n" + RESAMPLING, "alpha = 0.5"), "sarsa-resamples"
    ),
    "Sarsa chooses again, α falling by visit": Script(
        loop(COUNT + "alpha = N[s, a] ** -0.5\n" + RESAMPLING, COUNTER), "sarsa-resamples"
    ),
}

UNKNOWN = {
    "an update thrown away": Script(loop(UPDATE.replace("+=", "=="), episodes=5), "not judged"),
    "a frozen second table": Script(
        loop(UPDATE.replace("Q[s2]", "frozen[s2]"), begin="frozen = Q.copy()"), "not judged", table="Q"
    ),
    "evaluation alone": Script(loop("pass", table="np.random.rand(nS, nA)", episodes=5), "not judged"),
    "a goal's reward doubled, with γ = 1": Script(
        loop("Q[s, a] += 0.1 * (2 * r + Q[s2].max() - Q[s, a])", world=STILL_LAKE, episodes=400), "not judged"
    ),
    "a frozen table that is refreshed late": Script(
        loop(
            UPDATE.replace("Q[s2]", "frozen[s2]"),
            begin="if episode % 25 == 0: frozen = Q.copy()",
            episodes=60,
        ),
        "not judged",
    ),
}
