"""The playbook: a compiled story, and the only thing that polish and the runtime share.

It has an outline, which the review, the map and the narrator's briefs read, and a program, which
alone says what happens. It is immutable, and its collections are ordered, so one story gives one
string of bytes. docs/playbook.md specifies it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import Final, Literal, Self, TypeVar

from pydantic import Field, ValidationError, field_validator, model_validator

from fablewire.shared.diagnostics import Diagnostic
from fablewire.shared.errors import Refusal
from fablewire.shared.plot.expressions import (
    CANON_TESTS,
    Expression,
    Statement,
    Variable,
    Words,
    conjuncts,
    slots,
)
from fablewire.shared.plot.lines import labels
from fablewire.shared.plot.lowering import lowered
from fablewire.shared.plot.program import Program, Source, expressions_of
from fablewire.shared.schema import Record, optional
from fablewire.shared.world.changes import Change
from fablewire.shared.world.entities import Importance, World

PLAYBOOK_VERSION: Final = 3
_BEFORE_BRACES: Final = re.compile("[{…]")

InputKind = Literal["choice", "click", "text"]
TypedChoices = Literal["suggest", "take", "never"]
Awareness = Literal["witnessed", "heard", "will_hear", "interruption"]
Feasibility = Literal["clean", "annotated", "residue", "variant", "structural_split"]


class Ending(Record):
    id: str
    title: str
    """If it is empty in a playbook, it is made from the words that are told."""


class Beat(Record):
    id: str
    summary: str
    text: str | None = None
    """Told word for word, never by the model."""
    role: str = "beat"
    """Or, if polish made it: micro_beat, residue_beat or sidetrack_beat. Among the beats that a
    turn has told, a `say` step stands as a `line`, and a `command` as itself."""
    scene_type: str | None = None
    paths: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    location: str | None = None
    effects: tuple[Change, ...] = ()
    """With the secrets that it discloses."""
    tags: tuple[str, ...] = ()
    ending: Ending | None = None
    if_: Expression | None = optional(None, alias="if")
    do: tuple[Statement, ...] = optional(())
    until: Expression | None = optional(None)
    """While it is false, the ways on from this beat are not offered."""
    stay: bool = optional(False)
    """The player cannot walk out of its place."""
    run: str = optional("")
    """The knot of the script that is called once it has been told."""
    draw: str = optional("")
    """The deck that a card is drawn from after that."""


class Option(Beat):
    """Something to do at a beat, in a hub or, if it names neither, anywhere."""

    summary: str = ""
    role: str = "option"
    beat: str | None = optional(None)
    hub: str | None = optional(None)
    label: str = ""
    """With none, it is never offered."""
    again: bool = optional(False)
    auto: bool = optional(False)
    go: str | None = optional(None)
    """A hub, `back` or `onward`."""
    says: tuple[str, ...] = optional(())
    when_player: str = optional("")

    @property
    def is_aside(self) -> bool:
        """It is hidden and leads nowhere, so it can be taken while a script's choices stand."""
        return not (self.label or self.auto or self.go or self.draw or self.run)


class Card(Record):
    """What makes the hub `id` a card. Its words, its `if` and its options are the hub's."""

    id: str
    label: str = optional("")
    """Only in a deck that has a `hand`."""
    weight: int = optional(1)
    again: bool = optional(False)
    cooldown: int = optional(0)
    """How many of its deck's draws it sits out, each time that it has been drawn."""

    @property
    def rules(self) -> list[str]:
        """As an author would write them, less any that has its default."""
        stated = {
            "weight": self.weight > 1 and self.weight,
            "again": self.again and "true",
            "cooldown": self.cooldown,
        }
        return [f"{key}: {value}" for key, value in stated.items() if value]


class Deck(Record):
    id: str
    cards: tuple[Card, ...]
    hand: int = optional(0)
    """How many cards are offered to pick from. With none, one is told at once."""


class Passage(Record):
    id: str
    kind: Literal["scene", "variant", "residue", "diamond", "sidetrack"] = "scene"
    beats: tuple[str, ...]
    summary: str
    entities: tuple[str, ...] = ()
    location: str | None = None
    ending: bool = False
    requires: tuple[str, ...] = ()
    variant_of: str | None = None
    precedes: str | None = None
    alternative_of: str | None = None
    feasibility: Feasibility = "clean"
    irrelevant_flags: tuple[str, ...] = ()
    colour: str = ""
    """What sets a variant or a diamond's arm apart, fit to be read before its beats."""


class Choice(Record):
    id: str
    from_: str = Field(alias="from")
    to: str
    label: str
    requires: tuple[str, ...] = ()
    grants: tuple[str, ...] = ()
    if_: Expression | None = optional(None, alias="if")
    auto: bool = optional(False)
    """It is taken at once by a player to whom its passage told nothing."""


class Path(Record):
    """One answer to a dilemma. Taking it grants its id and its `flags`."""

    id: str
    label: str
    consequence: str = ""
    flags: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()


class Dilemma(Record):
    id: str
    question: str
    role: Literal["hard", "soft"] = "soft"
    residue: Literal["heavy", "light", "cosmetic", "none"] = "light"
    ending: Literal["high", "low", "none"] = "low"
    about: tuple[str, ...] = ()
    paths: tuple[Path, ...]


class Overlay(Record):
    """How an entity differs once the player holds every flag in `when`."""

    entity_id: str
    when: tuple[str, ...]
    details: dict[str, str]


class Pivot(Record):
    path_id: str | None = None
    beat_id: str
    description: str


class CharacterArc(Record):
    entity_id: str
    start: str
    start_beat_id: str | None = None
    """If only some routes read the beat that `start` comes from, it holds only there."""
    pivots: tuple[Pivot, ...] = ()
    end_per_path: dict[str, str] = Field(default_factory=dict)


class Injection(Record):
    """Something that happens in the world, whatever the player is doing."""

    id: str
    text: str
    awareness: Awareness = "witnessed"
    urgency: Importance = "medium"
    after_beat: str | None = None
    after_seconds: int = 0
    location_id: str | None = None
    requires: tuple[str, ...] = ()
    effects: tuple[Change, ...] = ()


class Claim(Record):
    """A goal: a condition that the author has asked to have proved. Play never reads it."""

    test: Expression
    text: str
    """As it was typed."""
    at: Source | None = optional(None)


class Lead(Record):
    """Something that a character may volunteer, or that may be found in a place.

    It is only words: learning it changes nothing, so neither the program nor the proof has it.
    """

    entity_id: str
    text: str
    if_: Expression | None = optional(None, alias="if")


class Content(Record):
    guidance: str = ""
    avoid: tuple[str, ...] = ()


class Manner(Record):
    """How a story is to be told. It holds nothing of the plot."""

    voice: str = ""
    genre: str = ""
    tone: tuple[str, ...] = ()
    themes: tuple[str, ...] = ()
    content: Content = Content()
    prompts: dict[str, str] = Field(default_factory=dict)
    """The author's own templates, by the name of the one that each replaces."""
    language: str = optional("")
    """A tag such as `fr`, if the story states one or is being told in a translation."""
    phrases: dict[str, str] = optional({})
    """The engine's own words in that language, by their English."""

    def say(self, phrase: str) -> str:
        return self.phrases.get(phrase, str(phrase))


class Rewrite(Record):
    """What a translation puts in a `write` step."""

    words: Words
    keep: str = optional("")
    capture: bool = optional(False)


class Translation(Record):
    lines: dict[str, dict[str, str]] = Field(default_factory=dict)
    """By the kind of line, or by `KIND @ PLACE`, and then by the line as the story has it."""
    words: dict[str, Words] = optional({})
    """Each translated line that has braces to fill in, as a tree."""
    script: dict[str, dict[int, Rewrite]] = optional({})
    """By the key of a script's line, and then by the number of the step among that line's."""


_Member = TypeVar("_Member")
_Key = TypeVar("_Key")


def _grouped(
    members: Iterable[_Member], key: Callable[[_Member], _Key]
) -> dict[_Key, list[_Member]]:
    groups = defaultdict(list)
    for member in members:
        groups[key(member)].append(member)
    return dict(groups)


class Playbook(Record):
    format: Literal["fablewire.playbook"] = "fablewire.playbook"
    version: int = PLAYBOOK_VERSION
    title: str
    manner: Manner = Manner()
    input: tuple[InputKind, ...] = ("choice", "click", "text")
    public: bool = False
    opening: str = ""
    lore: tuple[str, ...] = ()
    world: World
    """As it is before the first turn."""
    start: str | None = None
    """None in an open world, and where a script is the plot: neither has passages."""
    passages: tuple[Passage, ...] = ()
    """In an order that no choice runs against."""
    choices: tuple[Choice, ...] = ()
    beats: tuple[Beat, ...] = ()
    dilemmas: tuple[Dilemma, ...] = ()
    overlays: tuple[Overlay, ...] = ()
    character_arcs: tuple[CharacterArc, ...] = ()
    schedule: tuple[Injection, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()
    typed_choices: TypedChoices = optional("suggest")
    """What comes of text that means an offered choice."""
    state: dict[str, Variable] = optional({})
    hubs: tuple[Beat, ...] = optional(())
    options: tuple[Option, ...] = optional(())
    words: dict[str, Words] = optional({})
    """Each text that has braces to fill in, as a tree. Any other text is told as it stands."""
    relies_on: tuple[str, ...] = optional(())
    """The variables that the game must set, or some player could not finish."""
    unproved: bool = optional(False)
    """It was too large to prove, or has a dead end, and was accepted all the same."""
    translations: dict[str, Translation] = optional({})
    """By language. One for the story's own language holds only the engine's words."""
    player_ids: dict[str, str] | None = optional(None)
    """What players are given in place of each id that was made from words: see `spoilers.py`."""
    program: Program = Program.model_construct()
    original_names: dict[str, tuple[str, ...]] = optional({})
    """Once it is put into a translation: by character, the names that untranslated lines use."""
    script: tuple[str, ...] = optional(())
    """The ink files that were compiled into the program, not counting those that they include."""
    retold: tuple[str, ...] = optional(())
    """The tags that make a line of its script a summary, for a model to tell."""
    always_possible: tuple[Claim, ...] = optional(())
    """Short of an ending, each can still be made true, whatever a player has done."""
    never: tuple[Claim, ...] = optional(())
    """None is true at any stop."""
    decks: tuple[Deck, ...] = optional(())
    was: dict[str, dict[str, tuple[str, ...]]] = optional({})
    """By kind and id, what a part was called in earlier versions. With no names, it is new."""
    leads: tuple[Lead, ...] = optional(())

    @field_validator("version")
    @classmethod
    def _readable(cls, version: int) -> int:
        # A refusal passes through pydantic at once, before it can find fault with the new shape.
        if version > PLAYBOOK_VERSION:
            detail = f"This playbook is of version {version}: upgrade Fablewire to read it."
            raise Refusal(422, "newer_format", detail)
        return version

    @model_validator(mode="after")
    def _lowered_if_older(self) -> Self:
        if self.version < PLAYBOOK_VERSION:
            # An outline that cannot be lowered is damaged, and `playbook_fault` will say how.
            with suppress(LookupError):
                vars(self).update(program=lowered(self).program)
            vars(self).update(version=PLAYBOOK_VERSION)
        return self

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            return cls.model_validate_json(data)
        except ValidationError as error:
            raise Refusal.invalid("invalid_playbook", "This is not a playbook", error) from None

    def to_bytes(self) -> bytes:
        return self.model_dump_json().encode()

    def but(self, **fields: object) -> Self:
        copy = super().but(**fields)
        # The indexes below were built from the old fields.
        for index in vars(copy).keys() - type(self).model_fields.keys():
            del vars(copy)[index]
        return copy

    @property
    def is_scripted(self) -> bool:
        """Whether a script is its plot, so that it has no outline."""
        return bool(self.script) and not self.start

    @property
    def is_open_world(self) -> bool:
        return not (self.start or self.script or self.program.entries)

    @property
    def language(self) -> str:
        return self.manner.language or "en"

    @property
    def languages(self) -> tuple[str, ...]:
        """Its own, and then those of its translations."""
        return tuple(dict.fromkeys((self.language, *self.translations)))

    def passage(self, passage_id: str) -> Passage:
        return self._passages[passage_id]

    def beat(self, beat_id: str) -> Beat:
        return self._beats[beat_id]

    def exits(self, passage_id: str) -> list[Choice]:
        return self._exits.get(passage_id, [])

    def variants(self, passage_id: str) -> list[Passage]:
        return self._variants.get(passage_id, [])

    def residue(self, passage_id: str) -> list[Passage]:
        return self._residue.get(passage_id, [])

    def hub(self, hub_id: str) -> Beat:
        return self._hubs[hub_id]

    def option(self, option_id: str) -> Option | None:
        return self._options.get(option_id)

    def part(self, kind: str, key: str) -> Beat:
        """A hub, an option, or else a beat."""
        told = self._hubs if kind == "hub" else self._options if kind == "option" else self._beats
        return told[key]

    def choice(self, choice_id: str) -> Choice:
        return self._choices[choice_id]

    def words_of(self, text: str) -> Words:
        return self.words.get(text, (text,))

    def label(self, offer_id: str) -> str:
        own = self._options.get(offer_id) or self.cards.get(offer_id)
        return (own or self.choice(offer_id)).label

    def is_a_summary(self, text: str) -> bool:
        """Whether it quotes a beat's. A quotation has "…" in place of braces."""
        return _BEFORE_BRACES.split(text, 1)[0].strip() in self._openings

    @cached_property
    def _openings(self) -> set[str]:
        return {_BEFORE_BRACES.split(beat.summary, 1)[0].strip() for beat in self.beats}

    @cached_property
    def cards(self) -> dict[str, Card]:
        return {card.id: card for deck in self.decks for card in deck.cards}

    @cached_property
    def deck_of(self) -> dict[str, Deck]:
        """By the id of each card."""
        return {card.id: deck for deck in self.decks for card in deck.cards}

    @cached_property
    def expressions(self) -> list[Expression]:
        """Every condition, statement, goal and filled-in value, with all of its parts."""
        whole = (
            *(each for step in self.program.steps for each in expressions_of(step)),
            *(slot.value for words in self.words.values() for slot in slots(words)),
            *(claim.test for claim in (*self.always_possible, *self.never)),
        )
        return [part for expression in whole for part in expression.parts()]

    @cached_property
    def has_state(self) -> bool:
        """Whether play depends on more than the paths taken."""
        tests = (each for each in self.expressions if each.op not in ("holds", "and"))
        is_driven = self.decks or self.program.entries or self.always_possible or self.never
        return bool(self.script or self.state or self.options or is_driven or any(tests))

    @cached_property
    def canon_tests(self) -> frozenset[tuple[str, str]]:
        """Such as ("carrying", "key")."""
        return frozenset((x.op, str(x.value)) for x in self.expressions if x.op in CANON_TESTS)

    @property
    def reads_canon(self) -> bool:
        return bool(self.canon_tests)

    @cached_property
    def has_free_numbers(self) -> bool:
        return any(variable.free for variable in self.state.values())

    @cached_property
    def lapsing(self) -> dict[str, list[Expression]]:
        """By offer, those of its conditions that free play can make false."""

        def may_lapse(test: Expression) -> bool:
            parts = list(test.parts())
            read = (self.state.get(str(each.value)) for each in parts if each.op == "var")
            ops = {each.op for each in parts}
            is_open = any(each and each.free for each in read) or not ops.isdisjoint(CANON_TESTS)
            return is_open and ops.isdisjoint(("roll", "offered"))

        offers = self.program.offers if self.reads_canon or self.has_free_numbers else {}
        found = {key: list(filter(may_lapse, conjuncts(x.if_))) for key, x in offers.items()}
        return {key: tests for key, tests in found.items() if tests}

    @cached_property
    def speakers(self) -> dict[str, str]:
        """The character whom each label names."""
        return labels(self.world, self.original_names)

    @cached_property
    def named_in(self) -> dict[str, tuple[frozenset[str], frozenset[str]]]:
        """Who speaks in each of its texts, and what that names, as `needs.py` finds them."""
        return {}

    @cached_property
    def _hubs(self) -> dict[str, Beat]:
        return {hub.id: hub for hub in self.hubs}

    @cached_property
    def _options(self) -> dict[str, Option]:
        return {option.id: option for option in self.options}

    @cached_property
    def options_by_place(self) -> dict[tuple[str | None, str | None], list[Option]]:
        """By their beat and their hub."""
        return _grouped(self.options, lambda option: (option.beat, option.hub))

    @cached_property
    def leads_of(self) -> dict[str, list[Lead]]:
        """By the id of their character or place."""
        return _grouped(self.leads, lambda lead: lead.entity_id)

    @cached_property
    def _passages(self) -> dict[str, Passage]:
        return {passage.id: passage for passage in self.passages}

    @cached_property
    def _beats(self) -> dict[str, Beat]:
        return {beat.id: beat for beat in self.beats}

    @cached_property
    def _choices(self) -> dict[str, Choice]:
        return {choice.id: choice for choice in self.choices}

    @cached_property
    def _exits(self) -> dict[str | None, list[Choice]]:
        return _grouped(self.choices, lambda choice: choice.from_)

    @cached_property
    def _variants(self) -> dict[str | None, list[Passage]]:
        return _grouped(self.passages, lambda passage: passage.variant_of)

    @cached_property
    def _residue(self) -> dict[str | None, list[Passage]]:
        return _grouped(self.passages, lambda passage: passage.precedes)
