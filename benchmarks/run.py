"""Every benchmark, or those named, each in a process of its own. Leave the machine idle meanwhile."""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = (
    "features",
    "learning",
    "live",
    "history",
    "autosave",
    "terminal",
    "serving",
    "compare",
    "scripts",
    "defaults",
)

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\n### {name}\n", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
