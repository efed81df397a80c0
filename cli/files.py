"""Writing a file whole or not at all."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from fablewire.cli.console import fail


def replace_file(path: Path, content: bytes) -> None:
    """Whatever goes wrong, an earlier file of this name is left as it was."""
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device, such as /dev/stdout, can be written to but not replaced.
            path.write_bytes(content)
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        fail(f"Cannot write {path}: {error.strerror}.")


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".fablewire-{token_hex(8)}")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
