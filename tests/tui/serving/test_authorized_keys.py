import asyncssh
import pytest

from qtui.tui.serving.ssh.keys import authorized_keys

KEY, OTHER = (asyncssh.generate_private_key("ssh-ed25519").convert_to_public() for _ in range(2))


def read(tmp_path, options):
    """Whether KEY can log in with these options, and what the host is told."""
    lines = [OTHER.export_public_key().decode(), f"{options} {KEY.export_public_key().decode()}"]
    (tmp_path / "class").write_text("".join(lines))
    keys, faults = authorized_keys(tmp_path / "class")
    return keys.validate(KEY, "localhost", "127.0.0.1") is not None, " ".join(faults)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ('form="10.9.9.9"', "Did you mean 'from'"),
        ('no-X11-forwarding,expiry_time="20200101"', "Did you mean 'expiry-time'"),
        ('command="ls -l, pty"', "forces a command"),
        ("restrict", "forbids a terminal"),
        ("pty,restrict", "forbids a terminal"),
        ("no-pty", "forbids a terminal"),
    ],
)
def test_a_key_that_sshd_would_refuse_or_that_gets_no_app_is_named(tmp_path, options, message):
    admitted, told = read(tmp_path, options)
    assert (admitted, told.startswith("Line 2 of"), message in told) == (False, True, True)


@pytest.mark.parametrize(
    ("options", "admitted"),
    [
        ("", True),
        ("restrict,pty", True),
        ('From="10.9.9.9,127.0.0.1",environment="A=b c,form"', True),
        ('from="10.9.9.9"', False),
        ('expiry-time="20200101"', False),
    ],
)
def test_sound_options_are_obeyed(tmp_path, options, admitted):
    assert read(tmp_path, options) == (admitted, "")
