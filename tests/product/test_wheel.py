import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path
from random import Random

import pytest
from playwright.async_api import expect

from fablewire import client
from fablewire.examples import bundled_stories
from tests.support.commands import up
from tests.support.game import Game, body, eventually

pytestmark = pytest.mark.integration

CHECKOUT = Path(__file__).parents[2]
PINNED = json.loads((CHECKOUT / "bundles/package.json").read_text())


@pytest.fixture(scope="module")
def home(tmp_path_factory, bundles):
    """A virtual environment in which the wheel is installed."""
    tmp_path = tmp_path_factory.mktemp("wheel")
    # By way of an sdist, which proves that too. That carries the bundles, so none is made again.
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True, env=without_node(tmp_path))
    (wheel,) = tmp_path.glob("*.whl")
    return installed_in(tmp_path, wheel)


def without_node(tmp_path):
    """An environment whose PATH has git alone."""
    (tmp_path / "path").mkdir()
    (tmp_path / "path/git").symlink_to(shutil.which("git"))
    return os.environ | {"PATH": str(tmp_path / "path")}


def installed_in(tmp_path, package, env=None):
    home = tmp_path / "venv"
    venv.create(home)
    python = home / "bin" / "python"
    # The dependencies are borrowed. A .pth file in that folder, and so the checkout, is not read.
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    alone = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "-I"]
    install = [python, "-m", "pip", "install", *alone, package]
    subprocess.run(install, check=True, capture_output=True, env=env)
    where = [python, "-c", "import fablewire.shared as s; print(s.__file__)"]
    assert subprocess.check_output(where, cwd=tmp_path, text=True).startswith(str(packages))
    return home


async def test_the_wheel_serves_and_plays_the_example_away_from_the_checkout(home, tmp_path):
    installed = home / "bin" / "fablewire"
    async with up(tmp_path, command=installed, examples=True) as (_, url), Game(url) as game:

        async def public():
            stories = body(await game.http.get("/about"))["public_stories"]
            return {story["id"] for story in stories} == bundled_stories().keys()

        await eventually(public)
        chance = Random(0)
        for example in bundled_stories():
            play = await game.start(example)
            assert (await play.to_an_ending(lambda choices: chance.randrange(len(choices))))[
                "ending"
            ]["title"]
        for page in ("/", "/studio", "/manual/CHANGELOG.md", "/manual/images/map.png"):
            assert (await game.http.get(page)).status_code == 200
        await assert_has_bundles(game)
    assert_checks_ink(installed, tmp_path)


async def assert_has_bundles(game):
    for bundle in ("codemirror", "dagre"):
        assert "LICENSES.txt" in (await game.http.get(f"/web/bundled/{bundle}.js")).text
    notices = (await game.http.get("/web/bundled/LICENSES.txt")).text
    assert notices.count("Permission is hereby granted") == len(PINNED["dependencies"])


def assert_checks_ink(command, folder):
    (folder / "pit.ink").write_text("* [Jump] -> pit\n* [Go] -> END\n== pit\n+ [Shout] -> pit\n")
    done = subprocess.run([command, "check", "pit.ink"], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, "FW501" in done.stderr) == (1, True), done.stderr


@pytest.mark.skipif(not os.environ.get("FABLEWIRE_TEST_FULL"), reason="builds the package afresh")
@pytest.mark.parametrize("has_node", [True, False])
async def test_an_install_from_a_git_url_serves_the_studio(has_node, bundles, visit, tmp_path):
    env = None if has_node else without_node(tmp_path)
    command = installed_in(tmp_path, f"git+{CHECKOUT.as_uri()}", env) / "bin/fablewire"
    async with up(tmp_path, command=command) as (_, url):
        page = await visit(f"{url}/studio#/new", expecting=[] if has_node else ["404"])
        await expect(page.get_by_text("No faults found").first).to_be_visible()
        await expect(page.locator(".cm-editor")).to_have_count(int(has_node))
        await expect(page.get_by_text("without Node.js")).to_have_count(int(not has_node))
        await page.close()
    assert_checks_ink(command, tmp_path)


@pytest.mark.parametrize("why", ["Node.js and npm are not on the PATH", "`npm install` failed"])
def test_with_no_libraries_a_wheel_is_built_and_says_so_and_an_sdist_is_not(why, bundles, tmp_path):
    shutil.copytree(CHECKOUT / "bundles", tmp_path / "bundles", ignore=lambda *_: ["node_modules"])
    for name in ("pyproject.toml", "README.md", "CHANGELOG.md", "CONTRIBUTING.md"):
        shutil.copy(CHECKOUT / name, tmp_path)
    (stale := tmp_path / "services/gateway/web/bundled").mkdir(parents=True)
    (stale / "codemirror.js").write_text("// Of an earlier release.")
    no_registry = {"npm_config_offline": "true", "npm_config_cache": str(tmp_path / "cache")}
    env = without_node(tmp_path) if "PATH" in why else os.environ | no_registry

    def build(target):
        command = [sys.executable, "-m", "hatchling", "build", "-t", target]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    done = build("wheel")
    assert (done.returncode, why in done.stderr) == (0, True), done.stderr
    if "PATH" in why:
        assert "A release must have the studio's libraries" in build("sdist").stderr
    (wheel,) = (tmp_path / "dist").iterdir()
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "bundled" in name]


def test_every_library_that_npm_installs_is_pinned(bundles):
    installed = json.loads((CHECKOUT / "bundles/node_modules/.package-lock.json").read_text())
    versions = {
        path.removeprefix("node_modules/"): package["version"]
        for path, package in installed["packages"].items()
        if not package.get("dev")
    }
    assert versions == PINNED["dependencies"]


def test_the_clients_types_pass_mypy(home, tmp_path):
    # Strict mypy refuses an `ignore` that is not needed, so these types are not just `Any`.
    (tmp_path / "game.py").write_text(
        f"from fablewire.client import {', '.join(client.__all__)}\n"
        + "turn: Turn = Client('').start('').current().turn\n"
        + "world: WorldView = turn  # type: ignore[assignment]\n"
    )
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", home / "bin/python"]
    done = subprocess.run([*mypy, "game.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
