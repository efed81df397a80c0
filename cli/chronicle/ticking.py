"""Playing a story at random."""

import random

from fablewire.cli.chronicle.scratch import scratch_playthrough
from fablewire.cli.chronicle.updates import report
from fablewire.cli.console import NO_MODEL, load_settings, note, say
from fablewire.client import Playthrough, Telling
from fablewire.shared.api.turns import Turn
from fablewire.shared.api.views import WorldView


def play_turns(story: str, count: int, seed: int | None, *, accept_splits: bool) -> None:
    settings = load_settings()
    if settings.model_for("narrator") is None:
        note(NO_MODEL)
        # Recall by meaning serves only the narrator's model, so there is nothing to download for.
        settings = settings.model_copy(update={"embedding_model": "none"})
    dice = random.Random(seed)
    with scratch_playthrough(story, settings, accept_splits=accept_splits) as playthrough:
        turn = playthrough.current().settled()
        before: WorldView | None = None
        for number in range(1, count + 1):
            if before:
                turn = _any_action(playthrough, turn, dice).settled()
            world = playthrough.world()
            say(f"Tick {number}: {turn.action.text or 'the opening'}\n\n{turn.prose.strip()}\n")
            if turn.degraded:
                say("  The model failed, so this was told in the author's words.")
            say("\n".join(report(before or world, world, turn.extraction)) + "\n")
            before = world
            if turn.ending:
                say(f"The story has ended: {turn.ending.title}")
                break


def _any_action(playthrough: Playthrough, turn: Turn, dice: random.Random) -> Telling:
    """An open world offers no choices."""
    if turn.choices:
        return playthrough.choose(dice.choice(turn.choices))
    if turn.clickables:
        return playthrough.click(dice.choice(turn.clickables))
    return playthrough.say(dice.choice(("look around", "wait")))
