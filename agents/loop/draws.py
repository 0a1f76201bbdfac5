"""Random numbers as a function of a key and an index (SplitMix64).

There is no generator state to save or rewind, and two runs with one seed get the same numbers
on the same step whatever they did before.
"""

import math

import numpy as np

from qtui.agents.loop.kernel import kernel
from qtui.envs.world import Floats

Bits = np.uint64

INCREMENT = Bits(0x9E3779B97F4A7C15)
FIRST_MIX = Bits(0xBF58476D1CE4E5B9)
SECOND_MIX = Bits(0x94D049BB133111EB)
_LOW_HALF = Bits(0xFFFFFFFF)

# A seed's separate streams.
CHOICES, RULE, OUTCOMES, STARTS, TESTS = range(5)


@kernel
def draw(key: Bits, index: int) -> Bits:
    """64 random bits, which can be the key of further draws."""
    bits = key + Bits(index + 1) * INCREMENT
    bits = (bits ^ (bits >> Bits(30))) * FIRST_MIX
    bits = (bits ^ (bits >> Bits(27))) * SECOND_MIX
    return bits ^ (bits >> Bits(31))


@kernel
def stream(seed: int, purpose: int) -> Bits:
    return draw(draw(Bits(0), seed), purpose)


@kernel
def uniform(bits: Bits) -> float:
    """Strictly between 0 and 1, from the high half of the bits."""
    return (float(np.int64(bits >> Bits(32))) + 0.5) * 2.0**-32


@kernel
def below(bits: Bits, count: int) -> int:
    """One of 0 … count - 1, from the low half of the bits, so independent of `uniform`."""
    return int(np.int64(((bits & _LOW_HALF) * Bits(count)) >> Bits(32)))


def _ziggurat() -> tuple[Floats, Floats]:
    """The widths of 256 layers of equal area under exp(-x²/2), and the curve's height at each."""
    area = _TAIL * math.exp(-(_TAIL**2) / 2) + math.sqrt(math.pi / 2) * math.erfc(_TAIL / math.sqrt(2))
    widths = [area / math.exp(-(_TAIL**2) / 2), _TAIL]  # the lowest layer's area takes in the tail
    while len(widths) < _LAYERS:
        widths.append(math.sqrt(-2 * math.log(area / widths[-1] + math.exp(-(widths[-1] ** 2) / 2))))
    return np.array([*widths, 0.0]), np.array([math.exp(-(width**2) / 2) for width in (*widths, 0.0)])


_LAYERS, _TAIL = 256, 3.6541528853610088  # where the tail must begin for the layers to end at the peak
_WIDTHS, _HEIGHTS = _ziggurat()


@kernel
def normal(bits: Bits) -> float:
    """A standard normal draw, by Marsaglia and Tsang's ziggurat: 98 in 100 need one comparison."""
    while True:
        layer = below(bits, _LAYERS)
        x: float = (2 * uniform(bits) - 1) * _WIDTHS[layer]
        if abs(x) < _WIDTHS[layer + 1]:
            return x
        bits = draw(bits, 0)
        if layer == 0:
            return math.copysign(_in_the_tail(bits), x)
        if _HEIGHTS[layer] + uniform(bits) * (_HEIGHTS[layer + 1] - _HEIGHTS[layer]) < math.exp(-x * x / 2):
            return x
        bits = draw(bits, 0)


@kernel
def _in_the_tail(bits: Bits) -> float:
    while True:
        beyond = -math.log(uniform(bits)) / _TAIL
        if -2 * math.log(uniform(bits << Bits(32))) > beyond * beyond:
            return _TAIL + beyond
        bits = draw(bits, 0)
