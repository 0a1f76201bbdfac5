import contextlib
import io
import json
import sys
import tracemalloc
import zipfile
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qtui.agents import start, train
from qtui.agents.saving import archive
from qtui.agents.saving.run_file import open_run, save_run
from qtui.envs.errors import InputError

PRESENT = "run-0/step-30"
ALGORITHMS = [
    "dyna-q",
    "n-step-sarsa",
    "double-q",
    "sarsa-lambda",
    "monte-carlo",
    "dyna-q-plus",
    "prioritized-sweeping",
    "td-lambda",
    "mc-prediction",
]
seeded = settings(derandomize=True, deadline=None, max_examples=300)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged") / "run.qtui"


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    """So that an index which slipped through raises, where compiled code would crash."""
    monkeypatch.setattr("qtui.agents.loop.compiler.ready", lambda kind: None)


@cache
def saved(path, algorithm="dyna-q", world="four-by-three"):
    run = start(world, algorithm=algorithm, planning_steps=2, max_steps=12)
    run.break_on("reward > 99")
    run.advance(steps=9)
    run.move(0)
    run.change(alpha=0.4)
    run.advance(steps=20)
    run.history.checkpoints[1:] = []
    save_run(run, path)
    return path.read_bytes()


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as file:
        arrays = {name[:-4]: np.load(file.open(name)) for name in file.namelist()[1:]}
        return json.loads(file.read("run.json")), arrays


def write(path, header, arrays):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("run.json", json.dumps(header))
        for name, array in arrays.items():
            with file.open(f"{name}.npy", "w") as member:
                np.save(member, array)


def refused_or_usable(path):
    with contextlib.suppress(InputError):
        run = open_run(path)
        run.advance(steps=15)
        for step in (11, 1):
            run.go_to(step)
            assert run.frame().step in (step, run.earliest)


@seeded
@given(st.integers(0, 20_000), st.integers(0, 40), st.binary(max_size=8))
def test_damaged_bytes_are_refused_or_change_nothing(path, at, removed, added):
    data = saved(path)
    at %= len(data)
    path.write_bytes(data[:at] + added + data[at + (removed or len(added)) :])
    with contextlib.suppress(InputError):
        np.testing.assert_array_equal(open_run(path).q, parts_of(data)[1][f"{PRESENT}/table/q"])


def places_in(value):
    for key, inner in enumerate(value) if isinstance(value, list) else value.items():
        yield value, key
        if isinstance(inner, list | dict):
            yield from places_in(inner)


@pytest.mark.parametrize("value", [-2, 0, 12, 2**70, float("nan"), None, [], ""])
def test_no_value_in_the_header_gets_past_the_checks(path, value):
    header, arrays = parts_of(saved(path))
    for holder, key in list(places_in(header)):
        holder[key], original = value, holder[key]
        with path.open("wb") as file:
            archive.write_archive(file, json.dumps(header).encode(), arrays)
        refused_or_usable(path)
        holder[key] = original


@seeded
@given(st.sampled_from(ALGORITHMS), st.sampled_from(["four-by-three", "maximization-bias"]), st.data())
def test_no_value_in_an_array_gets_past_the_checks(path, algorithm, world, data):
    header, arrays = parts_of(saved(path, algorithm, world))
    array = arrays[data.draw(st.sampled_from([name for name in arrays if arrays[name].size]))]
    column = array[data.draw(st.sampled_from(array.dtype.names))] if array.dtype.names else array
    value = data.draw(st.sampled_from([-1, 0, 3, 4, 12, 48, 49, 30_000, np.nan, np.inf]))
    with np.errstate(all="ignore"):
        column.flat[data.draw(st.sampled_from([0, -1, slice(None)]))] = np.array(value).astype(column.dtype)
    write(path, header, arrays)
    refused_or_usable(path)


@pytest.mark.parametrize(
    ("name", "field", "value", "part"),
    [
        ("world-0/next_state", None, -1, "world-0/next_state"),
        ("world-0/next_state", None, 12, "world-0/next_state"),
        ("world-0/start", None, 0, "world-0/start"),
        ("world-0/states", None, 0, "the layout"),
        (f"{PRESENT}/memory/size", None, 49, "memory"),
        (f"{PRESENT}/memory/size", None, -1, "memory"),
        (f"{PRESENT}/memory/slots", None, 48, "memory"),
        (f"{PRESENT}/memory/slots", None, 0, "memory"),
        (f"{PRESENT}/memory/entries", "next_state", -1, "memory"),
        (f"{PRESENT}/memory/entries", "action", 4, "memory"),
        (f"{PRESENT}/tally/doublings", None, -1, "the curve"),
        (f"{PRESENT}/table/counts", None, -1, "the count of writes"),
    ],
)
def test_an_index_out_of_range_is_named(path, name, field, value, part):
    header, arrays = parts_of(saved(path))
    (arrays[name][field] if field else arrays[name])[...] = value
    write(path, header, arrays)
    with pytest.raises(InputError, match=f"damaged: .*{part} is not valid"):
        open_run(path)


def test_a_world_with_no_time_at_all(path):
    header, arrays = parts_of(saved(path))
    header["worlds"][0]["time_limit"] = 0
    write(path, header, arrays)
    with pytest.raises(InputError, match="the time limit is not valid"):
        open_run(path)


def test_more_episodes_than_the_curve_holds(path):
    save_run(train("maximization-bias", episodes=600), path)
    header, arrays = parts_of(path.read_bytes())
    write(path, header, {name: 0 * array if "doublings" in name else array for name, array in arrays.items()})
    with pytest.raises(InputError, match="the curve is not valid"):
        open_run(path)


@pytest.mark.parametrize("doublings", [-1, 100])
def test_a_planner_with_a_curve_of_episodes(path, doublings):
    save_run(train("corridor", algorithm="value-iteration", steps=30), path)
    header, arrays = parts_of(path.read_bytes())
    arrays["run-0/step-0/tally/doublings"][...] = doublings
    write(path, header, arrays)
    with pytest.raises(InputError, match="the curve is not valid"):
        open_run(path)


@pytest.mark.parametrize(
    "change", [np.ravel, np.transpose, np.float32, lambda q: q[1:], lambda q: q.astype(object)]
)
def test_a_table_of_another_shape_or_type(path, change):
    header, arrays = parts_of(saved(path))
    write(path, header, arrays | {f"{PRESENT}/table/q": change(arrays[f"{PRESENT}/table/q"])})
    with pytest.raises(InputError, match=r"the (shape|type) of .*table/q"):
        open_run(path)


@pytest.mark.parametrize("live", [False, True])
def test_a_world_that_a_file_names_is_never_imported(path, tmp_path, monkeypatch, live):
    (tmp_path / "named_by_file.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    header, arrays = parts_of(saved(path))
    header["worlds"][0] |= {"name": "named_by_file:World-v0", "live": live}
    write(path, header, arrays)
    with pytest.raises(InputError, match="name the world") if live else contextlib.nullcontext():
        open_run(path).advance(steps=5)
    assert "named_by_file" not in sys.modules


def test_a_newer_file_says_to_upgrade(path):
    write(path, {"format": "qtui run", "version": 2}, {})
    with pytest.raises(InputError, match=r"newer qtui .* Upgrade"):
        open_run(path)


@pytest.mark.parametrize(
    ("data", "cause"), [(b"", "not a saved run"), (b"SFG", "not a saved run"), (b"PK\3\4", "cut short")]
)
def test_other_files(path, data, cause):
    path.write_bytes(data)
    with pytest.raises(InputError, match=cause):
        open_run(path)


@pytest.mark.parametrize(("declared", "cause"), [(None, "too large to open"), (100, "damaged")])
def test_a_file_that_unpacks_hugely_is_refused_unread(path, declared, cause):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr("run.json", b" " * 33_000_000)
        file.getinfo("run.json").file_size = declared or 33_000_000
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=cause):
            open_run(path)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()
