"""The playbook: a compiled story, and the only thing that polish and the runtime share.

It is immutable and versioned. Its collections are ordered, so one story gives one string of bytes.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Final, Literal, Self, TypeVar

from pydantic import Field, ValidationError, field_validator

from fablewire.shared.diagnostics import Diagnostic
from fablewire.shared.domain.changes import Change
from fablewire.shared.domain.world import Importance, World
from fablewire.shared.errors import Refusal
from fablewire.shared.schema import Record

PLAYBOOK_VERSION: Final = 1

InputKind = Literal["choice", "click", "text"]
Awareness = Literal["witnessed", "heard", "will_hear", "interruption"]
Feasibility = Literal["clean", "annotated", "residue", "variant", "structural_split"]


class Ending(Record):
    id: str
    title: str


class Beat(Record):
    id: str
    summary: str
    text: str | None = None
    """Told word for word, never by the model."""
    role: str = "beat"
    """Or, if polish made it: micro_beat, residue_beat or sidetrack_beat."""
    scene_type: str | None = None
    paths: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    location: str | None = None
    effects: tuple[Change, ...] = ()
    """With the secrets that it discloses."""
    tags: tuple[str, ...] = ()
    ending: Ending | None = None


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
    residue: Literal["heavy", "light", "cosmetic"] = "light"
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


_Member = TypeVar("_Member")


def _grouped(
    members: Iterable[_Member], key: Callable[[_Member], str | None]
) -> dict[str | None, list[_Member]]:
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
    """None in an open world, which has no passages."""
    passages: tuple[Passage, ...] = ()
    """In an order that no choice runs against."""
    choices: tuple[Choice, ...] = ()
    beats: tuple[Beat, ...] = ()
    dilemmas: tuple[Dilemma, ...] = ()
    overlays: tuple[Overlay, ...] = ()
    character_arcs: tuple[CharacterArc, ...] = ()
    schedule: tuple[Injection, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()

    @field_validator("version")
    @classmethod
    def _readable(cls, version: int) -> int:
        # A refusal passes through pydantic at once, before it can find fault with the new shape.
        if version > PLAYBOOK_VERSION:
            detail = f"This playbook is of version {version}: upgrade Fablewire to read it."
            raise Refusal(422, "newer_format", detail)
        return version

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

    @cached_property
    def _passages(self) -> dict[str, Passage]:
        return {passage.id: passage for passage in self.passages}

    @cached_property
    def _beats(self) -> dict[str, Beat]:
        return {beat.id: beat for beat in self.beats}

    @cached_property
    def _exits(self) -> dict[str | None, list[Choice]]:
        return _grouped(self.choices, lambda choice: choice.from_)

    @cached_property
    def _variants(self) -> dict[str | None, list[Passage]]:
        return _grouped(self.passages, lambda passage: passage.variant_of)

    @cached_property
    def _residue(self) -> dict[str | None, list[Passage]]:
        return _grouped(self.passages, lambda passage: passage.precedes)
