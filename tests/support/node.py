"""Node.js, with the packages of tests/node/package.json."""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from filelock import FileLock

FOLDER = Path(__file__).parents[1] / "node"
BUNDLES = Path(__file__).parents[2] / "bundles"


def _installed():
    wanted = json.loads((FOLDER / "package.json").read_text())["devDependencies"]
    manifests = {name: FOLDER / "node_modules" / name / "package.json" for name in wanted}
    found = {n: json.loads(m.read_text())["version"] for n, m in manifests.items() if m.exists()}
    return found == wanted


def _do_without(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


class _Host:
    """One process for many scripts. It is replaced after any that fails or is interrupted."""

    def __init__(self, program):
        self._command = [program, "--max-semi-space-size=64", FOLDER / "host.js"]
        self._process, self._lock = None, threading.Lock()

    def run(self, script, given):
        request = json.dumps({"script": script, "input": json.dumps(given)})
        with self._lock:
            try:
                done = self._ask(request)
                assert not done["failed"], done["errors"]
            except BaseException:
                self.stop()
                raise
        return json.loads(done["output"])

    def stop(self):
        if process := self._process:
            self._process = None
            process.kill()
            process.communicate()

    def _ask(self, request):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self._process = self._process or subprocess.Popen(self._command, **pipes)
        print(request, file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        assert answer, f"Node.js ended with the code {self._process.wait()}"
        return json.loads(answer)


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

    host = _Host(program)
    yield host.run
    host.stop()


@pytest.fixture(scope="session")
def bundles():
    """The studio's libraries are bundled, and up to date."""
    with FileLock(BUNDLES / "node_modules" / ".lock"):
        done = subprocess.run(
            [sys.executable, BUNDLES / "build.py"], capture_output=True, text=True
        )
    if done.returncode:
        _do_without(done.stderr)
