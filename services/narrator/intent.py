"""What a typed action asks for, as far as its first words say. The rules are English ones."""

import re
from dataclasses import dataclass
from typing import Final, Literal

from fablewire.shared.api.turns import Action

Verb = Literal["look", "go", "take", "drop", "give", "wait", "inventory", "other"]

_PREAMBLE: Final = re.compile(
    r"(?:(?:(?:i['’]m|i am|we['’]re|we are)(?= (?:\w+ing|about to)\b)|i['’]d like to"
    r"|i(?:['’]ll| will)?|we(?:['’]ll| will)?|let['’]s|let me|please|then|now"
    r"|(?:try|want|decide|about) to|going to(?! (?:the|an?|my|your|his|her|their|our)\b)"
    r"|carefully|quickly|quietly|slowly)[\s,]+(?=\S))*",
    re.IGNORECASE,
)
_FORMS: Final[tuple[tuple[Verb, str], ...]] = (
    ("inventory", r"i|inv|(?:(?:check|show|open|take)(?: my)? )?inventory|what am i carrying"),
    ("look", r"l|where am i|(?:take a )?look(?: (?:around|about|round)(?: (?:me|here))?)?"),
    (
        "look",
        r"(?:(?:take a (?:closer )?)?look(?: closely| closer)?"
        r" (?:at|over|around|round|in|inside|into)"
        r"|(?:peer|stare|gaze|glance) at|examine|inspect|x|l) (?P<thing>.+)",
    ),
    ("look", r"look (?!(?:for|after|up|down|away|back|out|under|behind|to)\b)(?P<thing>.+)"),
    ("wait", r"z|(?:wait|rest|sleep|nap|doze|(?:take|have) a (?:nap|rest))(?: .*)?"),
    ("other", r"(?:get|take|give|go) (?:on|off|up|out|ahead|ready)(?: (?:my|the) .*)?"),
    ("give", r"(?:give|hand|pass|offer)(?: over| back)? (?P<thing>.+?) to (?P<other>.+)"),
    ("give", r"(?:give|hand)(?: (?P<thing>.+))?"),
    ("take", r"pick (?P<thing>.+) up"),
    ("take", r"(?:take|get|grab|pick up)(?: (?P<thing>.+?))?(?: from .+)?"),
    ("drop", r"(?:put|set) (?P<thing>.+) down"),
    ("drop", r"(?:drop|put down|set down|discard)(?: (?P<thing>.+))?"),
    (
        "go",
        r"(?:go|walk|run|head|travel|move|return|enter)(?: back| over| down| up)?"
        r"(?: (?:to|into|towards?|inside))?(?: (?P<thing>.+))?",
    ),
)


@dataclass(frozen=True, slots=True)
class Intent:
    verb: Verb
    thing: str = ""
    other: str = ""
    """Whom the thing is given to."""


def bare_command(text: str) -> str:
    """The text from its verb on: "I quietly open it." is "open it"."""
    spaced = " ".join(text.split()).strip(" >*.!?")
    preamble = _PREAMBLE.match(spaced)
    return spaced[preamble.end() if preamble else 0 :]


def intent_of(action: Action) -> Intent:
    if action.kind == "click":
        return Intent("look", action.phrase or "")
    if action.kind == "text":
        command = bare_command(action.text)
        for verb, form in _FORMS:
            if match := re.fullmatch(form, command, re.IGNORECASE):
                # "Wait here" and "take it", said to someone, are theirs to do.
                ones_own = action.to is None or verb in ("give", "look")
                return Intent(verb, **match.groupdict(default="")) if ones_own else Intent("other")
    return Intent("other")
