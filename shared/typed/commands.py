"""A typed line as a parser reads it: the actions in it, and the verb and nouns of each."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Final, Literal, NamedTuple

from fablewire.shared.text.clock import NUMBER
from fablewire.shared.text.english import (
    DETERMINERS,
    FUNCTION_WORDS,
    IRREGULAR_VERBS,
    QUESTION_WORDS,
    any_of,
    words,
)
from fablewire.shared.typed.words import bare_command, nearest

Verb = Literal[
    "look",
    "go",
    "leave",
    "take",
    "drop",
    "give",
    "wait",
    "inventory",
    "read",
    "search",
    "talk",
    "exits",
    "sense",
    "help",
    "undo",
    "again",
    "yes",
    "other",
]

_LONGEST_SPLIT: Final = 900
_CLAUSE: Final = any_of(QUESTION_WORDS | words("whether if to that"))
_TOPIC: Final = rf"(?P<topic> (?:(?:about|of|for) |(?={_CLAUSE}))(?P<other>.+))"
_FORMS: Final[tuple[tuple[Verb, str], ...]] = (
    ("help", r"help|commands|verbs|instructions|what can i do|how do i play"),
    ("undo", r"undo(?: (?:that|move|turn))?"),
    ("again", r"g|again"),
    ("yes", r"y|yes(?:,? please)?|ok|okay|do (?:it|that|so)"),
    ("exits", r"(?:(?:list|show)(?: the)? )?(?:exits|ways out)|where can i go"),
    ("go", r"(?P<thing>[nsew]|[ns][ew]|north|south|east|west)"),
    ("inventory", r"i|inv|(?:(?:check|show|open|take)(?: my)? )?inventory|what am i carrying"),
    ("look", r"l|where am i|(?:take a )?look(?: (?:around|about|round)(?: (?:me|here))?)?"),
    (
        "look",
        r"(?:(?:(?:take|have) a (?:\w+ )?)?look(?: closely| closer)?"
        r" (?:at|over|around|round|in|inside|into)"
        r"|(?:peer|stare|gaze|glance) at|examine|inspect|x|l) (?P<thing>.+)",
    ),
    ("look", r"look (?!(?:for|after|up|down|away|back|out|under|behind|to)\b)(?P<thing>.+)"),
    ("read", r"read(?: (?P<thing>.+))?"),
    ("search", r"(?:search|look (?:under|behind))(?: around| about)?(?: (?P<thing>.+))?"),
    ("sense", r"(?:listen|smell|sniff|touch|feel)(?:(?: to| at)? (?P<thing>.+))?"),
    (
        "talk",
        r"(?:talk|speak|chat|have a word)(?: (?:to|with) (?P<thing>.+?))?"
        r"(?P<topic> about (?P<other>.+))?",
    ),
    ("talk", rf"(?:ask|tell|question|greet)(?: (?P<thing>.+?))??{_TOPIC}?"),
    ("wait", rf"wait for (?!an? |{NUMBER})(?P<thing>.+)"),
    ("wait", r"z|(?:wait|rest|(?:go to )?sleep|nap|doze|(?:take|have) a (?:nap|rest))(?: .*)?"),
    ("leave", r"(?:(?:go|walk|head|step|turn) )?(?P<other>back)(?: (?:in|out|up|down)(?:side)?)?"),
    ("leave", r"(?:(?:go|walk|get|step) )?out(?:side)?|(?:leave|exit)(?: (?P<thing>.+))?"),
    ("leave", r"(?:go|walk|get|step|back|turn) away(?: from (?P<thing>.+))?"),
    ("other", r"(?:get|take|give|go) (?:on|off|up|out|ahead|ready)(?: (?:my|the) .*)?"),
    ("other", rf"(?:move|run|return) {any_of(DETERMINERS)}.*"),
    ("give", r"(?:give|hand|pass|offer)(?: over| back)? (?P<thing>.+?) to (?P<other>.+)"),
    ("give", r"(?:give|hand)(?: (?P<thing>.+))?"),
    ("take", r"pick (?P<thing>.+) up"),
    ("take", r"(?:take|get|grab|pick up)(?: (?P<thing>.+?))?(?: from .+)?"),
    ("drop", r"(?:put|set) (?P<thing>.+) down"),
    ("drop", r"(?:drop|put down|set down|discard)(?: (?P<thing>.+))?"),
    (
        "go",
        r"(?:go|walk|run|head|travel|move|step|return|enter|visit|approach)"
        r"(?: back)?(?: over| down| up| out| in)?"
        r"(?: (?:to|into|towards?|inside|on|onto|for|through))?"
        r"(?: (?:and )?see)?(?: (?P<thing>.+))?",
    ),
)
_SPELT_OUT: Final = words(
    "look examine inventory take drop give wait read talk help exits search listen smell undo"
)
_JOINT: Final = re.compile(
    r"""["“«][^"”»]*["”»]?|(?P<joint>(?:[,;]|(?<=\w{3})(?<!\bmrs)\.)\s+(?:and\s+)?(?:then\s+)?"""
    r"|(?<!\bgo)\s(?:and\s+then|and|then)\s+)",
    re.IGNORECASE,
)


class Command(NamedTuple):
    verb: Verb
    thing: str = ""
    other: str = ""
    """Whom the thing is given to, what is talked about, or "back" for a leaving that returns."""
    topic: str = ""
    """What is talked about, with the word that leads to it: " about the fern"."""


@lru_cache(maxsize=1024)
def command_in(line: str) -> Command:
    """A turn asks about its line a dozen times."""
    command = bare_command(line)
    for verb, form in _FORMS:
        if match := re.fullmatch(form, command, re.IGNORECASE):
            return Command(verb, **match.groupdict(default=""))
    return Command("other")


def with_verb_mended(line: str) -> str:
    """`exmaine the key` is `examine the key`. "Sell" is a verb, and so no slip for "smell"."""
    typed, space, rest = bare_command(line).partition(" ")
    if command_in(line).verb != "other" or typed.casefold() in IRREGULAR_VERBS:
        return line
    verb = nearest(typed.casefold(), _SPELT_OUT, longer_than=5)
    return verb + space + rest if verb else line


def actions_in(line: str, starts_with_a_name: Callable[[str], bool]) -> list[str]:
    """It is cut at a comma, a stop, "and" or "then", where what follows can be a command.

    So "take the key and the coin" is one action, and so is anything in quotation marks.
    """
    if len(line) > _LONGEST_SPLIT:
        return [line]
    joints = [found for found in _JOINT.finditer(line) if found["joint"]]
    ends = [*(each.start() for each in joints[1:]), len(line)]
    actions, start = [], 0
    for joint, end in zip(joints, ends, strict=False):
        before, after = line[start : joint.start()], line[joint.end() : end]
        opening = bare_command(f"{before}, x").casefold()
        is_a_deed = opening != "x" and opening.split()[0] not in FUNCTION_WORDS - {"back", "do"}
        if is_a_deed and _is_an_action(after) and not starts_with_a_name(after):
            actions.append(before)
            start = joint.end()
    return [*actions, line[start:]]


def _is_an_action(clause: str) -> bool:
    verb, _, rest = bare_command(clause).casefold().partition(" ")
    if command_in(clause).verb not in ("other", "yes"):
        return True
    return bool(rest) and verb.isalpha() and verb not in FUNCTION_WORDS
