"""Small MDPs whose values are known."""

import json

from qtui.envs.mdps.reading import mdp_world


def rows_text(start, *rows):
    """An MDP file, whose first row is on line 3."""
    return "\n".join([f'start = "{start}"', "transitions = [", *(f"{json.dumps(row)}," for row in rows), "]"])


def mdp(text):
    return mdp_world(text, {}, name="mdp.toml", title="mdp")


# After the student MDP in David Silver's lectures.
STUDENT = rows_text(
    "class 1",
    ["phone", "scroll", "phone", 1, -1],
    ["phone", "quit", "class 1", 1, 0],
    ["class 1", "scroll", "phone", 1, -1],
    ["class 1", "study", "class 2", 1, -2],
    ["class 2", "sleep", "asleep", 1, 0],
    ["class 2", "study", "class 3", 1, -2],
    ["class 3", "study", "asleep", 1, 10],
    ["class 3", "pub", "class 1", 0.2, 1],
    ["class 3", "pub", "class 2", 0.4, 1],
    ["class 3", "pub", "class 3", 0.4, 1],
)

# After Sutton & Barto's recycling robot. It never stops.
ROBOT = rows_text(
    "high",
    ["high", "search", "high", 0.8, 3],
    ["high", "search", "low", 0.2, 3],
    ["high", "wait", "high", 1, 1],
    ["low", "search", "low", 0.4, 3],
    ["low", "search", "high", 0.6, -3],
    ["low", "wait", "low", 1, 1],
    ["low", "recharge", "high", 1, 0],
)

# After CS188's racing car. It can end, but the best policy sees that it never does.
RACING = rows_text(
    "cool",
    ["cool", "slow", "cool", 1, 1],
    ["cool", "fast", "cool", 0.5, 2],
    ["cool", "fast", "warm", 0.5, 2],
    ["warm", "slow", "cool", 0.5, 1],
    ["warm", "slow", "warm", 0.5, 1],
    ["warm", "fast", "overheated", 1, -10],
)
