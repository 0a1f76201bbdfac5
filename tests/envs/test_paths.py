"""Paths and commands are shown as this system's users type them."""

import pytest

from qtui.envs.catalog import open_world
from qtui.envs.errors import InputError
from qtui.envs.shell import shell_line

from support.platforms import WINDOWS


def test_a_missing_file_without_a_suffix_is_named_as_it_was_typed(tmp_path):
    with pytest.raises(InputError) as refusal:
        open_world(str(tmp_path / "maze"))
    assert str(refusal.value).startswith(f"Cannot read '{tmp_path / 'maze'}'")


def test_a_command_is_quoted_for_the_shell():
    assert shell_line(["qtui", "my map.txt"]) == ('qtui "my map.txt"' if WINDOWS else "qtui 'my map.txt'")
