"""The join password, and a limit on guessing it."""

import secrets

from qtui.tui.serving.limits import TokenBucket

# 80 syllables to the power of 6 is 38 bits. None of the letters is easily taken for another on a slide.
_CONSONANTS, _VOWELS = "bdfghjkmnprstvwz", "aeiou"
_REMEMBERED = 10_000  # addresses


def new_password() -> str:
    """Such as `bako-rime-tuda`."""
    return "-".join("".join(map(secrets.choice, [_CONSONANTS, _VOWELS] * 2)) for _ in range(3))


def matches(typed: str, password: str) -> bool:
    """Capitals, spaces and dashes do not matter."""
    return secrets.compare_digest(*(_letters(text) for text in (typed, password)))


def _letters(text: str) -> bytes:
    return "".join(text.lower().replace("-", " ").split()).encode()


class WrongPasswords:
    """A count of recent wrong passwords from each address."""

    def __init__(self, most_a_minute: int) -> None:
        self._most = most_a_minute
        self._buckets: dict[str, TokenBucket] = {}

    def too_many(self, address: str) -> bool:
        return address in self._buckets and self._buckets[address].spend() < 1

    def add(self, address: str) -> None:
        bucket = self._buckets.pop(address, None) or TokenBucket(self._most / 60, self._most)
        bucket.spend(1)
        self._buckets[address] = bucket
        if len(self._buckets) > _REMEMBERED:
            del self._buckets[next(iter(self._buckets))]
