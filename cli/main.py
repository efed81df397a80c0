"""The `fablewire` command.

Commands import what they need when they run, so that `--help` answers at once.
"""

import gc
import io
import os
import sys

import typer

from fablewire.cli.commands import (
    authoring,
    canon,
    dead_letters,
    doctor,
    export,
    ids,
    lsp,
    play,
    serving,
    strings,
    testing,
)

app = typer.Typer(
    help="A backend for story games.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(serving.up)
app.command()(play.play)
app.command()(authoring.new)
app.command()(authoring.schema)
app.command()(authoring.check)
app.command()(testing.test)
app.command()(lsp.lsp)
app.command()(authoring.polish)
app.command()(strings.strings)
app.command()(ids.ids)
app.command()(export.export)
app.command()(canon.tick)
app.command()(canon.ingest)
app.command()(serving.serve)
app.command()(serving.migrate)
app.command()(doctor.doctor)
app.add_typer(dead_letters.app, name="dead-letters")


def main() -> None:
    # A name that the terminal's encoding lacks is no reason to stop.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # NumPy's BLAS reserves a stack and a buffer for each core, and our matrices are small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage. A server sets its own once it has started.
    gc.set_threshold(100_000)
    app()
