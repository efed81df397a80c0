"""Node.js, with the packages of tests/node/package.json."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

FOLDER = Path(__file__).parents[1] / "node"


def _installed():
    wanted = json.loads((FOLDER / "package.json").read_text())["devDependencies"]
    manifests = {name: FOLDER / "node_modules" / name / "package.json" for name in wanted}
    found = {n: json.loads(m.read_text())["version"] for n, m in manifests.items() if m.exists()}
    return found == wanted


def _do_without(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def node():
    """Runs a script of tests/node, with JSON in and JSON out."""
    program, npm = shutil.which("node"), shutil.which("npm")
    if not (program and npm):
        _do_without("Node.js and npm are not installed")
    (FOLDER / "node_modules").mkdir(exist_ok=True)
    with FileLock(FOLDER / "node_modules" / ".lock"):
        if not _installed():
            flags = ["--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
            done = subprocess.run([npm, "install", *flags], cwd=FOLDER, capture_output=True)
            if done.returncode:
                _do_without(f"npm could not install the test packages: {done.stderr.decode()}")

    def run(script, given):
        done = subprocess.run(
            [program, FOLDER / script], input=json.dumps(given).encode(), capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()
        return json.loads(done.stdout)

    return run
