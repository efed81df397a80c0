"""From a path on the command line to a playbook, or to its diagnostics and an exit."""

import gc
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Final, NoReturn

from fablewire.cli.console import counted, fail, load_settings, note
from fablewire.cli.several import progress

if TYPE_CHECKING:
    from fablewire.polish.passes.passages.plan import Options
    from fablewire.polish.phases import Draft
    from fablewire.shared.diagnostics import Diagnostic
    from fablewire.shared.plot.playbook import Playbook

_PLAYBOOK: Final = re.compile(r'"format"\s*:\s*"fablewire\.playbook"')


def compiled(path: Path, accepted: dict[str, bool], *, translated: bool = True) -> "Playbook":
    """With no model. Shows its warnings, or its errors and stops."""
    with without_collection():
        from fablewire.polish.codes import in_file
        from fablewire.polish.compiler import enter, finished, run_phases
        from fablewire.polish.passes.passages.plan import Options
        from fablewire.shared.errors import Refusal

        name, settings = printable_name(path), load_settings()
        options = Options.of(settings, **accepted)
        try:
            source = read_sources(path, translated=translated)
            playbook = finished(run_phases(enter(source, name, options), name), name)
        except Refusal as refusal:
            refused(refusal.problem.diagnostics)
    show(in_file(playbook.warnings, name))
    return playbook


def read_playbook(path: Path) -> "Playbook | None":
    """None if the file is not a playbook, and so may be a story."""
    import json

    from fablewire.shared.errors import Refusal
    from fablewire.shared.language import fault_in_any_language
    from fablewire.shared.plot.playbook import Playbook

    try:
        content = path.read_bytes()
        # Shells and editors on Windows leave a byte order mark, or UTF-16.
        text = content.decode(json.detect_encoding(content))
        if not _PLAYBOOK.search(text):
            return None
        playbook = Playbook.from_bytes(text.encode())
    except OSError as error:
        fail(f"Cannot read {path}: {error.strerror}.")
    except UnicodeError:
        return None
    except Refusal as refusal:
        fail(f"{path}: {refusal}")
    if fault := fault_in_any_language(playbook):
        fail(f"{path} is damaged: it {fault}. Polish it again.")
    return playbook


@contextmanager
def without_collection() -> Iterator[None]:
    """Compiling makes many objects and no cycles, and the collector would walk them for nothing."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def printable_name(path: Path) -> str:
    return str(path).encode(errors="replace").decode()


def read_sources(path: Path, *, translated: bool = True) -> bytes:
    """The story, with the files that it names and the translations that are beside it."""
    from fablewire.shared.api.gathering import gathered
    from fablewire.shared.api.sources import strays_beside, translations_beside

    for stray in strays_beside(path) if translated else ():
        note(
            f"{printable_name(stray)} is not used: it is not named for a language, as fr or pt-BR."
        )
    try:
        translations = translations_beside(path) if translated else {}
        return gathered(path, read_file(path)).but(translations=translations).to_bytes()
    except OSError as error:
        fail(f"Cannot read {error.filename}: {error.strerror}.")


def read_file(path: Path) -> bytes:
    from fablewire.shared.api.stories import STORY_BYTES

    try:
        # A database that is in use keeps its latest changes in a second file.
        if Path(f"{path}-wal").exists() and path.stat().st_size <= STORY_BYTES:
            return _read_database(path)
        with path.open("rb") as file:
            return file.read(STORY_BYTES + 1)
    except OSError as error:
        fail(f"Cannot read {path}: {error.strerror}.")


def _read_database(path: Path) -> bytes:
    import sqlite3

    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
            return db.serialize()
    except sqlite3.Error as error:
        fail(f"Cannot read {path}: {error}.")


def show(diagnostics: Iterable["Diagnostic"]) -> None:
    for diagnostic in diagnostics:
        note(str(diagnostic))


def proved(path: Path, options: "Options", title: str) -> tuple["Draft", "Playbook"]:
    """With no model, and with its progress shown. Raises a `Refusal` that has its faults."""
    from fablewire.polish.compiler import enter, finished, run_phases

    name, source = printable_name(path), read_sources(path)
    with progress(title) as step:
        step("reading")
        draft = enter(source, name, options)
        step("proving")
        draft = run_phases(draft, name)
        return draft, finished(draft, name)


def refused(diagnostics: tuple["Diagnostic", ...]) -> NoReturn:
    # On a terminal, what comes last is what is seen.
    show(sorted(diagnostics, key=lambda diagnostic: diagnostic.severity == "error"))
    errors = sum(diagnostic.severity == "error" for diagnostic in diagnostics)
    fail(f"{counted(errors, 'error')}, {counted(len(diagnostics) - errors, 'warning')}.")
