"""Mistakes on the host's command line, each reported before anything starts."""

import socket
import sys

import pytest

from support.command_line import caller
from support.ssh import new_key


@pytest.fixture
def qtui(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("qtui.tui.serving.hosting.log_to_file", lambda: None)
    monkeypatch.delenv("SSH_ORIGINAL_COMMAND", raising=False)
    return caller(capsys, monkeypatch, tmp_path)


def test_a_port_in_use(qtui):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        port = ours.getsockname()[1]
        assert f"Port {port} is in use" in qtui(f"serve --port {port}").refusal


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("serve --port 70000", "70000 is not in the range"),
        ("serve --port 0 --max-guests 0", "0 is not in the range"),
        ("serve --port 0 clifwalking", "cliffwalking"),
        ("serve --port 0 --alpha 7", "alpha"),
        ("serve --port 0 run.qtui", "add --present"),
        ("serve --port 0 --present", "needs a terminal"),
        ("serve --port 0 --authorized-keys missing", "Cannot read missing"),
        ("serve --port 0 --authorized-keys key", "key holds no public key"),
        ("serve --port 0 --authorized-keys empty", "empty holds no public key"),
        ("serve --port 0 --host-key key.pub", "not a private key"),
        ("serve --port 0 --host-key empty", "not a private key"),
        ("serve --port 0 --host-key empty/key", "Cannot make the host key"),
        ("serve --port 0 --host-key key", "chmod 600 key"),
        ("--guest", "ssh -t"),
        ("--guest --last", "A guest starts a new run"),
        ("--guest run.qtui", "A guest starts a new run"),
    ],
)
def test_refusals(qtui, tmp_path, line, message):
    new_key(tmp_path / "key")
    (tmp_path / "key").chmod(0o644)
    (tmp_path / "empty").touch()
    assert message in qtui(line).refusal


@pytest.mark.parametrize("line", ["serve --port 0", "--guest"])
def test_windows(qtui, monkeypatch, line):
    qtui("serve --help")  # imported while this is still the true platform
    monkeypatch.setattr(sys, "platform", "win32")
    assert "run it in WSL" in qtui(line).refusal
