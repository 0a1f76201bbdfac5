"""Each setting's type, range and help, declared once for the command line, dialogs and saved runs."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Meta

from qtui.envs.errors import InputError, unknown

Algorithm = Literal[
    "q-learning",
    "sarsa",
    "expected-sarsa",
    "double-q",
    "n-step-sarsa",
    "sarsa-lambda",
    "q-lambda",
    "monte-carlo",
    "dyna-q",
    "dyna-q-plus",
    "prioritized-sweeping",
    "td-0",
    "td-lambda",
    "mc-prediction",
    "value-iteration",
    "policy-iteration",
    "policy-evaluation",
]
ExplorationName = Literal["epsilon-greedy", "boltzmann", "noise", "ucb"]
Backups = Literal["synchronous", "in-place"]
Decay = Literal["constant", "inverse", "linear", "exponential"]
AlphaDecay = Literal[Decay, "visits"]

# A user's rule is named by its file and a hash of its code, so that a name never changes its meaning.
_USER_RULE = re.compile(r"[\w.-]{1,60}@[0-9a-f]{8}")
LOADED_RULES: list[str] = []

POLICIES = "random", "optimal"
TABLE_POLICY = re.compile(r"[\w.-]{1,40}:eJ[A-Za-z0-9+/]{8,}=*")  # a name, and the table itself, packed

LEVEL_OF = {"epsilon-greedy": "epsilon", "boltzmann": "temperature", "noise": "noise", "ucb": "confidence"}
LARGEST = 10**15  # of any count; it is exact as a float
LARGEST_Q = 1e9  # to start from


def _about(title: str, description: str, **limits: Any) -> Meta:
    return Meta(title=title, description=description, **limits)


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A run's algorithm, hyperparameters and seed."""

    algorithm: Annotated[str, _about("algorithm", "The update rule, or a .py file of your own.")] = (
        "q-learning"
    )
    alpha: Annotated[float, _about("α", "Step size.", ge=0, le=1)] = 0.1
    gamma: Annotated[float, _about("γ", "Discount.", ge=0, le=1)] = 0.9
    exploration: Annotated[ExplorationName, _about("exploration", "How actions are chosen.")] = (
        "epsilon-greedy"
    )
    epsilon: Annotated[float, _about("ε", "The probability of exploring.", ge=0, le=1)] = 0.1
    temperature: Annotated[float, _about("τ", "Boltzmann temperature.", ge=0, le=1e9)] = 1.0
    noise: Annotated[float, _about("noise", "Scale of the normal noise added to Q.", ge=0, le=1e9)] = 1.0
    confidence: Annotated[float, _about("c", "The weight of UCB's bonus.", ge=0, le=1e9)] = 1.0
    n_steps: Annotated[int, _about("n", "Rewards in an n-step return.", ge=1, le=1000)] = 4
    trace_decay: Annotated[float, _about("λ", "How slowly eligibility traces fade.", ge=0, le=1)] = 0.9
    planning_steps: Annotated[int, _about("planning", "Replays of the model per step.", ge=0, le=1000)] = 10
    kappa: Annotated[float, _about("κ", "Dyna-Q+'s bonus for what is long untried.", ge=0, le=1e9)] = 0.001
    policy: Annotated[str, _about("policy", "The policy to evaluate, or a table's file.")] = "random"
    backups: Annotated[Backups, _about("backups", "Whether a sweep reads its own new values.")] = (
        "synchronous"
    )
    theta: Annotated[float, _about("θ", "The largest change that sweeps ignore.", ge=0, le=1e9)] = 1e-9
    alpha_decay: Annotated[AlphaDecay, _about("α decay", "How α falls: by episode, or as 1/visits.")] = (
        "constant"
    )
    alpha_floor: Annotated[float, _about("α floor", "The least that α decays to.", ge=0, le=1)] = 0.0
    exploration_decay: Annotated[Decay, _about("ε decay", "How ε, τ, c or the noise falls.")] = "constant"
    exploration_floor: Annotated[
        float, _about("ε floor", "The least that ε, τ, c or the noise decays to.", ge=0, le=1e9)
    ] = 0.0
    decay_episodes: Annotated[
        int, _about("decay over", "Episodes that a linear or exponential decay takes.", ge=1, le=LARGEST)
    ] = 1000
    initial_q: Annotated[
        float, _about("initial Q", "Every value at the start.", ge=-LARGEST_Q, le=LARGEST_Q)
    ] = 0.0
    max_steps: Annotated[
        int, _about("max steps", "An episode's time limit; 0 for none.", ge=0, le=LARGEST)
    ] = 500
    seed: Annotated[int, _about("seed", "Fixes the run completely.", ge=0, le=LARGEST)] = 0

    @property
    def level(self) -> float:
        """How much the agent explores at first: ε, the temperature, the noise or UCB's c."""
        level: float = getattr(self, LEVEL_OF[self.exploration])
        return level

    def changed(self, **changes: Any) -> "Settings":
        """These settings with some changed, from values or typed text, and all checked.

        A new α or exploration level is constant unless its decay is given too. `in_place=True` is short
        for in-place `backups`.
        """
        if "in_place" in changes:
            changes["backups"] = "in-place" if changes.pop("in_place") else "synchronous"
        changes = {name: parse(name, value) for name, value in changes.items()}
        implied: dict[str, Any] = {}
        if "alpha" in changes:
            implied |= {"alpha_decay": "constant", "alpha_floor": 0.0}
        if changes.get("alpha_decay") == "visits":
            implied["alpha_floor"] = 0.0
        level = LEVEL_OF[changes.get("exploration", self.exploration)]
        if level in changes:
            implied |= {"exploration_decay": "constant", "exploration_floor": 0.0}
        elif "exploration" in changes and self.exploration_floor > getattr(self, level):
            implied["exploration_floor"] = 0.0  # it was meant for another way of exploring
        return Settings(**msgspec.structs.asdict(self) | implied | changes)

    def __post_init__(self) -> None:
        if self.algorithm not in get_args(Algorithm) and not _USER_RULE.fullmatch(self.algorithm):
            raise unknown("algorithm", self.algorithm, get_args(Algorithm))
        if self.policy not in POLICIES and not TABLE_POLICY.fullmatch(self.policy):
            raise unknown("policy", self.policy[:40], POLICIES)
        if self.algorithm == "expected-sarsa" and self.exploration in ("noise", "ucb"):
            raise InputError(
                f"Expected Sarsa needs each action's probability, and {self.exploration} exploration has no "
                "formula for it. Use epsilon-greedy or boltzmann."
            )
        if self.alpha_decay not in ("constant", "visits") and self.alpha_floor > self.alpha:
            raise InputError(f"alpha-floor ({self.alpha_floor:g}) must not be above alpha ({self.alpha:g}).")
        if self.exploration_decay != "constant" and self.exploration_floor > self.level:
            raise InputError(
                f"exploration-floor ({self.exploration_floor:g}) must not be above "
                f"{LEVEL_OF[self.exploration]} ({self.level:g})."
            )


class Declared(NamedTuple):
    """One setting's type, choices, range and help, as `Settings` declares them."""

    annotation: Any
    kind: type
    choices: tuple[str, ...]
    meta: Meta

    @property
    def valid(self) -> str:
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        number = "a whole number" if self.kind is int else "a number"
        return f"{number} from {self.meta.ge:g} to {self.meta.le:g}"


@cache
def declared() -> Mapping[str, Declared]:
    def describe(annotation: Any) -> Declared:
        kind, meta = get_args(annotation)
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        return Declared(annotation, str if choices else kind, choices, meta)

    hints = get_type_hints(Settings, include_extras=True)
    settings = {name: describe(hints[name]) for name in Settings.__struct_fields__}
    settings["policy"] = settings["policy"]._replace(choices=POLICIES)
    return settings | {
        "algorithm": settings["algorithm"]._replace(choices=(*get_args(Algorithm), *LOADED_RULES))
    }


def offer_rule(name: str) -> None:
    """Make a user's rule one of the choices of `algorithm`, and the latest version of its file."""
    LOADED_RULES[:] = [*(other for other in LOADED_RULES if other != name), name]
    declared.cache_clear()


def file_of_rule(name: str) -> str:
    return name.partition("@")[0]


def latest_version(name: str) -> str | None:
    """The latest of the loaded rules whose file is called this, or is that of this rule."""
    file = file_of_rule(name).lower()
    return next((other for other in LOADED_RULES[::-1] if file_of_rule(other).lower() == file), None)


def shown(name: str, value: Any) -> Any:
    """A setting's value as it is written for a person: a table policy by its name alone."""
    return value.partition(":")[0] if name == "policy" else value


def flag_of(name: str) -> str:
    """A setting's option on the command line."""
    return f"--{name.replace('_', '-')}"


def parse(name: str, value: Any) -> Any:
    """One setting as its own type, from a value or from typed text."""
    if name not in declared():
        raise unknown("setting", name, declared())
    setting = declared()[name]
    text = str(value).strip()
    if name == "algorithm" and text not in get_args(Algorithm):
        if known := text if text in LOADED_RULES else latest_version(text):
            return known
        if file_of_rule(text).lower().endswith(".py"):
            raise InputError(f"{text} is not loaded. Name a rule's file with --algorithm when qtui starts.")
    if name == "policy" and TABLE_POLICY.fullmatch(text):
        return text
    if setting.choices:
        choice = text.lower().replace("_", "-")
        if choice not in setting.choices:
            raise unknown(name.replace("_", "-"), text, setting.choices)
        return choice
    try:
        return msgspec.convert(float(text), setting.annotation, strict=False)
    except (ValueError, msgspec.ValidationError):
        raise InputError(f"{name.replace('_', '-')} must be {setting.valid}, not {text!r}.") from None


def parse_count(name: str, value: Any) -> int:
    """A number of steps or episodes, typed as people do: 2500, 2,500, 2_500, 2.5k or 1e9."""
    # Only between thousands: 2,5 may well mean two and a half.
    text = re.sub(r"(?<=\d)[, ](?=\d{3}(?!\d))| (?=[kmb]$)", "", str(value).strip().lower())
    scale = {"k": "e3", "m": "e6", "b": "e9"}.get(text[-1:])
    try:
        number = float(text[:-1] + scale if scale else text)
        return int(msgspec.convert(number, Annotated[int, Meta(ge=0, le=LARGEST)], strict=False))
    except (ValueError, msgspec.ValidationError):
        raise InputError(
            f"{name} must be a whole number from 0 to {LARGEST:g}, not {str(value)!r}."
        ) from None
