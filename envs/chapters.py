"""The chapters of Sutton & Barto's book, by which worlds, algorithms and presets are listed."""

from enum import IntEnum


class Chapter(IntEnum):
    """A chapter of Sutton & Barto. The value is its number in the second edition."""

    MARKOV_DECISION_PROCESSES = 3
    DYNAMIC_PROGRAMMING = 4
    MONTE_CARLO = 5
    TEMPORAL_DIFFERENCE = 6
    N_STEP = 7
    PLANNING = 8
    APPROXIMATION = 10
    TRACES = 12

    @property
    def heading(self) -> str:
        return f"Chapter {self.value}: {_TITLES[self]}"


_TITLES = {
    Chapter.MARKOV_DECISION_PROCESSES: "Markov decision processes",
    Chapter.DYNAMIC_PROGRAMMING: "Dynamic programming",
    Chapter.MONTE_CARLO: "Monte Carlo methods",
    Chapter.TEMPORAL_DIFFERENCE: "Temporal-difference learning",
    Chapter.N_STEP: "n-step bootstrapping",
    Chapter.PLANNING: "Planning and learning",
    Chapter.APPROXIMATION: "Control with approximation",
    Chapter.TRACES: "Eligibility traces",
}
