"""The loop: choose, transition, learn."""

import math
from collections.abc import Callable
from typing import Any

from qtui.agents.loop.arguments import Choose, Learn
from qtui.agents.loop.draws import Bits, draw
from qtui.agents.loop.episode_stats import EpisodeStats, count_episode
from qtui.agents.loop.exploration import Weight
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import (
    BY_HAND,
    EVERYTHING,
    EXPLORED,
    FLIPPED,
    FLIPS,
    NO_CHOICE,
    NONE,
    QUIET,
    WRITTEN,
    Backup,
    Choice,
    Cursor,
    Experience,
    Hyperparameters,
    LoopRequest,
    Outcome,
    Table,
    Update,
)
from qtui.agents.loop.schedules import value_in
from qtui.agents.loop.step_sizes import StepSizes

_INDEX = 0xFFFFFFFF  # a mask that tells the compiler that an index does not count from the end

Loop = Callable[[Any, Table, Any, EpisodeStats, Hyperparameters, Cursor, LoopRequest], tuple[Cursor, Update]]


def make_loop(
    learn: Learn,
    chooses_first: bool,
    choose: Choose,
    weight: Weight,
    transition: Callable[[Any, int, int, int], Outcome],
    begin: Callable[[Any, int], int],
    width: int,
) -> Loop:
    """The loop for one rule, way of exploring, kind of world and number of actions.

    It takes at least one step, and returns the new cursor and the last update.
    """

    @kernel
    def take_steps(
        world: Any, table: Table, memory: Any, stats: EpisodeStats, hyper: Hyperparameters,
        cursor: Cursor, request: LoopRequest, quiet: bool,
    ) -> tuple[Cursor, Update]:  # fmt: skip
        """If `quiet`, it writes nothing down, and stops a step or an episode short of the request."""
        # Past this check the compiler knows the row's length, and unrolls each pass over it.
        assert table.q.shape[1] == width
        step, episodes, state, episode_step, episode_return, choice = cursor
        alpha, level = value_in(hyper.alpha, episodes + 1), value_in(hyper.level, episodes + 1)
        usual_detail = FLIPS if len(request.records) and not quiet else QUIET
        spare = 1 if quiet else 0
        stop_step, stop_episodes = request.stop_step - spare, request.stop_episodes - spare
        while True:
            step += 1
            episode_step += 1
            state &= _INDEX
            if choice.action == NONE:
                bits = draw(hyper.choice_key, step)
                choice = choose(table, memory, hyper, state, step, episodes + 1, level, bits)
            choice = Choice(choice.action & _INDEX, choice.reason, choice.probability, choice.ties)
            table.visits[state, choice.action] += 1

            which, next_state, reward, terminated, cut = transition(world, step, state, choice.action)
            episode_return += reward
            truncated = not terminated and (cut or episode_step >= hyper.time_limit)
            ended = terminated or truncated

            next_choice = NO_CHOICE
            if chooses_first and not terminated:
                bits = next_choice_bits(hyper, step, truncated)
                next_choice = choose(table, memory, hyper, next_state, step + 1, episodes + 1, level, bits)
                if request.next_action != NONE:
                    next_choice = by_hand(request.next_action)

            last = step >= stop_step or (ended and episodes + 1 >= stop_episodes)
            detail = EVERYTHING if last and not quiet else usual_detail
            if detail:
                table.counts[WRITTEN] = table.counts[FLIPPED] = 0
            step_size = StepSizes(hyper.alpha, alpha, table.visits)[state, choice.action]
            experience = Experience(
                step, episodes + 1, episode_step, episode_return, state, choice, which, reward,
                next_state, terminated, truncated, next_choice, step_size, level, detail,
            )  # fmt: skip
            backup = learn(table, memory, hyper, experience, weight)
            if usual_detail:
                _record(request, step - cursor.step - 1, table, experience, backup)

            state, choice = next_state, next_choice
            if ended:
                count_episode(stats, experience)
                episodes += 1
                state, episode_step, episode_return, choice = begin(world, step), 0, 0.0, NO_CHOICE
                alpha, level = value_in(hyper.alpha, episodes + 1), value_in(hyper.level, episodes + 1)
            if last:
                return Cursor(step, episodes, state, episode_step, episode_return, choice), Update(
                    experience, backup
                )

    def loop(
        world: Any, table: Table, memory: Any, stats: EpisodeStats, hyper: Hyperparameters,
        cursor: Cursor, request: LoopRequest,
    ) -> tuple[Cursor, Update]:  # fmt: skip
        # The compiler makes a far shorter copy of the code for quiet steps.
        far = cursor.step + 1 < request.stop_step and cursor.episodes + 1 < request.stop_episodes
        if far and not len(request.records):
            cursor = take_steps(world, table, memory, stats, hyper, cursor, request, True)[0]
        return take_steps(world, table, memory, stats, hyper, cursor, request, False)

    return loop


@kernel
def next_choice_bits(hyper: Hyperparameters, step: int, truncated: bool) -> Bits:
    """The next step's own bits, unless a time limit leaves those to a new episode."""
    bits = draw(hyper.choice_key, step + 1)
    return draw(bits, 0) if truncated else bits


@kernel
def by_hand(action: int) -> Choice:
    return Choice(action, BY_HAND, math.nan, 0)


@kernel
def _record(request: LoopRequest, index: int, table: Table, experience: Experience, backup: Backup) -> None:
    watched = request.watched_state, request.watched_action
    record = request.records[index]
    record["step"] = experience.step
    record["episode"] = experience.episode
    record["reward"] = experience.reward
    record["episode_return"] = experience.episode_return
    record["target"] = backup.target
    record["old"] = backup.old
    record["new"] = backup.new
    record["watched"] = table.q[watched] if table.written_at[watched] == experience.step else math.nan
    record["state"] = experience.state
    record["next_state"] = experience.next_state
    record["action"] = experience.choice.action
    record["outcome"] = experience.outcome
    record["first"] = experience.episode_step == 1
    record["explored"] = experience.choice.reason == EXPLORED
    record["flipped"] = table.counts[FLIPPED] > 0
    record["terminated"] = experience.terminated
    record["truncated"] = experience.truncated
