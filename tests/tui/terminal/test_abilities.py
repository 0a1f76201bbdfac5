import pytest

from qtui.tui.terminal.abilities import detect_abilities

from support.platforms import needs_unix, needs_windows


@pytest.fixture
def detect(monkeypatch):
    def detect(**variables):
        for name in ("LC_ALL", "LC_CTYPE", "LANG", "COLORTERM", "NO_COLOR", "TMUX"):
            monkeypatch.delenv(name, raising=False)
        for name, value in ({"TERM": "xterm-256color", "LANG": "en_GB.UTF-8"} | variables).items():
            monkeypatch.setenv(name, value)
        return detect_abilities()

    return detect


@needs_unix("a locale")
@pytest.mark.parametrize(
    ("variables", "ascii_only"),
    [
        ({}, False),
        ({"LANG": "de_DE.utf8"}, False),
        ({"LANG": "", "LC_CTYPE": "UTF-8"}, False),
        ({"LANG": "kok_IN.UTF-8"}, False),
        ({"LANG": "ja_JP.UTF-8", "LC_CTYPE": "en_US.UTF-8"}, False),
        ({"LANG": ""}, True),
        ({"LANG": "POSIX"}, True),
        ({"LC_ALL": "C"}, True),
        ({"LANG": "de_DE.ISO-8859-1"}, True),
        ({"LANG": "ja_JP.UTF-8"}, True),
        ({"LC_CTYPE": "zh_CN.UTF-8"}, True),
        ({"LC_ALL": "ko_KR.UTF-8"}, True),
        ({"TERM": "linux"}, True),
        ({"TERM": "vt100"}, True),
    ],
)
def test_ascii_is_chosen_where_no_more_can_be_shown(detect, variables, ascii_only):
    assert detect(**variables).ascii_only == ascii_only


@needs_unix("TERM")
@pytest.mark.parametrize(
    ("variables", "depth"),
    [
        ({"COLORTERM": "truecolor"}, "truecolor"),
        ({"TERM": "xterm-kitty"}, "truecolor"),
        ({"TERM": "screen", "COLORTERM": "truecolor", "TMUX": "socket,1,0"}, "truecolor"),
        ({}, "256"),
        ({"NO_COLOR": ""}, "256"),
        ({"TERM": "tmux-256color"}, "256"),
        ({"TERM": "screen-256color", "COLORTERM": "truecolor"}, "256"),
        ({"TERM": "xterm"}, "standard"),
        ({"TERM": "screen"}, "standard"),
        ({"TERM": "linux"}, "standard"),
        ({"TERM": "vt100"}, "none"),
        ({"NO_COLOR": "1", "COLORTERM": "truecolor"}, "none"),
    ],
)
def test_colour_depth(detect, variables, depth):
    assert detect(**variables).depth == depth


@needs_windows
def test_windows_shows_everything_unless_asked_not_to():
    assert detect_abilities(variables={}) == (False, "truecolor")
    assert detect_abilities(ascii_only=True, variables={"NO_COLOR": "1"}) == (True, "none")
