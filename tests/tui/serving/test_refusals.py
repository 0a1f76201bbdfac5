"""What the server turns away, as the real OpenSSH client sees it."""

import shlex
import socket
import subprocess

import pytest

from qtui.tui.serving.limits import Limits

from support.ssh import Server, new_key


def test_the_printed_line_and_fingerprint_are_true(server):
    assert shlex.split(server.join_line) == ["ssh", "-p", server.port, "guest@127.0.0.1"]
    guest = server.connect("-v")
    guest.until(lambda: f"Server host key: ssh-ed25519 {server.fingerprint}".encode() in guest.output)


def test_it_listens_on_loopback_alone(server):
    listeners = [each.laddr for each in server.process.net_connections() if each.status == "LISTEN"]
    assert listeners == [("127.0.0.1", int(server.port))]


def test_a_typist_does_not_lock_out_the_class(server):
    for _ in range(4):
        result = server.run("ssh", "guest@127.0.0.1", password="not-the-one")
        assert result.returncode == 255
        assert "That is not the join password" in result.stderr
    assert server.guests == []
    server.join(password=server.password.upper().replace("-", " "))


def test_there_is_no_way_in_without_the_password(server, tmp_path):
    new_key(tmp_path / "key")
    result = server.run("ssh", "-oBatchMode=yes", "guest@127.0.0.1", key=tmp_path / "key")
    assert "Permission denied (password)" in result.stderr


@pytest.mark.parametrize("terminal", ["-T", "-tt"])
def test_no_command(server, tmp_path, terminal):
    result = server.run("ssh", terminal, "guest@127.0.0.1", f"touch {tmp_path}/made")
    assert (result.returncode, result.stdout) == (1, "")
    assert "Only the app is served here" in result.stderr
    assert not (tmp_path / "made").exists()


def test_no_app_without_a_terminal(server):
    result = server.run("ssh", "-T", "guest@127.0.0.1")
    assert result.returncode == 1
    assert "ssh -t" in result.stderr


def test_no_files(server, tmp_path):
    (tmp_path / "secret").write_text("marks")
    assert "subsystem request failed" in server.run("sftp", "guest@127.0.0.1").stderr
    for protocol in ("-s", "-O"):
        assert server.run("scp", protocol, f"guest@127.0.0.1:{tmp_path}/secret", tmp_path / "copy").returncode
    assert not (tmp_path / "copy").exists()


def test_no_forwarding(server, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        ours.setblocking(False)
        target = f"127.0.0.1:{ours.getsockname()[1]}"
        assert "open failed" in server.run("ssh", "-W", target, "guest@127.0.0.1").stderr
        for listen in ("127.0.0.1:0", f"{tmp_path}/socket"):
            options = "-N", "-oExitOnForwardFailure=yes", "-R", f"{listen}:{target}"
            assert "forwarding failed" in server.run("ssh", *options, "guest@127.0.0.1").stderr
        with pytest.raises(BlockingIOError):
            ours.accept()


def test_no_agent_and_no_x11(server, tmp_path):
    agent = server.open("ssh-agent", "-D", "-a", tmp_path / "agent")
    agent.until("SSH_AUTH_SOCK")
    options = "-Y", "-oXAuthLocation=/nonexistent", f"-oForwardAgent={tmp_path}/agent"
    guest = server.join(*options, identity_agent=tmp_path / "agent", env={"DISPLAY": f"{tmp_path}/display:0"})
    assert b"X11 forwarding request failed" in guest.output
    assert [each.laddr for each in server.process.net_connections("unix") if each.laddr] == []


def test_a_connection_with_no_app_is_closed(server):
    assert "Only the app is served here" in server.run("ssh", "-N", "guest@127.0.0.1").stderr


def test_a_class_can_be_at_the_password_prompt_together(server):
    """AsyncSSH would start to drop connections at ten."""
    address = "127.0.0.1", int(server.port)
    waiting = [socket.create_connection(address) for _ in range(Limits.pending_logins_by_address)]
    try:
        assert {each.recv(7) for each in waiting} == {b"SSH-2.0"}
        with socket.create_connection(address) as one_too_many:
            assert not one_too_many.recv(100).startswith(b"SSH")
    finally:
        for each in waiting:
            each.close()
    server.console.until(lambda: len(server.process.net_connections()) == 1)


def test_an_address_that_keeps_guessing_has_to_wait(tmp_path):
    with Server(tmp_path, "--present", wrong_passwords_a_minute=3, wrong_password_delay=0) as server:
        server.run("ssh", "guest@127.0.0.1", password="not-the-one")
        assert (
            "Too many wrong passwords came from your address" in server.run("ssh", "guest@127.0.0.1").stderr
        )


def test_keys_instead_of_a_password(tmp_path):
    known, stranger, own = tmp_path / "known", tmp_path / "stranger", tmp_path / "own"
    new_key(stranger), new_key(own)
    (tmp_path / "class").write_text(f"\ufeff# the class\r\n\r\nAda Lovelace\r\n{new_key(known)}")
    with Server(tmp_path, "--present", "--authorized-keys", "class", "--host-key", "own") as server:
        assert b"Line 3 of class is not a public key" in server.console.output
        assert server.fingerprint in subprocess.check_output(["ssh-keygen", "-lf", own], text=True)
        assert "Permission denied (publickey)" in server.run("ssh", "guest@127.0.0.1", key=stranger).stderr
        server.join(key=known)
