"""A `SceneSource` that shows the presenter's run."""

import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import Self

from qtui.envs.errors import InputError
from qtui.tui.debugger.debugger import Debugger, Result
from qtui.tui.debugger.insight import Insight, Interest
from qtui.tui.debugger.scene import Scene
from qtui.tui.debugger.source import Order
from qtui.tui.serving.presenting.protocol import Receiver, encode_interest

_NOT_YOURS = "The presenter steers this run."


class PresenterFeed:
    """A viewer's copy of the presenter's latest scene.

    It asks for the next one only when it is ready, so a slow viewer skips frames.
    """

    on_change: Callable[[], object] = staticmethod(lambda: None)
    on_crash: Callable[[BaseException], object] = staticmethod(lambda error: None)
    busy = False

    def __init__(self, scene: Scene) -> None:
        """On its own, it shows one scene for ever."""
        self.scene, self.insight = scene, Insight()
        self._interest = Interest()
        self._closed, self._sending = threading.Event(), threading.Lock()
        self._socket: socket.socket | None = None
        self._thread: threading.Thread | None = None

    @classmethod
    def through(cls, join_socket: socket.socket, frame_seconds: Callable[[], float]) -> Self:
        connection, theirs = socket.socketpair()
        receiver = Receiver(connection.makefile("rb"))
        with join_socket, theirs:
            socket.send_fds(join_socket, [b"+"], [theirs.fileno()])
        receiver.read()
        feed = cls(receiver.latest["scene"])
        feed._socket = connection
        feed._adopt(receiver)
        feed._thread = threading.Thread(
            target=feed._follow, args=(receiver, frame_seconds), name="presenter feed", daemon=True
        )
        return feed

    def _follow(self, receiver: Receiver, frame_seconds: Callable[[], float]) -> None:
        try:
            while True:
                self._request()
                receiver.read()
                self._adopt(receiver)
                self.on_change()
                if self._closed.wait(frame_seconds()):
                    return
        except (OSError, EOFError):
            pass  # the presenter has gone, and the server is about to say so
        except BaseException as error:
            self.on_crash(error)

    def _adopt(self, receiver: Receiver) -> None:
        insight, study = receiver.latest["insight"], receiver.latest["study"]
        self.scene = receiver.latest["scene"]
        if study.world is not insight.world:
            study = Insight()
        self.insight = replace(insight, errors=study.errors, value_history=study.value_history)

    def _request(self) -> None:
        with self._sending, suppress(OSError):
            if self._socket:
                self._socket.sendall(encode_interest(self._interest))

    def start(self) -> None:
        if self._thread:
            self._thread.start()

    def set_interest(self, interest: Interest) -> None:
        if interest != self._interest:
            self._interest = interest
            if not self.scene.moving:  # else the next request is soon enough
                self._request()

    def do(self, order: Order) -> None:
        raise InputError(_NOT_YOURS)

    def ask(self, question: Callable[[Debugger], Result]) -> Future[Result]:
        raise InputError(_NOT_YOURS)

    peek = ask

    def cancel(self) -> None:
        pass

    def close(self) -> None:
        self._closed.set()
