"""Planners over SSH."""

from support.ssh import Server


def test_a_guest_can_plan(server):
    guest = server.join()
    guest.press("w")
    guest.until("World or preset")
    guest.press("cs188-policies", "enter")
    guest.until("Policy iteration +step 0")
    guest.press("c")
    guest.until("improvement 3 flipped no arrow")


def test_a_viewer_follows_a_backup_and_looks_up_a_values_history(tmp_path):
    with Server(tmp_path, "--preset", "cs188-duel", "--present") as lecture:
        lecture.console.until("0 watching")
        viewer = lecture.join(size=(80, 24))
        lecture.console.press("e", "e", "n", "s", "s", "s")
        viewer.until(r"0\.1×\(0 \+ 0\.9×0\.72\) = 0\.0648")
        viewer.press("5")
        viewer.until("in sweep 2")
