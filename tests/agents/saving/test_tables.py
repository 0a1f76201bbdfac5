import csv
import io
import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qtui.agents.saving.tables import load_table, save_table
from qtui.envs.catalog import open_world
from qtui.envs.errors import InputError
from qtui.envs.world import Action

WORLD = open_world("four-by-three")
NAMES = ["left", "down", "right", "up"]
Q = (np.arange(48).reshape(12, 4) - 20) * 0.25
FRAME = pd.DataFrame(Q, columns=NAMES)
PLACES = [divmod(state, 4) for state in range(12)]
BY_PLACE = FRAME.set_axis(map(str, PLACES)).iloc[::-1]
BY_PAIR = FRAME.rename_axis(index="state", columns="action").stack().rename("value").iloc[::-1]


def loaded(tmp_path, contents, world=WORLD):
    path = tmp_path / "q"
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return load_table(path, world)


def savetxt(q=Q, **options):
    text = io.StringIO()
    np.savetxt(text, q, **options)
    return text.getvalue()


def npy(array):
    data = io.BytesIO()
    np.save(data, array)
    return data.getvalue()


def npz(*arrays, **named):
    data = io.BytesIO()
    np.savez_compressed(data, *arrays, **named)
    return data.getvalue()


@pytest.mark.parametrize("suffix", [".csv", ".npy", ".NPY"])
@pytest.mark.parametrize("name", ["corridor", "taxi", "maximization-bias", "blackjack", "cs188-grid"])
def test_a_saved_table_comes_back_to_the_last_bit(tmp_path, name, suffix):
    world, random = open_world(name), np.random.default_rng(0)
    q = random.normal(size=world.shape) * 10.0 ** random.integers(-30, 30, world.shape)
    q[~world.legal] = np.nan
    save_table(world, q, tmp_path / f"q{suffix}")
    np.testing.assert_array_equal(load_table(tmp_path / f"q{suffix}", world), q)


def test_pandas_and_numpy_read_what_is_saved(tmp_path):
    save_table(WORLD, Q, tmp_path / "q.csv")
    save_table(WORLD, Q, tmp_path / "q.npy")
    frame = pd.read_csv(tmp_path / "q.csv")
    assert list(frame) == ["state", "place", *NAMES]
    assert frame.loc[6, ["state", "place"]].tolist() == [6, "(1,2)"]
    np.testing.assert_array_equal(frame[NAMES], Q)
    np.testing.assert_array_equal(np.load(tmp_path / "q.npy"), Q)


def test_names_are_never_formulas(tmp_path):
    actions = tuple(map(Action, ["=1+1", "+a", " @b", "-c\x1b[2J"]))
    world = replace(WORLD, actions=actions, state_names=("=HYPERLINK(1)",) * 12)
    save_table(world, np.abs(Q), tmp_path / "q.csv")
    text = (tmp_path / "q.csv").read_text()
    assert "\x1b" not in text
    assert not [cell for row in csv.reader(text.splitlines()) for cell in row if cell[0] in "=+-@ "]
    np.testing.assert_array_equal(load_table(tmp_path / "q.csv", world), np.abs(Q))


FORMS = {
    "savetxt": savetxt(),
    "savetxt with commas": savetxt(delimiter=","),
    "savetxt with a header": savetxt(Q[:, ::-1], header="up right down left", footer="the end"),
    "savetxt with a comma header": savetxt(Q[:, ::-1], header="up,right,down,left", delimiter=","),
    "savetxt with a comment": savetxt(header="0.1 0.9 500"),
    "pandas": FRAME.to_csv(),
    "pandas without an index": FRAME.to_csv(index=False),
    "pandas without a header": FRAME.to_csv(header=False),
    "pandas without names": pd.DataFrame(Q).to_csv(),
    "pandas without names or index": pd.DataFrame(Q).to_csv(index=False),
    "pandas with numbers for names": pd.DataFrame(Q, columns=np.arange(4.0)).to_csv(),
    "a second row of headings": FRAME.to_csv().replace("up\n", "up\nnumber,Q,Q,Q,Q\n"),
    "pandas printed": FRAME.to_string(),
    "pandas saved twice": FRAME.reset_index().to_csv(),
    "columns in another order": FRAME[["up", "left", "right", "down"]].to_csv(),
    "rows in another order": FRAME.sort_values("up", ascending=False).to_csv(),
    "states from 1": FRAME.set_axis(range(1, 13)).to_csv(),
    "named states": FRAME.set_axis([f"s{state}" for state in range(12)]).to_csv(),
    "arrows": FRAME.iloc[:, ::-1].to_csv(header=list("↑→↓←")),
    "initials": FRAME.iloc[:, ::-1].to_csv(header=list("URDL")),
    "compass": FRAME.iloc[:, ::-1].to_csv(header=["North", "East", "South", "West"]),
    "numbered names": FRAME.iloc[:, ::-1].to_csv(header=["a3", "a2", "a1", "a0"]),
    "numbers in another order": pd.DataFrame(Q).iloc[:, ::-1].to_csv(),
    "named states in another order": FRAME.set_axis([f"State {n}" for n in range(12)]).iloc[::-1].to_csv(),
    "sorted and saved twice": FRAME.iloc[::-1].reset_index().to_csv(),
    "cells for labels": BY_PLACE.to_csv(),
    "cells for labels, and no header": BY_PLACE.to_csv(header=False),
    "cells in the last column": BY_PLACE.assign(cell=BY_PLACE.index).to_csv(index=False),
    "cells from 1": FRAME.set_axis([f"[{r + 1} {c + 1}]" for r, c in PLACES]).iloc[::-1].to_csv(),
    "cells in two columns": FRAME.set_axis(pd.MultiIndex.from_tuples(PLACES)).iloc[::-1].to_csv(),
    "columns, then rows": FRAME.set_axis(pd.MultiIndex.from_tuples(PLACES, names=["row", "col"]))
    .swaplevel()
    .iloc[::-1]
    .to_csv(),
    "a row for each value": BY_PAIR.to_csv(),
    "json rows": json.dumps(Q.tolist()),
    "json by cell": json.dumps(Q.reshape(3, 4, 4).tolist(), indent=1),
    "json by state": json.dumps(dict(reversed(list(enumerate(Q.tolist()))))),
    "json by place and action": BY_PLACE.iloc[:, ::-1].to_json(orient="index"),
    "json by action": BY_PLACE.iloc[:, ::-1].to_json(),
    "json records": FRAME.iloc[:, ::-1].to_json(orient="records"),
    "json by pair": json.dumps({str((PLACES[s], a)): value for (s, a), value in BY_PAIR.items()}),
    "json with more in it": json.dumps({"alpha": 0.1, "q": Q.tolist()}),
    "printed": f"Final table:\n{Q}\n",
    "printed by cell": repr(Q.reshape(3, 4, 4).astype("f4")),
    "printed in narrow lines": np.array2string(Q, max_line_width=16),
    "npz": npz(Q),
    "npz with more in it": npz(visits=Q + 1, Q=Q),
    "a column of notes": FRAME.assign(best="up", visits=7).to_csv(),
    "decimal commas": FRAME.to_csv(sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(decimal=","),
    "spaced decimal commas": savetxt(fmt="%.2f").replace(".", ","),
    "tabs": FRAME.to_csv(sep="\t"),
    "a spreadsheet's": "\ufeffMy table, 2024\r\n\r\n" + FRAME.to_csv().upper().replace("\n", ",,\r\n,,\r\n"),
    "old line ends": FRAME.to_csv(lineterminator="\r"),
    "npy of float32": npy(Q.astype(">f4")),
    "npy by columns": npy(np.asfortranarray(Q)),
    "npy by cell": npy(Q.reshape(3, 4, 4)),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_table(tmp_path, form):
    np.testing.assert_array_equal(loaded(tmp_path, FORMS[form]), Q)


def test_a_first_row_of_0_1_2_3_is_not_a_header(tmp_path):
    q = np.arange(48).reshape(12, 4)
    np.testing.assert_array_equal(loaded(tmp_path, savetxt(q, fmt="%d", delimiter=",")), q)


def test_a_goal_may_be_left_empty(tmp_path):
    frame = FRAME.copy()
    frame.loc[3] = np.nan
    assert loaded(tmp_path, frame.to_csv())[2:4].tolist() == [[-3, -2.75, -2.5, -2.25], [0, 0, 0, 0]]


def test_a_labelled_table_may_leave_out_the_goal(tmp_path):
    q = loaded(tmp_path, BY_PLACE.drop("(0, 3)").to_csv())
    assert q[2:5].tolist() == [Q[2].tolist(), [0, 0, 0, 0], Q[4].tolist()]


def test_states_with_different_actions_in_columns(tmp_path):
    world = open_world("maximization-bias", {"actions": 2})
    by_position = "state,place,b1,b2\n0,(A),1,2\n1,(B),3,4\n2,(end),0,0"
    by_name = ",right,b1,b2,left\nB,,3,4,\nA,2,,,1"
    for text in by_position, by_name:
        assert loaded(tmp_path, text, world).tolist() == [[1, 2], [3, 4], [0, 0]]


REFUSALS = {
    "no rows of 4 numbers": "",
    "11 rows of values .* 12 states": savetxt(Q[1:]),
    "3 columns of values, .* 4 actions": FRAME.iloc[:, :3].to_csv(header=False),
    "5 columns": savetxt(np.c_[Q, Q[:, 0]]),
    "rows .* Transpose it": savetxt(Q.T),
    "no column 'up'": FRAME[NAMES[:3]].to_csv(),
    "state 2, down is empty or NaN": FRAME.replace(-2.75, np.nan).to_csv(),
    "state 2, down is inf": npy(np.where(Q == -2.75, np.inf, Q)),
    "line 4 has 'oops'": FRAME.to_csv().replace("-2.75", "oops"),
    "lines 2 and 3 both have state 0": FRAME.set_axis([0, 0, *range(2, 12)]).to_csv(index_label="state"),
    "'1,250' on line 1 may have a decimal comma": "1,250;2;3;4\n" * 12,
    "Use one decimal mark": "1,5;2.5;3;4\n" * 12,
    "more cells than the header": FRAME.to_csv().replace(".", ","),
    r"shape is \(4, 12\).*Transpose it": npy(Q.T),
    "objects or text": npy(Q.astype(object)),
    "cut short": npy(Q)[:-1],
    "neither UTF-8 text nor": FRAME.to_csv().encode("utf-16"),
    "too large": "0," * 1_000_000,
    "over 1 MB": npz(np.zeros(10**6)),
    "line 1 heads the columns .*Arriba.* Name them left, down, right, up": FRAME.to_csv(
        header=["Arriba", "Abajo", "Izquierda", "Derecha"]
    ),
    "heads the columns 'hoch": savetxt(header="hoch runter links rechts"),
    "two columns named 'up'": pd.concat([FRAME, FRAME["up"]], axis=1).to_csv(),
    "line 2 has 'a', which is no state.* as in '2,3'": FRAME.set_axis(list("abcdefghijkl")).to_csv(),
    r"'\(3, 0\)', which is no state": FRAME.set_axis([str(divmod(n, 3)) for n in range(12)]).to_csv(),
    "table of another world": FRAME.assign(place=BY_PLACE.index).to_csv(index_label="state"),
    r"no row for state 8 \(2,0\)": BY_PLACE.drop("(2, 0)").to_csv(),
    "Head them row and column": FRAME.set_axis(pd.MultiIndex.from_tuples(PLACES, names=["x", "y"])).to_csv(),
    "line 50 repeats": BY_PAIR.to_csv() + "0,left,1\n",
    r"is a pickle.*np\.save\('q.npy', pickle\.load": pickle.dumps(Q),
    "it is a pickle": pickle.dumps(Q, 0),
    "Name the table": npz(Q, Q),
    "damaged zip": npz(Q)[:-30],
    "not valid JSON, at line 1.*json.dump": str(dict(enumerate(Q))),
    "key '0' twice": '{"0": [1, 2, 3, 4], "0": [1, 2, 3, 4]}',
    "has no action 'hoch'": '{"0": {"hoch": 1}}',
    "needs 4 numbers": json.dumps(dict.fromkeys(range(12), 0.5)),
    r"printed \.\.\. in place": np.array2string(Q, threshold=5),
    "nested too deeply": "[" * 100_000,
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_the_cause(tmp_path, cause):
    with pytest.raises(InputError, match=cause):
        loaded(tmp_path, REFUSALS[cause])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*gone\.csv: no such file"):
        load_table(tmp_path / "gone.csv", WORLD)


SCRAPS = st.binary(max_size=4) | st.text(',;"\n\t #.-e09', max_size=4).map(str.encode)


@settings(derandomize=True, deadline=None, max_examples=600)
@given(
    st.sampled_from(sorted(FORMS)),
    st.lists(st.tuples(st.integers(0, 400), st.integers(0, 30), SCRAPS), max_size=4),
)
def test_damage_gives_a_usable_table_or_a_message(tmp_path_factory, form, edits):
    data = FORMS[form] if isinstance(FORMS[form], bytes) else FORMS[form].encode()
    for at, removed, added in edits:
        data = data[:at] + added + data[at + removed :]
    try:
        q = loaded(tmp_path_factory.getbasetemp(), data)
    except InputError:
        return
    assert q.shape == (12, 4)
    assert np.isfinite(q).all()
