"""Guests with the real OpenSSH client."""

import re
import signal

import psutil
import pytest

from support.ssh import Server, alive, step_on

LEAVE_ALTERNATE_SCREEN, MOUSE_OFF = b"\x1b[?1049l", b"\x1b[?1003l"


def last_words(terminal):
    """What stays on the terminal once the app has gone."""
    assert MOUSE_OFF in terminal.output
    return terminal.output.rpartition(LEAVE_ALTERNATE_SCREEN)[2].decode()


def test_each_guest_has_a_run_of_their_own(server):
    ada, ben = server.join(), server.join()
    ada.press("n", "n", "n")
    ben.press("a", "n")
    ada.until(r"CliffWalking +Q-learning +step 3\b")
    ben.until(r"CliffWalking +Sarsa +step 1\b")
    ada.press("q")
    assert ada.wait() == 0
    assert "qtui:" not in last_words(ada)
    ben.press("n")
    ben.until(r"step 2\b")
    assert step_on(server.join()) == 0
    assert not list(server.folder.rglob("*.qtui"))  # the host's --last


def test_size_resize_and_mouse(server):
    guest = server.join(size=(80, 24))
    guest.until(lambda: "q quit" in guest.lines[23] and guest.lines[1][79] == "╮")
    guest.resize(132, 40)
    guest.until(lambda: "q quit" in guest.lines[39] and guest.lines[1][131] == "╮")
    guest.click_on("Next")
    guest.until(r"step 1\b")


def test_a_huge_terminal_is_used_up_to_the_limit(server):
    guest = server.join(size=(420, 160))
    guest.until(lambda: "q quit" in guest.lines[149] and guest.lines[1][399] == "╮")


def test_each_guest_gets_their_own_colours_and_characters(server):
    def output(*options, term):
        guest = server.join(*options, env={"TERM": term})
        guest.until("q quit")
        return bytes(guest.output)

    true, indexed = b"38;2;", b"38;5;"
    assert true in output("-oSetEnv=COLORTERM=truecolor", term="xterm-256color")
    usual = output(term="xterm-256color")
    assert (indexed in usual, true in usual, usual.isascii()) == (True, False, False)
    plain = output("-oSetEnv=LANG=de_DE.ISO-8859-1", term="xterm")
    assert (indexed in plain, true in plain, plain.isascii()) == (False, False, True)


def test_no_key_or_menu_reaches_a_file(server):
    (server.folder / "secret.txt").write_text("SFG\n")
    before = set(server.folder.rglob("*"))
    guest = server.join()
    for steps, key in enumerate(("ctrl+s", "ctrl+o", "ctrl+e"), 1):
        guest.press(key)
        guest.until("Guests cannot read or write files")
        guest.press("ctrl+z", "ctrl+\\", "n")  # nor does it suspend or abort
        guest.until(lambda steps=steps: step_on(guest) == steps and "Guests cannot" not in guest.text)
    guest.press("w")
    guest.until("World or preset")
    guest.press("./secret.txt", "enter")
    guest.until("Only built-in worlds")
    assert set(server.folder.rglob("*")) == before


def test_a_guest_can_draw_a_map_but_not_save_it(server):
    before = set(server.folder.rglob("*"))
    guest = server.join()
    guest.press("d")
    guest.until(lambda: "Control" not in guest.text)
    guest.press("#", "ctrl+s")
    guest.until("Guests cannot")
    assert set(server.folder.rglob("*")) == before


def test_a_guest_holds_nothing_of_the_server_or_of_other_guests(server):
    server.join(), server.join()
    for guest in server.guests:
        assert guest.net_connections("inet") == []
        assert len(guest.net_connections("unix")) == 2  # the pair that wakes its own event loop


def test_a_dropped_line_leaves_nothing_and_touches_nobody(server):
    stays = server.join()
    (own,) = server.guests
    server.join().process.kill()
    stays.until(lambda: server.guests == [own])
    stays.press("n")
    stays.until(r"step 1\b")


def test_a_killed_guest_is_told_and_has_their_terminal_back(server):
    unlucky = server.join()
    (process,) = server.guests
    other = server.join()
    process.kill()
    assert unlucky.wait() == 1
    assert "qtui: Something went wrong" in last_words(unlucky)
    server.console.until("guest@127.0.0.1 crashed")
    other.press("n")
    other.until(r"step 1\b")


def test_a_flood_of_input_ends_the_visit(server):
    guest = server.join()
    guest.send("\x1b[200~" + "a" * 100_000)
    assert guest.wait() == 1
    assert "more than 8,000 bytes a second" in last_words(guest)


def test_comparing_seeds_is_held_to_a_share_of_a_core(tmp_path):
    with Server(tmp_path, "mountaincar", core_burst=0.3, core_share=0.4) as server:
        guest = server.join()
        (process,) = server.guests
        guest.press("X")
        guest.until(lambda: process.status() == psutil.STATUS_STOPPED)
        guest.press("q")
        guest.until("Q-table")
        guest.press("X")
        guest.until(lambda: process.status() == psutil.STATUS_STOPPED)

        everyone = server.process.children(recursive=True)
        server.process.kill()
        guest.until(lambda: not alive(everyone))


def test_a_crash_a_full_room_and_the_end(tmp_path):
    (tmp_path / "faulty.py").write_text(
        "import gymnasium as gym\n"
        "class Faulty(gym.Env):\n"
        "    observation_space = action_space = gym.spaces.Discrete(2)\n"
        "    def reset(self, seed=None, options=None): return 0, {}\n"
        "    def step(self, action): return 1, 0.0, False, False, {}\n"
        "gym.register('Faulty-v0', Faulty)\n"
        "from qtui.tui.debugger.debugger import Debugger\n"
        "Debugger.test = lambda self: 1 / 0\n"
    )
    with Server(tmp_path, "faulty:Faulty-v0", "--max-guests", "2", env={"PYTHONPATH": tmp_path}) as server:
        unlucky, other, late = server.join(), server.join(), server.connect()
        assert late.wait() == 1
        assert "Every place is taken (there are 2)" in late.text

        unlucky.press("t")
        assert unlucky.wait() == 1
        assert "qtui: Something went wrong" in last_words(unlucky)
        assert not re.search(rb"Traceback|ZeroDivision|\.py", bytes(unlucky.output))
        assert "ZeroDivisionError" in server.log

        server.join()
        everyone = server.process.children(recursive=True)
        server.process.send_signal(signal.SIGINT)
        assert (server.console.wait(), other.wait()) == (0, 0)
        assert "The host has stopped serving" in last_words(other)
        assert alive(everyone) == []


@pytest.mark.parametrize("typed", ["", "x", "ctrl+c"])
def test_keys_typed_before_the_app_is_up_do_no_harm(server, typed):
    guest = server.connect()
    server.console.until(lambda: server.guests)
    guest.press(typed, "q")
    assert guest.wait() == 0
