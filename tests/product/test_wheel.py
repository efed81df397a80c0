import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tests.support.commands import up
from tests.support.game import Game, body

CHECKOUT = Path(__file__).parents[2]


async def test_the_wheel_serves_and_plays_the_example_away_from_the_checkout(tmp_path):
    # By way of an sdist, which proves that too.
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")

    home = tmp_path / "venv"
    venv.create(home)
    python = home / "bin" / "python"
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        "--no-index",
    ]
    subprocess.run([*install, wheel], check=True, capture_output=True)
    # The dependencies are borrowed. A .pth file in that folder, and so the checkout, is not read.
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    where = [python, "-c", "import fablewire.shared as s; print(s.__file__)"]
    assert subprocess.check_output(where, cwd=tmp_path, text=True).startswith(str(packages))

    async with up(tmp_path, command=home / "bin" / "fablewire") as (_, url), Game(url) as game:
        (example,) = body(await game.http.get("/about"))["public_stories"]
        assert (await (await game.start(example["id"])).to_an_ending())["ending"]["title"]
        for page in ("/", "/studio"):
            assert (await game.http.get(page)).status_code == 200
