import pytest

from qtui.agents.saving.last import open_last

from support.pseudo_terminal import QTUI, PseudoTerminal


@pytest.mark.parametrize("ending", ["signal", "lost terminal"])
def test_a_drawing_under_way_is_kept_for_last(ending, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    with PseudoTerminal(QTUI, "corridor", size=(80, 24), cwd=tmp_path) as terminal:
        terminal.until("step 0")
        terminal.send("dlHlr7\rlw")  # typed ahead, through a dialog
        terminal.until("cell 0,3: wall")
        if ending == "signal":
            terminal.process.terminate()
        else:
            terminal.hang_up()
        terminal.wait()
    layout = open_last().world.layout
    assert (layout.cells, layout.rewards) == (("SHA#FG",), {"A": 7})
