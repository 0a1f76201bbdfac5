"""The probe's entry point: `python start.py OPTIONS`, where OPTIONS is JSON."""

import importlib.util
import os
import sys


def main() -> None:
    folder = os.path.dirname(os.path.abspath(__file__))
    if sys.path and os.path.realpath(sys.path[0]) == os.path.realpath(folder):
        del sys.path[0]  # the probe's modules must not stand in for the script's
    spec = importlib.util.spec_from_file_location(
        "qtui_probe", os.path.join(folder, "__init__.py"), submodule_search_locations=[folder]
    )
    assert spec
    sys.modules["qtui_probe"] = importlib.util.module_from_spec(spec)
    importlib.import_module("qtui_probe.running").run(sys.argv[1])


if __name__ == "__main__":
    main()
