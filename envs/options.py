"""A world's options: typed as NAME=VALUE, checked against a `msgspec.Struct`."""

import re
import reprlib
import tomllib
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np

from qtui.envs.errors import InputError, unknown

MAX_SIDE = 256
MAX_REWARD = 1e12

Chance = Annotated[float, msgspec.Meta(ge=0, le=1, description="a number from 0 to 1")]
Reward = Annotated[float, msgspec.Meta(ge=-MAX_REWARD, le=MAX_REWARD, description="a number within ±1e12")]
Flag = Annotated[bool, msgspec.Meta(description="true or false")]


def whole(low: int, high: int) -> msgspec.Meta:
    return msgspec.Meta(ge=low, le=high, description=f"a whole number from {low:,} to {high:,}")


Steps = Annotated[int, whole(1, 10**9)]
SideLength = Annotated[int, whole(2, MAX_SIDE)]


class Options(msgspec.Struct, frozen=True, kw_only=True):
    """The base class of a world's options.

    Each field's type carries a description, which completes "NAME must be …".
    """


class GymnasiumOptions(Options, frozen=True, kw_only=True):
    """Keywords of `gymnasium.make`. None leaves the choice to Gymnasium."""

    max_episode_steps: Steps | None = None

    def keywords(self) -> dict[str, Any]:
        return given_fields(self)


_Count = Annotated[int, whole(1, 1000)]
_Bins = Annotated[
    _Count | list[_Count],
    msgspec.Meta(description="a whole number from 1 to 1,000, or a list of one a dimension"),
]
_Bounds = Annotated[
    list[list[Reward]], msgspec.Meta(description="a [low, high] for each dimension, or [] to keep its own")
]
_Axes = Annotated[tuple[int, int], msgspec.Meta(description="the numbers of two dimensions, such as [0, 1]")]


class BinOptions(GymnasiumOptions, frozen=True, kw_only=True):
    """How to cut a `Box` of observations into states. These never reach the environment."""

    bins: _Bins | None = None
    bounds: _Bounds | None = None
    axes: _Axes | None = None  # across and up the map
    action_levels: Annotated[int, whole(2, 256)] | None = None  # of each dimension of a continuous action


BIN_OPTIONS = "bins", "bounds", "axes", "action_levels"

AnyOptions = TypeVar("AnyOptions", bound=Options)


def parse_option(text: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (name and equals and value):
        raise InputError(f"Write an option as NAME=VALUE, such as is_slippery=false, not {brief(text)}.")
    if value.lower() in ("true", "false"):  # Python spells them with a capital
        value = value.lower()
    if re.fullmatch(r"[+-]?(\.[0-9]+|[0-9]+\.)", value):  # TOML wants a digit on both sides
        return name, float(value)
    try:
        # Inside a list, nothing after the value can pass as a comment or another key.
        (parsed,) = tomllib.loads(f"value = [{value}]")["value"]
    except (ValueError, RecursionError):
        return name, value
    return name, parsed


def read_options(kind: type[AnyOptions], given: Mapping[str, Any], noun: str = "option") -> AnyOptions:
    types = {field.name: field.type for field in msgspec.structs.fields(kind)}
    values = {}
    for name, value in given.items():
        if name not in types:
            raise unknown(noun, name[:80], types)
        try:
            plain = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
            values[name] = msgspec.convert(plain, types[name])
        except msgspec.ValidationError:
            raise InputError(f"{name} must be {_wanted(types[name])}, not {brief(value)}.") from None
    return kind(**values)


def given_fields(options: Options) -> dict[str, Any]:
    """The fields that are not None."""
    return {name: value for name, value in msgspec.structs.asdict(options).items() if value is not None}


def brief(value: object) -> str:
    """A user's value for a message: short, and free of control characters."""
    try:
        return reprlib.repr(value)
    except ValueError:  # Python refuses to print a number with thousands of digits
        return "so large a number"


def _wanted(annotation: Any) -> str:
    if not hasattr(annotation, "__metadata__"):  # `X | None`
        annotation = annotation.__args__[0]
    return str(annotation.__metadata__[0].description)
