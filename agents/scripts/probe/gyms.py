"""Gym and Gymnasium: retired ids open, windows do not, and an old script gets the Gym that it expects."""

from __future__ import annotations

import ast
import importlib
import re
import sys
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from types import FrameType
from typing import Any

from . import environments, loading
from .channel import note


def called_by_user() -> bool:
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code.co_filename.startswith((loading.PROBE, "<frozen")):
        frame = frame.f_back
    return bool(frame and loading.is_users(frame.f_code.co_filename))


def expects_four_values() -> bool:
    return _expects_four_values(len(loading.TREES))


@cache
def _expects_four_values(modules: int) -> bool:
    """Gym changed what `step` and `reset` return in 0.26. How the script takes them apart tells its age."""
    uses = {_use(node) for tree in loading.TREES for node in ast.walk(tree)}
    return "new step" not in uses and ("old step" in uses or "new reset" not in uses)


def _use(node: ast.AST) -> str:
    call = getattr(node, "value", None)
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)):
        return ""
    if isinstance(node, ast.Subscript):
        return "new reset" if call.func.attr == "reset" else ""
    names = getattr(node.targets[0], "elts", []) if isinstance(node, ast.Assign) else []
    plain = [name for name in names if not isinstance(name, ast.Starred)]
    if call.func.attr == "reset":
        return "new reset" if len(names) == 2 else ""
    if call.func.attr != "step":
        return ""
    return "new step" if len(plain) == 5 else "old step" if len(names) == len(plain) == 4 else ""


def _version(package: str) -> tuple[int, ...]:
    from importlib import metadata

    try:
        return tuple(map(int, re.findall(r"\d+", metadata.version(package))[:2]))
    except metadata.PackageNotFoundError:
        return ()


def _own_gym_will_do() -> bool:
    if PathFinder.find_spec("gym") is None:
        return False
    version, new = _version("gym"), _version("gym") >= (0, 26)
    broken = version >= (0, 24) and _version("numpy") >= (2,)  # it uses np.bool8
    return not version or not (broken or new == expects_four_values())


class GymFinder:
    """An import hook that serves `gym` from Gymnasium where this Python's own will not do."""

    def __init__(self) -> None:
        self._served: Any = None

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name == "gym" and not _own_gym_will_do() and PathFinder.find_spec("gymnasium"):
            from .old_gym import ServedGym

            note("This Python's Gym is missing or cannot run the script, so Gymnasium stood in for it.")
            self._served = ServedGym()
        if name == "gym.envs.toy_text.discrete" and (self._served or not PathFinder.find_spec(name, path)):
            from .old_gym import ServedDiscrete

            return ModuleSpec(name, ServedDiscrete("gymnasium" if self._served else "gym"))
        if self._served and name.partition(".")[0] == "gym":
            return ModuleSpec(name, self._served, is_package=True)
        return None


def adapt(gym: Any) -> None:
    if not hasattr(gym, "make"):
        return
    make = gym.make
    registration: Any = importlib.import_module(f"{gym.__name__}.envs.registration")
    if gym.__name__ == "gym" and _version("gym") >= (0, 24) and "numpy" in sys.modules:
        vars(sys.modules["numpy"]).setdefault("bool8", sys.modules["numpy"].bool_)

    four_values = gym.__name__ == "gym" and _version("gym") >= (0, 26) and expects_four_values()

    old = gym.__name__ == "gym" and _version("gym") < (0, 26)
    if gym.__name__ == "gym" and not hasattr(wrappers := importlib.import_module("gym.wrappers"), "Monitor"):
        vars(wrappers)["Monitor"] = lambda env, *_, **__: env

    def adapted_make(id: Any, *arguments: Any, **options: Any) -> Any:
        registry = registration.registry
        id = _current(id, list(registry if isinstance(registry, dict) else registry.env_specs))
        if options.get("render_mode") != "human":
            env = make(id, *arguments, **options)
        else:
            note("The script's window (render_mode='human') was not opened.")
            env = make(id, *arguments, **{**options, "render_mode": None})
            vars(env)["render"] = lambda *_, **__: None
        environments.introduce(env)
        if old:
            vars(env)["render"] = _without_window(env.render, env.reset)
        if four_values:
            from .old_gym import OldEnv

            return OldEnv(env)
        return env

    gym.make = adapted_make


def _without_window(render: Any, reset: Any) -> Any:
    """Old Gym's `render` opens a window unless asked for something else. It needed no reset first."""

    def rendered(mode: str = "human", **options: Any) -> Any:
        try:
            return None if mode == "human" else render(mode=mode, **options)
        except Exception as error:
            if type(error).__name__ != "ResetNeeded":
                raise
        reset()
        return render(mode=mode, **options)

    return rendered


def _current(id: Any, known: list[str]) -> Any:
    """The newest version of an id whose own version is not there."""
    if not isinstance(id, str) or id in known or not (typed := re.fullmatch(r"(.+-v)\d+", id)):
        return id
    versions = [each for each in known if re.fullmatch(re.escape(typed[1]) + r"\d+", each)]
    if not versions:
        return id
    newest = max(versions, key=lambda each: int(each[len(typed[1]) :]))
    note(f"This Python has no {id}, so the script ran on {newest}.")
    return newest
