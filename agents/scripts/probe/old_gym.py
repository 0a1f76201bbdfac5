"""`import gym`, served by Gymnasium."""

import ast
import importlib
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from qtui.agents.scripts.probe.frames import is_users

_SIZES = {"nS": "observation_space", "nA": "action_space"}


class OldEnv:
    """An environment as Gym had it: attributes show through wrappers, and `seed` is a method."""

    def __init__(self, env: Any, four_values: bool) -> None:
        vars(self).update(_env=env, _four_values=four_values, _seed=None)
        vars(self).update(action_space=env.action_space, observation_space=env.observation_space)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "_env":
            raise AttributeError(name)
        if name in ("env", "unwrapped"):
            return OldEnv(getattr(self._env, name), self._four_values)
        if name in _SIZES:
            return int(getattr(self._env, _SIZES[name]).n)
        return self._env.get_wrapper_attr(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._env.set_wrapper_attr(name, value)

    def seed(self, seed: int | None = None) -> list[int | None]:
        vars(self)["_seed"] = seed
        return [seed]

    def reset(self, *, seed: int | None = None, return_info: bool = False, options: Any = None) -> Any:
        result = self._env.reset(seed=self._seed if seed is None else seed, options=options)
        vars(self)["_seed"] = None
        return result[0] if self._four_values and not return_info else result

    def step(self, action: Any) -> Any:
        result = self._env.step(action)
        if not self._four_values:
            return result
        state, reward, terminated, truncated, info = result
        if truncated:
            info = info | {"TimeLimit.truncated": not terminated}
        return state, reward, terminated or truncated, info

    def render(self, mode: str = "human", **_: Any) -> Any:
        world = self._env.unwrapped
        if world.render_mode is not None:
            return self._env.render()
        if "ansi" not in world.metadata["render_modes"]:
            return None
        world.render_mode = "ansi"
        text = world.render()
        world.render_mode = None
        if mode == "ansi":
            return text
        sys.stdout.write(text)  # the script's own output, as Gym wrote it
        return None


class GymImporter:
    """An import hook that gives each `gym` module the contents of its namesake in Gymnasium."""

    def __init__(self, note: Callable[[str], None]) -> None:
        self._note = note
        self._four_values: bool | None = None

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name.partition(".")[0] == "gym" else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        real = importlib.import_module("gymnasium" + module.__name__.removeprefix("gym"))
        vars(module)["__getattr__"] = lambda name: self._make if name == "make" else getattr(real, name)
        self._note("The script imports gym, which is no longer maintained: qtui ran it on Gymnasium instead.")

    def _make(self, *arguments: Any, new_step_api: bool = False, **options: Any) -> Any:
        import gymnasium

        if self._four_values is None:
            self._four_values = _expects_four_values()
        env = gymnasium.make(*arguments, **options)
        return OldEnv(env, True) if self._four_values else env


def _expects_four_values() -> bool:
    """Gym changed what `step` and `reset` return in 0.26. How the script unpacks them tells its age."""
    files = {
        vars(module).get("__file__")
        for module in list(sys.modules.values())
        if isinstance(module, ModuleType)
    }
    main = Path(sys.modules["__main__"].__file__ or "")
    own = [file for file in files if file and file.endswith(".py") and is_users(file)]
    sources = [main, *(Path(file) for file in own if Path(file).is_relative_to(main.parent))]
    unpackings = {_unpacking(node) for source in sources for node in ast.walk(ast.parse(source.read_bytes()))}
    return ("step", 5) not in unpackings and (("step", 4) in unpackings or ("reset", 2) not in unpackings)


def _unpacking(node: ast.AST) -> tuple[str, int] | None:
    match node:
        case ast.Assign([ast.Tuple(names)], ast.Call(ast.Attribute(attr=method))):
            return None if any(isinstance(name, ast.Starred) for name in names) else (method, len(names))
        case ast.Subscript(ast.Call(ast.Attribute(attr="reset"))):
            return "reset", 2
    return None
