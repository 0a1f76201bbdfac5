"""Sarsa(λ) with accumulating traces."""

TABLES = ["E"]


def update(Q, E, s, a, r, s2, a2, terminated, truncated, alpha, gamma, trace_decay):
    target = r if terminated else r + gamma * Q[s2, a2]
    delta = target - Q[s, a]
    E[s, a] += 1
    Q += alpha * delta * E
    E *= 0 if terminated or truncated else gamma * trace_decay
