"""Ready-made lessons, each with what to watch for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from qtui.envs.chapters import Chapter


@dataclass(frozen=True)
class Preset:
    """A world and settings that show one idea, with a text that says what to watch for."""

    world: str
    episodes: int
    settings: Mapping[str, Any]
    text: str
    options: Mapping[str, Any] = field(default_factory=dict)
    rival: Mapping[str, Any] = field(default_factory=dict)  # what a second run, side by side, changes
    chapter: Chapter = Chapter.TEMPORAL_DIFFERENCE  # under which it is listed
    figure: tuple[int, ...] = ()  # the earlier sweeps whose values `train` prints too


def _dry_lake(text: str, episodes: int = 2000, **settings: Any) -> Preset:
    return Preset("frozenlake", episodes, {"alpha": 1} | settings, text, {"is_slippery": False})


def _maze(algorithm: str, chapter: Chapter, text: str, **settings: Any) -> Preset:
    shared = {"algorithm": algorithm, "alpha": 0.1, "gamma": 0.95, "epsilon": 0.1, "max_steps": 0}
    return Preset("maze", 30, shared | settings, text, chapter=chapter)


def _walk(
    algorithm: str, alpha: float, text: str, states: int = 5, episodes: int = 100, **more: Any
) -> Preset:
    settings = {"algorithm": algorithm, "alpha": alpha, "gamma": 1, "initial_q": 0.5}
    return Preset("random-walk", episodes, settings, text, {"states": states}, **more)


def _changing_maze(world: str, episodes: int, text: str) -> Preset:
    settings = {"algorithm": "dyna-q-plus", "alpha": 1, "gamma": 0.95, "epsilon": 0.1, "max_steps": 0}
    settings |= {"planning_steps": 50, "kappa": 0.001}
    return Preset(world, episodes, settings, text, rival={"algorithm": "dyna-q"}, chapter=Chapter.PLANNING)


def _planned(world: str, algorithm: str, text: str, **more: Any) -> Preset:
    """A planner runs until it converges, so the episodes, α and ε are for a learner in its place."""
    settings = {"algorithm": algorithm, "alpha": 0.1, "epsilon": 0.3}
    return Preset(world, 5000, settings, text, chapter=Chapter.DYNAMIC_PROGRAMMING, **more)


def _falling(alpha: tuple[float, float], epsilon: tuple[float, float], **others: Any) -> dict[str, Any]:
    """Settings in which α and ε each go from a start to a floor."""
    return others | {
        "alpha": alpha[0], "alpha_decay": "exponential", "alpha_floor": alpha[1],
        "epsilon": epsilon[0], "exploration_decay": "linear", "exploration_floor": epsilon[1],
    }  # fmt: skip


PRESETS = {
    "treasure": Preset(
        "corridor",
        30,
        {"alpha": 0.1, "gamma": 0.9, "epsilon": 0.1},
        "The agent wanders until it stumbles on the treasure. Then the reward creeps back one cell an "
        "episode, and the arrows turn right behind it.",
    ),
    "figure-4.1": _planned(
        "four-by-four",
        "policy-evaluation",
        "Each e is one sweep of the book's figure. The values take hundreds to reach -14, -20 and -22, but "
        "the greedy arrows are optimal after three.",
        figure=(0, 1, 2, 3, 10),
    ),
    "cs188-values": _planned(
        "cs188-grid",
        "value-iteration",
        "Each e looks one move further ahead, so value spreads a cell from the exits. The cell beside the "
        "goal goes 0, 0.72, 0.78, and settles on 0.85.",
    ),
    "cs188-policies": _planned(
        "cs188-grid",
        "policy-iteration",
        "i evaluates the policy, and i again improves it. Fewer arrows flip each time, and the third "
        "improvement flips none.",
    ),
    "cs188-duel": _planned(
        "cs188-grid",
        "value-iteration",
        "Value iteration improves at every backup, and policy iteration only once V has settled. They end on "
        "the same values, value iteration in far fewer sweeps.",
        rival={"algorithm": "policy-iteration"},
    ),
    "cs188-crossing": _planned(
        "cs188-bridge",
        "value-iteration",
        "One slip in five makes the 10 not worth the risk, so the start turns back to the 1. With slip=0 it "
        "crosses, and the start is worth 5.9.",
    ),
    "cs188-near-or-far": _planned(
        "cs188-discount",
        "value-iteration",
        "At γ 0.9 the route keeps clear of the cliff, and goes on to the far 10. Set γ to 0.3 with p and run "
        "again: now the near 1 wins.",
    ),
    "cliff-q": Preset(
        "cliffwalking",
        1000,
        {"alpha": 0.1, "gamma": 0.95, "epsilon": 0.1},
        "Q-learning finds the shortest path, 13 steps along the edge. It keeps falling off while it "
        "explores, since its values ignore exploring.",
    ),
    "cliff-sarsa": Preset(
        "cliffwalking",
        1000,
        {"algorithm": "sarsa", "alpha": 0.05, "gamma": 0.9, "epsilon": 0.1},
        "Sarsa's values include its own random moves, so it keeps away from the edge. Its path is longer, "
        "and it falls far less often.",
    ),
    "cliff-duel": Preset(
        "cliffwalking",
        1000,
        {"alpha": 0.1, "gamma": 1, "epsilon": 0.1},
        "Q-learning and Sarsa get the same random numbers. Q-learning hugs the edge and falls; Sarsa keeps "
        "away and earns more.",
        rival={"algorithm": "sarsa"},
    ),
    "lake-random": _dry_lake(
        "Every move is random. The goal is found in only about one episode in seventy.", gamma=0.9, epsilon=1
    ),
    "lake-dummy": _dry_lake(
        "Q becomes r + max Q′, so the 1 spreads back a cell with each success. Once it reaches the start, no "
        "other route is tried.",
        gamma=1,
        epsilon=0,
    ),
    "lake-epsilon": _dry_lake(
        "Exploring finds other routes, but nothing rewards a short one. Every safe move ends up equal, "
        "so the agent wanders.",
        gamma=1,
        epsilon=0.1,
    ),
    "lake-decay": _dry_lake(
        "With γ 0.9 a value falls with its distance from the goal. ε is 0.1 / episode, so the agent soon "
        "settles on the first route it finds.",
        gamma=0.9,
        epsilon=0.1,
        exploration_decay="inverse",
    ),
    "lake-noise": _dry_lake(
        "Noise added to Q does the exploring, and shrinks as 1 / episode. It only overturns close calls, so "
        "a learned route is kept.",
        gamma=0.9,
        exploration="noise",
        noise=1,
        exploration_decay="inverse",
    ),
    "lake-discount": _dry_lake(
        "With γ 0.9 and plenty of exploring, every value gets its turn. The table ends on Q* exactly.",
        episodes=20_000,
        gamma=0.9,
        epsilon=0.8,
    ),
    "lake-slippery": Preset(
        "frozenlake",
        50_000,
        {"alpha": 1, "gamma": 0.99, "epsilon": 0.3},
        "On ice, α 1 believes only the latest slip, and the table never settles. Reset with α 0.02, which "
        "averages many slips, and it reaches the goal about 7 times in 10.",
    ),
    "cliff-expected": Preset(
        "cliffwalking",
        500,
        {"algorithm": "expected-sarsa", "alpha": 1, "gamma": 1, "epsilon": 0.1},
        "Averaging over the next actions leaves no luck in the target, so even α 1 settles on a safe path. "
        "Plain Sarsa never settles with α 1.",
    ),
    "bias-double-q": Preset(
        "maximization-bias",
        300,
        {"algorithm": "double-q", "alpha": 0.1, "gamma": 1, "epsilon": 0.1},
        "Going left loses on average, but the luckiest guess in B looks good. With two tables it goes left "
        "about 1 time in 10, and with Q-learning about 4 in 10.",
    ),
    "maze-n-step": _maze(
        "n-step-sarsa",
        Chapter.N_STEP,
        "The first reward reaches the last 8 moves at once, where Sarsa's reaches one. So 30 episodes take "
        "about half as many steps.",
        n_steps=8,
    ),
    "maze-sarsa-lambda": _maze(
        "sarsa-lambda",
        Chapter.TRACES,
        "The first reward runs back along the whole fading trail. The very next episode can follow it, "
        "though it is seldom the shortest route.",
        trace_decay=0.9,
    ),
    "maze-q-lambda": _maze(
        "q-lambda",
        Chapter.TRACES,
        "Traces carry the reward far back, so it learns much sooner than Q-learning. Watch the trail vanish "
        "whenever a move is not a greedy one.",
        trace_decay=0.9,
    ),
    "blackjack-monte-carlo": Preset(
        "blackjack",
        20_000,
        {"algorithm": "monte-carlo", "alpha": 0.02, "gamma": 1, "epsilon": 0.1},
        "Nothing is learned until a hand ends, and then each move is pulled towards what was really won. "
        "Random play loses 0.4 a hand, and this ends under 0.2.",
        chapter=Chapter.MONTE_CARLO,
    ),
    "blackjack-chart": Preset(
        "blackjack",
        5_000_000,
        {"alpha_decay": "visits", "alpha_floor": 0, "gamma": 1, "epsilon": 1},
        "Every move is random, yet the chart of when to hit settles on the optimal one. The last squares "
        "to agree are close calls, such as 12 against a 4.",
        chapter=Chapter.MONTE_CARLO,
    ),
    "car-swing": Preset(
        "mountaincar",
        5_000,
        _falling(alpha=(0.3, 0.03), epsilon=(0.05, 0), gamma=0.99),
        "Every step costs 1, so untried bins look best and the car swings ever wider. "
        "The map ends up saying: push the way you are already moving.",
        chapter=Chapter.APPROXIMATION,
    ),
    "pole-balance": Preset(
        "cartpole",
        7_000,
        _falling(alpha=(0.3, 0.03), epsilon=(0.3, 0), gamma=0.99, initial_q=100),
        "Values start at 100, the worth of never falling, and sink in two corners. The arrows split "
        "along a diagonal, to push the cart under the pole.",
        chapter=Chapter.APPROXIMATION,
    ),
    "maze-dyna": _maze(
        "dyna-q",
        Chapter.PLANNING,
        "Once the goal is found, 50 replays a step spread its value through the maze. Episodes fall below 30 "
        "steps by about the 3rd, and without planning by about the 24th.",
        planning_steps=50,
    ),
    "maze-prioritized": _maze(
        "prioritized-sweeping",
        Chapter.PLANNING,
        "Nothing is updated until the goal is found. Then the queue works backwards from it, and spends no "
        "replay on a value that would not change.",
        planning_steps=5,
        alpha=1,
    ),
    "blocking-duel": _changing_maze(
        "blocking-maze",
        150,
        "At step 1,000 the gap moves to the left. Both run into the new wall, and the bonus for what is long "
        "untried usually sends Dyna-Q+ round it sooner.",
    ),
    "shortcut-duel": _changing_maze(
        "shortcut-maze",
        400,
        "At step 3,000 a gap opens on the right. Dyna-Q+ goes back to look and finds it, while Dyna-Q trusts "
        "its model and keeps the long way.",
    ),
    "walk-td": _walk(
        "td-0",
        0.1,
        "The first episode changes only the state that it ends from. Then the values spread out towards 1/6 "
        "to 5/6, and keep wavering because α is constant.",
    ),
    "walk-monte-carlo": _walk(
        "mc-prediction",
        0.02,
        "Monte Carlo waits for the end, and moves every state visited towards the same 0 or 1. TD(0), beside "
        "it on the same walks, usually gets closer.",
        rival={"algorithm": "td-0", "alpha": 0.05},
        chapter=Chapter.MONTE_CARLO,
    ),
    "walk-td-lambda": _walk(
        "td-lambda",
        0.1,
        "With 19 states, TD(0) takes many episodes to carry news to the middle. Traces move the whole "
        "trail at once, so 20 episodes leave far less error.",
        states=19,
        episodes=20,
        rival={"algorithm": "td-0"},
        chapter=Chapter.TRACES,
    ),
}
