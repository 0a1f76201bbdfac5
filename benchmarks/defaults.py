"""How often each algorithm learns each world with no options: the table of docs/algorithms.md.

`python benchmarks/defaults.py 10` makes ten runs of each, and takes several minutes. Run k has the seed
1000 + k, and so has its map. The defaults were tuned on seeds below 100: keep the two apart.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import ordinary_maps

from qtui.agents.algorithms import RULES
from qtui.agents.defaults import defaults_for
from qtui.agents.exact.goals import best_success_rate, has_goal
from qtui.agents.exact.policies import assess
from qtui.agents.run.run import Run
from qtui.envs.catalog import BUILT_IN, open_map, open_world
from qtui.envs.world import World

FIRST_SEED = 1000
CONTROL = tuple(name for name, rule in RULES.items() if rule.heads_for != "fixed policy")
ONE_STEP = "q-learning", "sarsa", "double-q"  # these are tried on large maps too


def drawn(draw: Callable[[int, int], list[str]], size: int, slip: float, seed: int) -> World:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "map.txt")
        path.write_text("\n".join(draw(size, seed)))
        return open_map(path, {"slip": slip})


def worlds() -> Iterator[tuple[str, Callable[[int], World], tuple[str, ...]]]:
    """Each row's title, its world for a seed, and the algorithms to try."""
    for name in BUILT_IN:
        world = open_world(name)
        if world.model and has_goal(world):
            yield f"`{name}`", lambda seed, world=world: world, CONTROL
    for size in 10, 20, 40:
        for draw in ordinary_maps.maze, ordinary_maps.rooms, ordinary_maps.lake:
            algorithms = CONTROL if size <= 20 else ONE_STEP
            yield f"{draw.__name__} {size}×{size}", cache(partial(drawn, draw, size, 0)), algorithms
    yield "lake 8×8, slip 0.2", cache(partial(drawn, ordinary_maps.lake, 8, 0.2)), CONTROL


def learns(world: World, algorithm: str, seed: int) -> tuple[bool, float]:
    """Whether the greedy policy ends up good enough, and the seconds of learning."""
    settings, episodes = defaults_for(world, [algorithm])
    run = Run.start(world, settings.changed(algorithm=algorithm, seed=seed))
    run.warm_up()
    began = time.process_time()
    run.advance(episodes=episodes)
    seconds = time.process_time() - began
    world = run.world  # its walls may have changed
    result = assess(world, run.q, world.time_limit)
    if world.name == "taxi":
        return result.mean_return >= 5, seconds
    return result.success_rate >= 0.9 * best_success_rate(world, world.time_limit), seconds


if __name__ == "__main__":
    seeds = range(FIRST_SEED, FIRST_SEED + (int(sys.argv[1]) if sys.argv[1:] else 1))
    print(f"| runs of {len(seeds)} that learn | {' | '.join(CONTROL)} | slowest run |")
    print("|---" * (len(CONTROL) + 2) + "|")
    for title, world_for, algorithms in worlds():
        runs = {name: [learns(world_for(seed), name, seed) for seed in seeds] for name in algorithms}
        counts = [str(sum(good for good, _ in runs[name])) if name in runs else "" for name in CONTROL]
        slowest = max(seconds for results in runs.values() for _, seconds in results)
        print(f"| {title} | {' | '.join(counts)} | {slowest:.1f} s |", flush=True)
