import pytest
from hypothesis import HealthCheck, settings

from qtui.agents.settings import LOADED_RULES, declared

from support.platforms import WINDOWS

collect_ignore = ["tui/serving"] if WINDOWS else []  # serving needs Unix

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_user_folders(tmp_path_factory, monkeypatch):
    """No test, and no program that it starts, may touch the user's own last run or preferences."""
    home = tmp_path_factory.mktemp("user")
    for kind in ("STATE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home / "state"))


@pytest.fixture(autouse=True)
def no_rules_left_loaded():
    """A rule that one test loads must not be a choice in the next."""
    yield
    if LOADED_RULES:
        LOADED_RULES.clear()
        declared.cache_clear()
