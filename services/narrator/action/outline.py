"""What a turn has to tell, in order, in the author's words."""

from dataclasses import dataclass
from typing import Literal

from fablewire.narrator.action.wording import say
from fablewire.shared.api.context import TurnContext
from fablewire.shared.language.phrases import Phrase
from fablewire.shared.plot.lines import OPENING, line_id
from fablewire.shared.plot.playbook import Injection


@dataclass(frozen=True, slots=True)
class Cue:
    """One thing to tell. `fixed` is told as it stands; `action` stands for the player's own."""

    kind: Literal["fixed", "beat", "colour", "bridge", "injection", "action"]
    text: str = ""
    injection: Injection | None = None
    id: str = ""
    """Of its first line. A cue with no text holds the place of a command, or of tags."""


def follows_the_plot(context: TurnContext) -> bool:
    return context.plot.entering or context.action.kind in ("opening", "choice")


def outline(context: TurnContext) -> list[Cue]:
    opening = context.opening.strip() if context.action.kind == "opening" else ""
    body = _passage(context) if follows_the_plot(context) else [Cue("action")]
    told = {beat.id for reading in context.plot.readings for beat in reading.beats}
    before: list[Cue] = []
    after: list[Cue] = []
    for due in context.injections:
        cuts_in = due.awareness == "interruption" and not (
            context.plot.entering and due.after_beat in told
        )
        # An ending keeps the last word.
        early = cuts_in or (context.plot.entering and context.plot.ending is not None)
        cue = Cue("injection", due.text.strip(), due, line_id("event", due.id))
        (before if early else after).append(cue)
    return [*([Cue("fixed", opening, id=OPENING)] if opening else []), *before, *body, *after]


def _passage(context: TurnContext) -> list[Cue]:
    cues, plot = [], context.plot
    for number, reading in enumerate((*plot.readings, None)):
        for phrase, handled in ((Phrase.TAKE, plot.picked), (Phrase.DROP, plot.dropped)):
            keys = (key for key, before in handled.items() if before == number)
            if things := [*filter(None, map(context.world.entities.get, keys))]:
                cues.append(Cue("beat", say(context.manner, phrase, things=things)))
        if reading is None:
            break
        if colour := reading.passage.colour.strip():
            cues.append(Cue("colour", colour, id=reading.passage.id))
        for beat in reading.beats:
            key = line_id(beat.role, beat.id)
            fixed, summary = (beat.text or "").strip(), beat.summary.strip()
            if summary and not fixed:
                cues.append(Cue("beat", summary, id=key))
            elif fixed or beat.tags or beat.role == "command":
                cues.append(Cue("fixed", fixed, id=key))
    odds = [f"{name} was left {state}." for name, state in plot.overruled.items()]
    if plot.returns_to and next((cue.kind for cue in cues if cue.text), "") == "fixed":
        odds.append("The player has wandered off.")
    return [Cue("bridge", " ".join(odds)), *cues] if odds else cues
