"""The arguments and flags that several commands take."""

from typing import Annotated

import typer

StoryName = Annotated[
    str,
    typer.Argument(
        metavar="STORY", help="A story file, ink, a QuestFoundry graph, or the name of an example."
    ),
]
StoryNames = Annotated[
    list[str],
    typer.Argument(
        metavar="STORY...",
        help="Story files, ink, QuestFoundry graphs, or the names of examples.",
    ),
]
AcceptSplits = Annotated[
    bool,
    typer.Option("--accept-splits", help="Keep whole any passage that many dilemmas bear on."),
]
AcceptUnproved = Annotated[
    bool,
    typer.Option("--accept-unproved", help="Accept on random play a story too large to prove."),
]
AcceptDeadEnds = Annotated[
    bool,
    typer.Option(
        "--accept-dead-ends", help="Accept, as unproved, a story that can strand a player."
    ),
]


def accepting(splits: bool, unproved: bool, dead_ends: bool) -> dict[str, bool]:
    """The flags, as polish and the client take them."""
    return {"accept_splits": splits, "accept_unproved": unproved, "accept_dead_ends": dead_ends}
