import queue
import re
import socket
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from qtui.agents.setups import set_up
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.insight import Insight, Interest
from qtui.tui.debugger.player import Player
from qtui.tui.serving import limits
from qtui.tui.serving.guests.environment import filtered
from qtui.tui.serving.guests.supervisor import paced
from qtui.tui.serving.presenting.protocol import (
    AudienceReport,
    Receiver,
    Sender,
    decode_report,
    encode_report,
)
from qtui.tui.serving.ssh import addresses
from qtui.tui.serving.ssh.keys import host_key
from qtui.tui.serving.ssh.passwords import WrongPasswords, matches, new_password


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(limits, "monotonic", lambda: clock.now)
    return clock


def test_an_allowance_refills_but_cannot_be_hoarded(clock):
    allowance = limits.TokenBucket(rate=0.25, most=3)
    assert allowance.spend(4) == -1
    clock.now = 8
    assert allowance.spend() == 1
    clock.now = 1000
    assert allowance.spend(1) == 2


def test_one_typist_never_uses_up_an_address_but_a_guesser_does(clock):
    usual = limits.Limits()
    wrong_passwords = WrongPasswords(usual.wrong_passwords_a_minute)
    for _ in range(3600):
        wrong_passwords.add("campus")
        assert not wrong_passwords.too_many("campus")
        clock.now += usual.wrong_password_delay
    for _ in range(120):
        wrong_passwords.add("campus")
    assert (wrong_passwords.too_many("campus"), wrong_passwords.too_many("elsewhere")) == (True, False)
    clock.now += 1
    assert not wrong_passwords.too_many("campus")


def test_passwords():
    passwords = {new_password() for _ in range(20)}
    assert len(passwords) == 20
    assert all(re.fullmatch(r"[a-z]{4}-[a-z]{4}-[a-z]{4}", password) for password in passwords)
    assert matches(" BAKO rimetuda", "bako-rime-tuda")
    assert not any(matches(typed, "bako-rime-tuda") for typed in ("", "-", "bako-rime", "bakö-rime-tuda"))


def test_the_host_key_is_made_once_and_is_private(tmp_path):
    path = tmp_path / "new" / "key"
    assert host_key(path).get_fingerprint() == host_key(path).get_fingerprint()
    assert path.stat().st_mode & 0o777 == 0o600
    assert list(path.parent.iterdir()) == [path]


def test_only_a_terminal_is_described_by_a_guest():
    sent = {"TERM": "../x", "LANG": "fr_FR.UTF-8", "LC_ALL": "a\n", "TEXTUAL_DRIVER": "os", "HOME": "x"}
    assert filtered(sent) == {"TERM": "xterm", "LANG": "fr_FR.UTF-8"}


def test_join_lines_name_addresses_that_others_can_reach(monkeypatch):
    cards = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "192.0.2.7", "eth0": "192.0.2.9"}
    found = {name: [SimpleNamespace(family=socket.AF_INET, address=each)] for name, each in cards.items()}
    states = {name: SimpleNamespace(isup=name != "eth0") for name in cards}
    monkeypatch.setattr(
        addresses, "psutil", SimpleNamespace(net_if_addrs=found.copy, net_if_stats=states.copy)
    )
    assert addresses.join_lines("0.0.0.0", 22) == ["ssh guest@192.0.2.7", "ssh guest@172.17.0.1"]
    assert addresses.join_lines("::1", 2222) == ["ssh -p 2222 guest@::1"]


@pytest.mark.parametrize(
    ("before", "load", "after"),
    [(0.05, 0.6, 0.06), (0.08, 0.7, 1 / 11), (0.1, 0.96, 0.12), (0.06, 0, 1 / 20), (0.45, 1, 0.5)],
)
def test_frames_slow_down_as_the_cores_fill(before, load, after):
    assert paced(before, load) == pytest.approx(after)


@pytest.mark.parametrize("interest", [Interest(), Interest((0, 0)), Interest((7, 3), errors=True)])
def test_a_report_says_what_is_on_show(interest):
    report = AudienceReport(3, 1, frozenset({interest}))
    assert decode_report(encode_report(report)) == report


def test_a_world_is_sent_once_and_stays_one_object():
    setup = set_up("taxi")
    debugger = Debugger(replace(setup, world=replace(setup.world, name="/home/ada/exam.toml")).start())
    sender, insight = Sender(), Insight(debugger.timeline.world)
    first = sender.changes(scene=debugger.scene(), insight=insight)
    debugger.next()
    scene = debugger.scene()
    second = sender.changes(scene=scene, insight=insight)
    assert sender.changes(scene=scene, insight=insight) == b""
    probabilities = setup.world.model.probability.tobytes()
    assert (probabilities in first, probabilities in second, b"/home/ada" in first) == (True, False, False)

    receiver = Receiver()
    receiver.take(first), receiver.take(second)
    assert receiver.latest["scene"].frame.world is receiver.latest["insight"].world
    np.testing.assert_array_equal(receiver.latest["scene"].frame.q, scene.frame.q)


def test_frames_held_apart_still_show_an_order_and_a_stop():
    run = set_up("cliffwalking").start()
    run.break_on("step == 40")
    player, scenes = Player(Debugger(run, speed=1000), frame_seconds=lambda: 3600), queue.SimpleQueue()
    player.on_broadcast = lambda: scenes.put(player.scene)
    player.do(Debugger.run_or_pause)
    player.start()
    seen = set()
    while (40, False) not in seen:
        scene = scenes.get(timeout=60)
        seen.add((scene.frame.step, scene.moving))
    player.close()
    assert seen - {(0, False)} == {(0, True), (40, False)}
