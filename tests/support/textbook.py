"""The algorithms as Sutton & Barto write them: dense tables, whole episodes, no shared code.

Each is told every step with `learn`. Random choices of its own come from `hints`.
"""

import numpy as np


class Agent:
    def __init__(self, q, settings):
        self.q, self.settings, self.gamma = q.copy(), settings, settings.gamma
        self.tries = np.zeros(q.shape)
        self.begin_episode()

    def begin_episode(self):
        self.path = []  # (state, action, reward)
        self.traces = np.zeros(self.q.shape)

    def tell(self, step, hints=None):
        self.step, self.hints = step, hints
        self.ended = step.terminated or step.truncated
        self.tries[step.state, step.choice.action] += 1
        self.path.append((step.state, step.choice.action, step.reward))
        self.learn(step.state, step.choice.action, step.reward, step.next_state)
        if self.ended:
            self.begin_episode()

    def alpha(self, tries):
        return 1 / np.maximum(tries, 1) if self.settings.alpha_decay == "visits" else self.step.alpha

    def move(self, s, a, target):
        self.q[s, a] += self.alpha(self.tries[s, a]) * (target - self.q[s, a])

    def best(self, s):
        return 0 if self.step.terminated else np.nanmax(self.q[s])

    def chosen(self, s):
        return 0 if self.step.terminated else self.q[s, self.step.next_choice.action]

    def return_from(self, time, tail):
        rewards = [reward for *_, reward in self.path[time:]]
        return sum(self.gamma**k * r for k, r in enumerate(rewards)) + self.gamma ** len(rewards) * tail


class QLearning(Agent):
    def learn(self, s, a, r, s2):
        self.move(s, a, r + self.gamma * self.best(s2))


class Sarsa(Agent):
    def learn(self, s, a, r, s2):
        self.move(s, a, r + self.gamma * self.chosen(s2))


class ExpectedSarsa(Agent):
    def learn(self, s, a, r, s2):
        row, level = self.q[s2][~np.isnan(self.q[s2])], self.step.level
        if self.settings.exploration == "boltzmann":
            expected = np.average(row, weights=np.exp((row - row.max()) / level))
        else:
            expected = (1 - level) * row.max() + level * row.mean()
        self.move(s, a, r + self.gamma * (0 if self.step.terminated else expected))


class DoubleQ(Agent):
    """`hints` is which table learns, and its choice among tied actions."""

    def __init__(self, q, settings):
        super().__init__(q, settings)
        self.pair = [q.copy(), q.copy()]

    def learn(self, s, a, r, s2):
        which, best = self.hints
        own, other = self.pair[which], self.pair[1 - which]
        if not self.step.terminated:
            assert own[s2, best] >= np.nanmax(own[s2]) - 1e-12
            r += self.gamma * other[s2, best]
        own[s, a] += self.alpha(self.tries[s, a]) * (r - own[s, a])
        self.q = (own + other) / 2


class NStepSarsa(Agent):
    def learn(self, s, a, r, s2):
        due, tail = len(self.path) - self.settings.n_steps, self.chosen(s2)
        for time in range(max(due, 0), len(self.path) if self.ended else due + 1):
            self.move(*self.path[time][:2], self.return_from(time, tail))


class SarsaLambda(Agent):
    def learn(self, s, a, r, s2):
        self.share(s, a, r + self.gamma * self.chosen(s2) - self.q[s, a])

    def share(self, s, a, error):
        self.traces[s, a] = 1
        self.q += self.alpha(self.tries) * error * self.traces
        self.traces *= self.gamma * self.settings.trace_decay


class QLambda(SarsaLambda):
    def learn(self, s, a, r, s2):
        if self.q[s, a] < np.nanmax(self.q[s]):
            self.traces[:] = 0
        self.share(s, a, r + self.gamma * self.best(s2) - self.q[s, a])


class MonteCarlo(Agent):
    def learn(self, s, a, r, s2):
        if (s, a) in [entry[:2] for entry in self.path[:-1]]:
            self.tries[s, a] -= 1  # only first visits give a return
        if self.ended:
            pairs, tail = [entry[:2] for entry in self.path], self.chosen(s2)
            for pair in set(pairs):
                self.move(*pair, self.return_from(pairs.index(pair), tail))


class DynaQ(QLearning):
    """`hints` is the pairs to replay."""

    def __init__(self, q, settings):
        super().__init__(q, settings)
        self.model = {}

    def learn(self, s, a, r, s2):
        super().learn(s, a, r, s2)
        self.model[s, a] = r, s2, self.step.terminated
        assert len(self.hints) == self.settings.planning_steps
        for pair in self.hints:
            reward, following, terminated = self.model[pair]
            self.move(*pair, reward + (0 if terminated else self.gamma * np.nanmax(self.q[following])))


class DynaQPlus(QLearning):
    """`hints` is the pairs to replay."""

    def __init__(self, q, settings):
        super().__init__(q, settings)
        self.model = {}

    def learn(self, s, a, r, s2):
        super().learn(s, a, r, s2)
        for action in np.flatnonzero(~np.isnan(self.q[s])):
            self.model.setdefault((s, action), (0, s, False, 0))
        self.model[s, a] = r, s2, self.step.terminated, self.step.step
        assert len(self.hints) == self.settings.planning_steps
        for pair in self.hints:
            reward, following, terminated, when = self.model[pair]
            reward += self.settings.kappa * (self.step.step - when) ** 0.5
            self.move(*pair, reward + (0 if terminated else self.gamma * np.nanmax(self.q[following])))


class PrioritizedSweeping(Agent):
    """`hints` is the pairs that were updated, which settles ties for the head of the queue."""

    def __init__(self, q, settings):
        super().__init__(q, settings)
        self.model, self.queue = {}, {}

    def target(self, pair):
        return np.mean(
            [r + (0 if end else self.gamma * np.nanmax(self.q[s2])) for r, s2, end in self.model[pair]]
        )

    def consider(self, pair):
        if (priority := abs(self.target(pair) - self.q[pair])) > self.settings.theta:
            self.queue[pair] = max(priority, self.queue.get(pair, 0))

    def learn(self, s, a, r, s2):
        self.model.setdefault((s, a), []).append((r, s2, self.step.terminated))
        self.consider((s, a))
        for pair in self.hints:
            assert np.isclose(max(self.queue.values()), self.queue.pop(pair))
            self.move(*pair, self.target(pair))
            for earlier, tries in self.model.items():
                if pair[0] in [following for _, following, _ in tries]:
                    self.consider(earlier)
        assert len(self.hints) == self.settings.planning_steps or not self.queue


class TD0(Agent):
    """Every action of a state holds its V."""

    def onward(self, s2):
        return 0 if self.step.terminated else self.q[s2, 0]

    def learn(self, s, a, r, s2):
        self.q[s] += self.alpha(self.tries[s].sum()) * (r + self.gamma * self.onward(s2) - self.q[s, 0])


class TDLambda(TD0):
    def learn(self, s, a, r, s2):
        self.traces *= self.gamma * self.settings.trace_decay
        self.traces[s] += 1
        error = r + self.gamma * self.onward(s2) - self.q[s, 0]
        self.q += self.alpha(self.tries.sum(axis=1, keepdims=True)) * error * self.traces


class EveryVisitMonteCarlo(TD0):
    def learn(self, s, a, r, s2):
        if self.ended:
            states, tail = [entry[0] for entry in self.path], self.onward(s2)
            for time, state in enumerate(states):
                alpha = self.alpha(self.tries[state].sum() - states[time + 1 :].count(state))
                self.q[state] += alpha * (self.return_from(time, tail) - self.q[state, 0])


TEXTBOOK = {
    "q-learning": QLearning,
    "sarsa": Sarsa,
    "expected-sarsa": ExpectedSarsa,
    "double-q": DoubleQ,
    "n-step-sarsa": NStepSarsa,
    "sarsa-lambda": SarsaLambda,
    "q-lambda": QLambda,
    "monte-carlo": MonteCarlo,
    "dyna-q": DynaQ,
    "dyna-q-plus": DynaQPlus,
    "prioritized-sweeping": PrioritizedSweeping,
    "td-0": TD0,
    "td-lambda": TDLambda,
    "mc-prediction": EveryVisitMonteCarlo,
}
