"""The engine's own words, which a translation may replace. English is the key to each."""

import re
from collections.abc import Mapping
from enum import StrEnum
from typing import Final

PLACEHOLDER: Final = re.compile(r"\{(\w+)\}")


class Phrase(StrEnum):
    CONTINUE = "Continue"
    YOU = "You"
    RECALLED = "Your choice stays with you: “{choice}”."
    COME_BACK = "You make your way back to {place}."
    LOOK_AT = "Look at {thing}."

    # Replies with no model
    NEEDS_A_MODEL = (
        "Improvising needs a model, and none is set. Type HELP to see what you can still do."
    )
    NOT_UNDERSTOOD = "That was not understood."
    HELP = (
        "Take a choice by its number, or say it in your own words. You can also LOOK, EXAMINE (X) "
        "or READ something, TALK TO someone, GO TO a place, TAKE, DROP or GIVE a thing, WAIT, and "
        "list your INVENTORY (I) or the EXITS."
    )
    UNDO = "Nothing happens. To take back a turn, use your game's own undo."
    CHOOSE = "To do that, choose “{choice}”."
    COULD_CHOOSE = "You could choose {choices}."
    QUOTED = "“{choice}”"
    WHICH_OF = "Do you mean {things}?"
    WHICH = "Which thing?"
    TIME_PASSES = "Time passes."
    NOT_HERE = "You see no such thing here."
    NO_SUCH_NAME = "Nothing here goes by that name."
    NOTHING_MORE = "You notice nothing more about it."
    NOTHING_MORE_ABOUT = "You notice nothing more about {thing}."
    NOTHING_OF_NOTE = "You see nothing of note."
    NOTHING_SENSED = "Nothing stands out."
    ONLY_THE_NAME = "You know only the name."
    THEY_ARE_AWAY = "They are not here."
    NOBODY = "There is nobody to talk to."
    NO_MORE_TO_SAY = "{person} has nothing more to say just now."
    MUST_STAY = "You cannot leave just now."
    BARRED = "You cannot go straight there just now."
    NO_EXITS = "There is nowhere to go from here."
    EXITS = "From here you can go to {places}."
    THERE_ALREADY = "You are at {place} already."
    NO_WAY = "You know no way there."
    GO = "You go to {place}."
    TAKE_WHAT = "Take what?"
    TAKE = "You take {things}."
    NO_NEED = "You have no need of that."
    NOTHING_TO_TAKE = "There is nothing here to take."
    CANNOT_TAKE = "You cannot take {thing}."
    HELD_ALREADY = "You have {thing} already."
    DROP_WHAT = "Drop what?"
    DROP = "You put down {things}."
    NOT_HELD = "You are not carrying that."
    ESSENTIAL = "You had better keep {thing}."
    GIVE_WHAT = "Give what, and to whom?"
    GIVE = "You give {things} to {person}."
    NO_TAKER = "They are not here to take it."
    HOW_MANY = "How many?"
    THIS_MANY = "There are {count} of them."
    ONLY_ONE = "There is only one."
    SOME_OF = "{count} of {things}"
    CANNOT = "You cannot do that."
    CARRYING = "You are carrying {things}."
    CARRYING_NOTHING = "You are carrying nothing."
    IN_VIEW = "You can see {things}."
    IS_HERE = "{person} is here."
    ARE_HERE = "{people} are here."
    LIES_DEAD = "{person} lies dead."
    IS_DEAD = "{person} is dead."
    SEEMS = "{person} seems {state}."
    HAS = "{person} has {things}."
    HOLDS = "{container} holds {things}."
    TRAIT = "{trait}: {value}"

    @property
    def note(self) -> str:
        return _NOTES.get(self, "A reply to a typed command, when no model is set.")


_NOTES: Final[Mapping[str, str]] = {
    Phrase.CONTINUE: "The label of a step that decides nothing.",
    Phrase.YOU: "The name of a player whom the story does not name.",
    Phrase.RECALLED: "Told where paths rejoin, of a path with no consequence.",
    Phrase.COME_BACK: "Told when a choice brings back a player who had wandered.",
    Phrase.LOOK_AT: "What the player says by clicking a word.",
    Phrase.HELP: "The reply to HELP. Name the commands as you have translated them.",
    Phrase.QUOTED: "A choice's label in quotation marks.",
    Phrase.SOME_OF: "Part of a pile, as in: 2 of the coins",
    Phrase.TRAIT: "One fact in a description, as in: Eyes: green",
}

LEAD_INS: Final = (
    *("To begin…", "First, then…", "A pause…", "For a moment…", "A breath, and then…"),
    *("A moment…", "Now, then…", "Well…", "For better or worse…", "One breath, then another…"),
    *("And then, slowly…", "Well, then…", "Naturally…", "Right. So…", "And so, in time…"),
    *("So be it…", "Onward, then…", "And so…", "And then…", "So, then…"),
)
"""The lines of the narrator's `lead_in` template."""

COMMANDS: Final = (
    *("look", "inventory", "exits", "wait", "listen", "again", "help", "undo", "back", "yes"),
    *("take all", "drop all", "look at {thing}", "read {thing}", "go to {place}"),
    *("talk to {person}", "give {thing} to {person}", "take {thing}", "drop {thing}"),
    *("search", "search {thing}", "ask {person} about {thing}"),
)
"""What the parser understands."""


def filled(phrase: str, /, **values: object) -> str:
    """In one pass, so that no value is read as a placeholder."""
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), phrase)


def alternatives(text: str) -> tuple[str, ...]:
    """A translator gives several with a bar between them: `la clé de cuivre | clé`."""
    return tuple(filter(None, map(str.strip, text.split("|"))))
