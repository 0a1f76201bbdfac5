"""Means and their 95% intervals, gathered a batch at a time in fixed memory."""

from typing import Any, NamedTuple

import numpy as np

from qtui.envs.world import Floats, Ints

RISK = 0.05


class Moments(NamedTuple):
    """Counts, means and sums of squares of many quantities. Samples that are not finite are left out."""

    samples: Ints
    centre: Floats  # the mean, or 0 without samples
    squares: Floats  # the sum of squared distances from it

    @classmethod
    def of(cls, values: Floats) -> "Moments":
        """The first axis runs over the samples."""
        counts = np.isfinite(values)
        samples = counts.sum(axis=0)
        centre = np.where(counts, values, 0).sum(axis=0) / np.maximum(samples, 1)
        return cls(samples, centre, (np.where(counts, values - centre, 0) ** 2).sum(axis=0))

    def merged(self, other: "Moments") -> "Moments":
        samples = self.samples + other.samples
        gap, share = other.centre - self.centre, other.samples / np.maximum(samples, 1)
        squares = self.squares + other.squares + gap**2 * self.samples * share
        return Moments(samples, self.centre + gap * share, squares)

    def at(self, *index: Any) -> "Moments":
        return Moments(self.samples[index], self.centre[index], self.squares[index])

    @property
    def mean(self) -> Floats:
        return np.where(self.samples > 0, self.centre, np.nan)

    def margin(self, risk: float = RISK) -> Floats:
        """Half the width of Student's interval for the mean; NaN with fewer than two samples."""
        from scipy.special import stdtrit

        freedom = np.where(self.samples > 1, self.samples - 1, np.nan)
        distinct, which = np.unique(freedom, return_inverse=True)  # quantiles are slow, and nearly all alike
        quantile = stdtrit(distinct, 1 - risk / 2)[which].reshape(freedom.shape)
        margin: Floats = quantile * np.sqrt(self.squares / freedom / (freedom + 1))
        return margin
