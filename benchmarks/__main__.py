"""Runs every benchmark, and prints one table with the hardware and each method.

    python -m benchmarks [NAME ...]

Those that time something have the machine to themselves. The others run two at once.
"""

import argparse
import ast
import os
import platform
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.table import HEAD

TIMED = (
    "latency",
    "processor",
    "crowds",
    "durability",
    "small_server",
    "overload",
    "limits",
    "start_up",
    "polish",
    "state",
    "ink",
    "editing",
    "scaling",
    "narrators",
)
UNTIMED = ("footprint", "tokens", "recall", "babi", "extraction")
ON_THE_CORPUS = ("ink", "editing", "recall", "babi")


def run(name: str) -> tuple[list[str], bool]:
    """Its rows, and whether it ran to its end. Whatever it prints is shown as progress."""
    if name in ON_THE_CORPUS and not os.environ.get("FABLEWIRE_CORPUS"):
        return [f"| {name} | not run: FABLEWIRE_CORPUS is not set | | |"], True
    rows, command = [], [sys.executable, "-u", "-m", f"benchmarks.{name}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            print(f"{name}: {line}", end="", file=sys.stderr, flush=True)
            rows += [line.rstrip()] if line.startswith("| ") else []
    if process.returncode:
        rows.append(f"| {name} | failed with status {process.returncode} | | **missed** |")
    return rows, process.returncode == 0


def method(name: str) -> str:
    paragraphs = ast.get_docstring(ast.parse(Path(__file__).with_stem(name).read_text())).split(
        "\n\n"
    )
    return " ".join(word for each in paragraphs if "python -m" not in each for word in each.split())


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    named = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    system = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    return f"{cores} cores of {next(named, platform.processor())}, {system}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(TIMED + UNTIMED))
    wanted = parser.parse_args().names or TIMED + UNTIMED
    if unknown := set(wanted) - {*TIMED, *UNTIMED}:
        parser.error(f"there is no benchmark {min(unknown)}")
    results = {name: run(name) for name in TIMED if name in wanted}
    with ThreadPoolExecutor(2) as pool:
        others = [name for name in UNTIMED if name in wanted]
        results |= zip(others, pool.map(run, others), strict=True)

    print(f"\nHardware: {hardware()}\n\n{HEAD}")
    print("\n".join(row for rows, _ in results.values() for row in rows), end="\n\n")
    print("\n".join(f"- **{name}.** {method(name)}" for name in results))
    sys.exit(not all(finished for _, finished in results.values()))


if __name__ == "__main__":
    main()
