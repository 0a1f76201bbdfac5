"""Opening an id from Gymnasium's registry, or from a user's package as `package:Id-v0`."""

import contextlib
import importlib
import inspect
import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.envs.registration import load_env_creator

from qtui.envs.adapters.adapt import env_world
from qtui.envs.adapters.binning import binned_world
from qtui.envs.adapters.live_env import LiveEnv
from qtui.envs.adapters.user_errors import reporting_errors
from qtui.envs.errors import InputError, unknown
from qtui.envs.ids import current_id
from qtui.envs.options import BIN_OPTIONS, BinOptions, GymnasiumOptions, brief, read_options
from qtui.envs.world import Live, World


def resolve(typed: str, other_names: Iterable[str]) -> tuple[str, tuple[str, ...]]:
    """The id as it is registered, after its `package:` if it has one, and any notes."""
    module, colon, name = typed.rpartition(":")
    if not module and name.lower().startswith("qtui/"):
        module, colon = "qtui.envs.registered", ":"
    before = set(gymnasium.registry)
    with _quietly(), _importing_from(Path.cwd()):
        _import(module)
    env_id, notes = current_id(name, sorted(gymnasium.registry, key=name.__eq__))
    if env_id:
        return f"{module}{colon}{env_id}", notes
    if module:
        own = [
            known for known, spec in gymnasium.registry.items() if str(spec.entry_point).startswith(module)
        ]
        if ids := sorted({*own, *gymnasium.registry.keys() - before}):
            raise unknown(f"id in {module}:", name[:80], ids)
        raise InputError(f"Importing {module} registers no {brief(name)}: call gymnasium.register in it.")
    lowered = [known.lower() for known in gymnasium.registry]
    near = get_close_matches(name.lower(), lowered, n=1, cutoff=0.8)
    ids = [known for known in gymnasium.registry if known.lower() in near]
    raise unknown("world", typed[:80], [*other_names, *ids])


def registered_world(env_id: str, options: Mapping[str, Any]) -> World:
    """The world of a Gymnasium id, given as `resolve` returns it."""
    keywords = dict(options)
    limit = read_options(GymnasiumOptions, {"max_episode_steps": keywords.pop("max_episode_steps", None)})
    folder = Path.cwd()
    with _quietly():
        bins = {}
        if "bins" in keywords and "bins" in (ours := _bin_options(env_id, folder)):
            bins = {name: keywords.pop(name) for name in ours if name in keywords}
        env = _make(env_id, keywords, folder)
        with reporting_errors(f"Opening {env_id}"), contextlib.closing(env):
            spec = gymnasium.spec(env_id.rpartition(":")[2])
            time_limit = limit.max_episode_steps or spec.max_episode_steps
            if bins:
                make = partial(_make, env_id, keywords, folder)
                world = binned_world(env, make, read_options(BinOptions, bins), time_limit)
                assert world.live
                trial = world.live()  # so that a broken environment fails now, and not in the middle of a run
                trial.reset(seed=0)
                trial.step(0)
            else:
                world = env_world(
                    env, partial(_live, env_id, keywords, folder), may_step=True, time_limit=time_limit
                )
    return replace(world, name=env_id, options=dict(options))


def _live(env_id: str, keywords: Mapping[str, Any], folder: Path) -> Live:
    return LiveEnv(_make(env_id, keywords, folder))


def _bin_options(env_id: str, folder: Path) -> list[str]:
    """Those that are qtui's: an environment that names one as a parameter gets it."""
    with _making(env_id, folder) as creator:
        parameters = inspect.signature(creator).parameters
        return [name for name in BIN_OPTIONS if name not in parameters]


@contextlib.contextmanager
def _making(env_id: str, folder: Path) -> Iterator[Any]:
    """The environment's class or function, with its folder importable and its errors reported."""
    module, _, name = env_id.rpartition(":")
    with (
        _importing_from(folder) if module else contextlib.nullcontext(),
        reporting_errors(f"Making {env_id}"),
    ):
        _import(module)  # a worker process starts with an empty registry
        creator: Any = gymnasium.spec(name).entry_point
        yield load_env_creator(creator) if isinstance(creator, str) else creator


def _make(env_id: str, keywords: Mapping[str, Any], folder: Path) -> Any:
    """Make the environment with no time limit. The run applies the world's, which the user can change."""
    with _making(env_id, folder) as creator:
        parameters = inspect.signature(creator).parameters
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        for keyword in keywords:
            if keyword == "render_mode":
                raise InputError("render_mode cannot be set: qtui draws the world itself.")
            if not (takes_any or keyword in parameters):
                known = [*(each for each in parameters if each != "render_mode"), "max_episode_steps"]
                raise unknown("option", keyword[:80], known)
        metadata = getattr(creator, "metadata", None)
        has_text = isinstance(metadata, dict) and "ansi" in metadata.get("render_modes", ())
        if has_text and (takes_any or "render_mode" in parameters):
            keywords = {**keywords, "render_mode": "ansi"}
        return gymnasium.make(
            env_id.rpartition(":")[2], max_episode_steps=-1, disable_env_checker=True, **keywords
        )


def _import(module: str) -> None:
    if not module:
        return
    if module.endswith(".py") or not all(part.isidentifier() for part in module.split(".")):
        raise InputError(f"{brief(module)} is not a module's name. Write it as in import: my_package:Id-v0.")
    with reporting_errors(f"Importing {module}"):
        try:
            importlib.import_module(module)
        except ModuleNotFoundError as error:
            if not f"{module}.".startswith(f"{error.name}."):
                raise
            raise InputError(f"There is no module {module} in this folder or installed.") from None


@contextlib.contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Afterwards the folder comes last: late imports find it, but its files shadow no library."""
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """What an environment prints while it is examined would land in the screen or in `--json`."""
    with (
        Path(os.devnull).open("w", encoding="utf-8") as nowhere,
        contextlib.redirect_stdout(nowhere),
        warnings.catch_warnings(action="ignore"),
    ):
        yield
