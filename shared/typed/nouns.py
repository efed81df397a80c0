"""Which entity a command's noun or pronoun means."""

import re
from collections.abc import Sequence
from typing import Final

from fablewire.shared.text.clock import NUMBER, number
from fablewire.shared.text.english import (
    ADVERBS,
    DENIALS,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    any_of,
)
from fablewire.shared.text.stemming import stem
from fablewire.shared.text.words import folded_words, name_words
from fablewire.shared.typed.commands import Command
from fablewire.shared.world.entities import Character, Entity, Item, World
from fablewire.shared.world.names import Names

EVERYTHING: Final = ("all", "everything")
_WHEREABOUTS: Final = re.compile(
    r" (?:on|in|at|by|near|under|behind|beside|to|with|again)\b.*", re.I
)
_MANNER: Final = re.compile(rf"(?:,? (?:{any_of(ADVERBS)}|please|\w{{4,}}ly)){{1,3}}$", re.I)
_SECOND_OBJECT: Final = re.compile(rf" (?={any_of(DETERMINERS)} |{NUMBER} )", re.I)
_SIGNS: Final = {
    "him": re.compile(r"\b(?:mr|sir|lord|he|his|him|man|boy|father|son|brother|husband)\b", re.I),
    "her": re.compile(r"\b(?:mrs|miss|ms|lady|she|her|woman|girl|mother|daughter|widow)\b", re.I),
}


def meant_by(
    phrase: str, among: Sequence[Entity], world: World, *, in_part: bool = False
) -> list[Entity]:
    """Those of the entities that a phrase may mean: "Ilse", "the old letter", "Ilse's hands".

    With `in_part`, as for a look, "the back of the letter" will do too.
    """
    names = Names(world.but(entities={entity.id: entity for entity in among}))
    head = _WHEREABOUTS.sub("", phrase)
    ids = names.candidates(phrase) or names.candidates(head)
    if not ids and (manner := _MANNER.search(head)) and not names.mentions(manner[0]):
        ids = names.candidates(head := head[: manner.start()])
    for last in () if ids else names.mentions(head)[-1:]:
        is_owner = head[: last.end].endswith(("'s", "’s"))
        # Tom Varn is only one of Ilse Varn's family.
        is_kin = last.start and world.find(Character, last.entity_id) and not names.likeness(head)
        is_head = last.end == len(head) and not is_kin
        if (is_owner or is_head) and (in_part or _only_describes(head[: last.start])):
            ids = {last.entity_id}
    return list({entity.id: entity for entity in among if entity.id in ids}.values())


def _only_describes(before: str) -> bool:
    """As "one of the old" does. "A picture of the", "past the" and "not the" turn a name aside."""
    said = folded_words(before)
    share = next((n + 1 for n, word in enumerate(said) if word == "of"), 0)
    is_a_share = all(
        word in FUNCTION_WORDS or re.fullmatch(NUMBER, word) for word in said[:share]
    ) and DENIALS.isdisjoint(said)
    return is_a_share and (PREPOSITIONS | {"but"}).isdisjoint(said[share:])


def things_in(phrase: str, world: World) -> list[str]:
    """The phrase for each thing in "the key and the coin"."""
    return [phrase] if Names(world).candidates(phrase) else re.split(r",? and |, ", phrase)


def sum_in(phrase: str, label: str) -> int | None:
    """How many "my last eight dollars" is of what the label counts: 0 if it does not say."""
    said = [stem(word) for word in folded_words(phrase)]
    if not said or said[-1:] != [stem(word) for word in folded_words(label)[-1:]]:
        return None
    counted = re.search(rf"\b{NUMBER}\b", phrase.lower())
    return int(number(counted[0])) if counted else int(said[0] in ("a", "an"))


def part_in(phrase: str, among: Sequence[Item], world: World) -> tuple[Item, int] | None:
    """The pile and the number in "two coins", "a coin" or "3 of my arrows"."""
    counted = re.fullmatch(rf"({NUMBER}) (of )?(.+)", phrase.lower())
    if counted and Names(world).bearers(phrase):
        return None
    found = meant_by(counted[3] if counted else phrase, among, world)
    if len(found) != 1 or not isinstance(pile := found[0], Item):
        return None
    if not counted:
        is_singular = name_words(f"{phrase}s")[-1:] == name_words(pile.name)[-1:]
        return (pile, 1) if pile.count and is_singular else None
    count = number(counted[1])
    is_a_pile = pile.count or (pile.name.endswith("s") and (count > 1 or counted[2]))
    return (pile, count) if is_a_pile else None


def is_a_name(phrase: str) -> bool:
    """Whether the words could be a thing's name, and no more."""
    first, *others = folded_words(phrase) or [""]
    opens_one = first not in FUNCTION_WORDS - DETERMINERS | {"a", "an"}
    return opens_one and FUNCTION_WORDS.isdisjoint(others)


def gift_in(command: Command, world: World) -> tuple[str, str]:
    """What is given, and to whom, as in "give Ilse the letter" too."""
    what = command.thing
    for first in () if command.other else Names(world, ["character"]).mentions(what)[:1]:
        if first.end < len(what):
            return what[first.end :].strip(), what[: first.end]
    # In "the boy a coin" and "Rook 2 coins", another phrase begins after whoever it is.
    for start in () if command.other else [*_SECOND_OBJECT.finditer(what)][:1]:
        whom = what[: start.start()]
        is_a_name = FUNCTION_WORDS.isdisjoint(folded_words(whom)) and not re.match(NUMBER, whom)
        if is_a_name or meant_by(whom, world.every(Character), world):
            return what[start.end() :], whom
    return what, command.other


def named_as_in(labels: Sequence[str], line: str, world: World) -> str:
    """The line, calling each entity what the labels call it: "the nurse" is "Nurse Ketchum"."""
    names = Names(world)
    theirs = {x.entity_id: text[x.start : x.end] for text in labels for x in names.mentions(text)}
    for each in reversed(names.mentions(line)):
        name = theirs.get(each.entity_id, line[each.start : each.end])
        line = line[: each.start] + name + line[each.end :]
    return line


def named_outright(phrase: str, entity: Entity) -> bool:
    """Whether words of its name are spelt as no common noun is: "Ilse" or "flour sack"."""
    spelt = any(phrase in name for name in (entity.name, *entity.aliases))
    return spelt and (not phrase.islower() or len(name_words(phrase)) > 1)


def may_be(entity: Entity, pronoun: str) -> bool:
    """Of a person, the first word of their record that tells, decides."""
    if pronoun not in _SIGNS or not isinstance(entity, Character):
        return pronoun not in _SIGNS and entity.kind == "object"
    text = " ".join((entity.name, *entity.aliases, entity.description))
    signs = [(found.start(), key) for key, sign in _SIGNS.items() if (found := sign.search(text))]
    return not signs or min(signs)[1] == pronoun
