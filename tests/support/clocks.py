"""A clock that a test moves."""


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def run_for(debugger, clock, seconds):
    end = clock.now + seconds
    while (wait := debugger.wait()) is not None and clock.now + wait < end:
        clock.now += wait
        debugger.work()
