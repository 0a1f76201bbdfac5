import errno
import os

import pytest

from qtui.agents.saving.files import check_writable, replacing
from qtui.envs.errors import InputError

from support.platforms import needs_unix, needs_windows


def fill_the_disk(path):
    with replacing(path) as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    (path := tmp_path / "run.qtui").write_text("old")
    with pytest.raises(InputError, match="no space left"):
        fill_the_disk(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@needs_unix("links and modes")
def test_a_link_and_a_mode_survive(tmp_path):
    (path := tmp_path / "real").write_text("old")
    path.chmod(0o640)
    (link := tmp_path / "link").symlink_to(path)
    with replacing(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (True, "new", 0o640)


def test_checking_writes_nothing_and_names_what_is_wrong(tmp_path):
    check_writable(tmp_path / "new")
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="it is a folder"):
        check_writable(tmp_path)
    with pytest.raises(InputError, match="there is no folder"):
        check_writable(tmp_path / "gone" / "new")


@needs_windows
def test_a_file_that_another_program_holds_is_left_whole_with_advice(tmp_path):
    (path := tmp_path / "q.csv").write_text("old")
    with path.open(), pytest.raises(InputError, match="another program has it open"), replacing(path) as file:
        file.write(b"new")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
