"""The `fablewire` command, run as a user runs it."""

import asyncio
import os
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path

FABLEWIRE = Path(sys.executable).with_name("fablewire")


@asynccontextmanager
async def up(folder, env=None, command=FABLEWIRE, *, examples=False, flags=()):
    """`fablewire up` on a free port, with its data under `folder`. Yields the process and URL."""
    env = (env or os.environ) | ({} if examples else {"FABLEWIRE_EXAMPLES": "false"})
    with (folder / "up.log").open("ab") as log:
        process = await asyncio.create_subprocess_exec(
            command,
            "up",
            "--port",
            "0",
            *flags,
            cwd=folder,
            env=env,
            stdout=asyncio.subprocess.PIPE,
            stderr=log,
        )
    try:
        greeting = (await process.stdout.readline()).decode()
        assert "http://" in greeting, (folder / "up.log").read_text()
        yield process, re.search(r"http://\S+", greeting)[0]
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()
