"""What every command shares: the terminal, settings, and failing without a traceback."""

import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from fablewire.shared.settings import Settings

NO_MODEL = (
    "No model is set, so stories are told in their authors' words. "
    "Set FABLEWIRE_MODEL to have them narrated."
)
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text with no control characters, so that a story cannot drive the terminal."""
    return _CONTROLS.sub("", text)


def say(text: str) -> None:
    print(printable(text), flush=True)


def note(text: str) -> None:
    """For the person, rather than for whatever reads the output."""
    print(printable(text), file=sys.stderr, flush=True)


def fail(text: str) -> NoReturn:
    note(text)
    raise SystemExit(1)


def load_settings(**overrides: object) -> "Settings":
    """The settings, with those overrides that are not None."""
    from pydantic import ValidationError

    from fablewire.cli.env_file import faults_in
    from fablewire.shared.settings import Settings

    env_file = Settings.model_config["env_file"]
    if isinstance(env_file, str) and (slips := list(faults_in(Path(env_file)))):
        fail("\n".join(slips))
    try:
        settings = Settings()
    except ValidationError as error:
        names = (
            str(fault["loc"][0]).upper().removeprefix("FABLEWIRE_") for fault in error.errors()
        )
        causes = (fault["msg"].removeprefix("Value error, ") for fault in error.errors())
        faults = zip(names, causes, strict=True)
        fail("\n".join(f"FABLEWIRE_{name}: {cause}." for name, cause in faults))
    settings = settings.model_copy(update={k: v for k, v in overrides.items() if v is not None})
    # No shell expands a ~ in `.env`. A ~name that is nobody's stays as it is.
    with suppress(RuntimeError):
        settings = settings.model_copy(update={"data_dir": settings.data_dir.expanduser()})
    return settings


def find_story(name: str) -> Path:
    """A story's file, given its path or the name of an example."""
    from fablewire.examples import bundled_stories

    examples = bundled_stories()
    if Path(name).is_file():
        return Path(name)
    if name in examples:
        return examples[name]
    if Path(name).is_dir():
        fail(f'"{name}" is a folder. Name the story\'s file, such as {Path(name, "story.yaml")}.')
    fail(f'There is no story file "{name}". The examples are: {", ".join(examples)}.')


def counted(count: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun in ("entry", "story") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"
