"""Worlds that step through Python: qtui's own share of a step, and how the binned ones' defaults learn."""

from statistics import median
from time import process_time

import gymnasium
from table import Row, show

from qtui.agents import start, train
from qtui.agents.debugging.trial import try_greedy

STEPS, ROUNDS, TARGET = 5_000, 15, 0.25
WORLDS = {
    "MountainCar-v0": {},
    "CartPole-v1": {},
    "Acrobot-v1": {"bins": 4},
    "Taxi-v4": {"fickle_passenger": True},
}


def own_share(env_id: str, options: dict[str, object]) -> Row:
    """Random actions go through qtui and straight to the environment, in turn, on the processor's clock."""
    run = start(env_id, options=options, epsilon=1.0, exploration_decay="constant")
    run.warm_up()
    env = gymnasium.make(env_id, **{name: value for name, value in options.items() if name != "bins"})
    env.reset(seed=0)
    env.action_space.seed(0)
    rounds = []
    for _ in range(ROUNDS):
        actions = [int(env.action_space.sample()) for _ in range(STEPS)]
        began = process_time()
        for action in actions:
            result = env.step(action)
            if result[2] or result[3]:
                env.reset()
        between = process_time()
        run.advance(steps=STEPS)
        rounds.append((between - began, (process_time() - between) / (between - began) - 1))
    seconds, share = map(median, zip(*rounds, strict=True))
    result = f"{share:.0%} of its {seconds / STEPS * 1e6:.1f} µs"
    return f"qtui's share of a step in {env_id}", result, f"{TARGET:.0%}", share <= TARGET


def defaults(name: str, least: float) -> Row:
    began = process_time()
    run = train(name)
    seconds, score = process_time() - began, try_greedy(run.world, run.q, run.settings).mean_return
    result = f"a greedy return of {score:.0f}, after {seconds:.0f} s"
    return f"`{name}` with its defaults", result, f"{least:g} within 60 s", score >= least and seconds <= 60


if __name__ == "__main__":
    shares = [own_share(env_id, options) for env_id, options in WORLDS.items()]
    show([*shares, defaults("mountaincar", -175), defaults("cartpole", 475)])
