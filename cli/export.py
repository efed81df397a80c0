"""`fablewire export`."""

from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fablewire.cli.console import fail, note
from fablewire.cli.files import replace_file

if TYPE_CHECKING:
    from fablewire.shared.domain.playbook import Playbook


class Format(StrEnum):
    INK = "ink"
    TWEE = "twee"
    MERMAID = "mermaid"


def export(
    playbook: Annotated[Path, typer.Argument(help="A file that `fablewire polish` wrote.")],
    to: Annotated[Format, typer.Option(case_sensitive=False, help="The format to write.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write, or else print it.")
    ] = None,
) -> None:
    """Write a playbook as ink, Twee 3 (SugarCube) or a Mermaid chart."""
    from fablewire.cli.exporters._omissions import omissions
    from fablewire.cli.exporters.ink import to_ink
    from fablewire.cli.exporters.mermaid import to_mermaid
    from fablewire.cli.exporters.twee import to_twee

    exporter = {Format.INK: to_ink, Format.TWEE: to_twee, Format.MERMAID: to_mermaid}[to]
    story = _read(playbook)
    exported = exporter(story).encode()
    for omission in omissions(story, to):
        note(f"warning: {omission}")
    if output is None:
        typer.echo(exported, nl=False)
        return
    with suppress(OSError):
        if output.samefile(playbook):
            fail(f"{output} is the playbook itself. Name another file to write.")
    replace_file(output, exported)
    note(f"Wrote {output}.")


def _read(path: Path) -> "Playbook":
    import json

    from fablewire.shared.domain.integrity import playbook_fault
    from fablewire.shared.domain.playbook import Playbook
    from fablewire.shared.errors import Refusal

    try:
        content = path.read_bytes()
        # Shells and editors on Windows leave a byte order mark, or UTF-16.
        text = content.decode(json.detect_encoding(content))
        if not text.strip():
            fail(f"{path} is empty. Write it again with `fablewire polish`.")
        if '"fablewire.playbook"' not in text:
            fail(
                f"{path} is not a playbook. If it is a story, polish it first:\n"
                f"  fablewire polish {path} -o playbook.json"
            )
        playbook = Playbook.from_bytes(text.encode())
    except OSError as error:
        fail(f"Cannot read {path}: {error.strerror}.")
    except UnicodeError:
        fail(f"{path} is not a playbook: it is not Unicode text.")
    except Refusal as refusal:
        fail(f"{path}: {refusal}")
    if fault := playbook_fault(playbook):
        fail(f"{path} is damaged: it {fault}. Polish it again.")
    return playbook
