"""The engine's own words as lines to translate, and which of them a story can use."""

import re
from collections.abc import Iterator
from typing import Final

from fablewire.shared.language.pages import ONWARD, PAGE, english_words
from fablewire.shared.language.phrases import COMMANDS, LEAD_INS, Phrase
from fablewire.shared.language.wording import OTHERS, Line
from fablewire.shared.plot.playbook import Manner, Playbook

_JINJA: Final = re.compile(r"\{[{%#]|[}%#]\}")
_IN_THE_PLAYBOOK: Final = (Phrase.YOU, Phrase.RECALLED)
"""The walk meets these where a story has a use for them."""


def lead_ins(manner: Manner) -> tuple[str, ...]:
    """The plain lines of the template that the narrator picks from."""
    own = map(str.strip, manner.prompts.get("lead_in", "").splitlines())
    return tuple(each for each in own if each and not _JINJA.search(each)) or LEAD_INS


def engine_lines(playbook: Playbook) -> Iterator[tuple[str, Line]]:
    """Those that are looked up in play, each with its key in a manner's `phrases`."""
    # A click stands for words that the player might have typed.
    is_typed = not {"text", "click"}.isdisjoint(playbook.input)
    for phrase in (each for each in Phrase if each not in _IN_THE_PLAYBOOK):
        is_used = is_typed or phrase == Phrase.CONTINUE
        yield phrase.value, Line("engine", phrase.value, phrase.note, is_used=is_used)
    note = "Shown for a moment while a turn is worked out. It may state no fact."
    for text in lead_ins(playbook.manner):
        yield text, Line("lead-in" if text in LEAD_INS else "own lead-in", text, note)
    for text in COMMANDS:
        yield text, Line("command", text, f"What a player may type. {OTHERS}", is_used=is_typed)
    note, unused = "A word of the page or the terminal that shows the story.", (*_unused(playbook),)
    for key, text in english_words().items():
        if key != ONWARD:
            yield PAGE + key, Line(PAGE + key, text, note, is_used=not key.startswith(unused))


def _unused(playbook: Playbook) -> Iterator[str]:
    """How the keys of the pages' words start."""
    variables = playbook.state.values()
    if "text" not in playbook.input:
        yield from ("line.", "choices.meant", "choices.enter_key", "choices.press_enter")
        yield from ("turn.aside_to", "terminal.enter_key", "turn.undone", "terminal.undone")
    if not any(each.show for each in variables):
        yield from ("values.", "terminal.value", "terminal.yes")
    if not any(each.is_settable for each in variables):
        yield "turn.set"
    if not playbook.unproved:
        yield from ("story.unproved", "terminal.unproved")
    if playbook.is_open_world:
        yield from ("ending.", "saved.ended", "terminal.ending", "terminal.leave")
