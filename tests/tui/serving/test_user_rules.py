"""A host's own rule, as guests and viewers see it."""

import pytest

from support.ssh import Server


@pytest.mark.parametrize("presenting", [False, True])
def test_the_class_sees_the_hosts_lines(tmp_path, presenting):
    (tmp_path / "mine.py").write_text("def update(Q, s, a):\n    Q[s, a] = 6 + 1\n")
    with Server(tmp_path, "--algorithm", "mine.py", *(["--present"] if presenting else [])) as server:
        guest = server.join()
        (server.console if presenting else guest).press("n")
        guest.until(r"mine.py +step 1\b")
        guest.until(r"= 6 \+ 1 = \[7\]")
