"""`fablewire lsp`."""

from typing import Annotated

import typer

from fablewire.cli.commands.arguments import AcceptDeadEnds, AcceptSplits, AcceptUnproved, accepting
from fablewire.cli.console import load_settings


def lsp(
    accept_splits: AcceptSplits = False,
    accept_unproved: AcceptUnproved = False,
    accept_dead_ends: AcceptDeadEnds = False,
    # Some clients add it unasked.
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = False,
) -> None:
    """Be an editor's language server for story files and ink, on standard input and output."""
    from fablewire.cli.language_server.server import StoryServer
    from fablewire.polish.passes.passages.plan import Options

    accepted = accepting(accept_splits, accept_unproved, accept_dead_ends)
    StoryServer(Options.of(load_settings(), **accepted)).start_io()
