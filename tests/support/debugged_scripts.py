"""Small scripts to debug, whose steps can be worked out by hand."""

# Walks right, right, down, down, down, right on the lake: six steps to the goal, each episode.
LAKE = """
import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1", is_slippery=False)
Q = np.zeros((16, 4))
for episode in range({episodes}):
    state, _ = env.reset()
    for action in (2, 2, 1, 1, 1, 2):
        next_state, reward, terminated, truncated, _ = env.step(action)
        Q[state, action] += 0.5 * (reward + 0.9 * Q[next_state].max() - Q[state, action])
        state = next_state
    {after}
{last}
"""


def lake(episodes=50, after="pass", last=""):
    return LAKE.format(episodes=episodes, after=after, last=last)


CORRIDOR = """
import numpy as np
import pandas as pd


def feedback(S, A):
    S_ = max(S - 1, 0) if A == "left" else "terminal" if S == 4 else S + 1
    return S_, int(S_ == "terminal")


table = pd.DataFrame(np.zeros((6, 2)), columns=["left", "right"])
for episode in range(4):
    S = 0
    for A in ["left", "right", "right", "right", "right", "right"]:
        S_, R = feedback(S, A)
        target = R if S_ == "terminal" else R + 0.9 * table.iloc[S_, :].max()
        table.loc[S, A] += 0.1 * (target - table.loc[S, A])
        S = S_
"""

GROWING = """
from qtui.agents.scripts import observe

Q = {}
for episode in range(3):
    for state, after in ("ab", "bc", "cd"):
        row, reward = Q.setdefault(state, {"go": 0.0, "stay": 0.0}), float(after == "d")
        row["go"] += 0.5 * (reward + 0.9 * max(Q.get(after, {0: 0}).values()) - row["go"])
        observe(Q, state, "go", reward, after)
"""

TWO_TABLES = """
import gymnasium as gym
import numpy as np

env = gym.make("CliffWalking-v1")
Q1, Q2 = np.zeros((2, 48, 4)).copy()
state, _ = env.reset()
for step in range(300):
    action = [0, 1, 2, 3, 3][step % 5]
    next_state, reward, *_ = env.step(action)
    Q1[state, action] += 0.5 * (reward + 0.9 * Q1[next_state].max() - Q1[state, action])
    Q2[state, action] += 0.1 * (reward + 0.9 * Q2[next_state].max() - Q2[state, action])
    state = next_state if step % 30 else env.reset()[0]
"""
