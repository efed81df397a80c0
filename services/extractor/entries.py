"""From the model's entries to proposals, each held to its sentence and to the ids of the world."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Final, assert_never

from fablewire.extractor import reply
from fablewire.extractor.deeds import Deed, Proposal
from fablewire.extractor.english import PREPOSITIONS, stems
from fablewire.extractor.grounding import Citation
from fablewire.extractor.ledger import Ledger, Reason
from fablewire.extractor.speech import Utterance
from fablewire.extractor.traits import contrary_trait
from fablewire.shared.domain.changes import Add, Create, RaiseLoop, Relate, Remove, ResolveLoop, Set
from fablewire.shared.domain.names import TITLES, Names, name_words
from fablewire.shared.domain.world import Entity, EntityKind

_KINDS: Final[dict[reply.Ids, tuple[EntityKind, ...]]] = {
    "character": ("character",),
    "location": ("location",),
    "object": ("object",),
    "holder": ("character", "location"),
    "entity": ("character", "location", "object", "faction"),
}
_FIELDS: Final = {
    "mood": "emotional_state",
    "emotion": "emotional_state",
    "health": "physical_state",
}
# These have kinds of their own, and must not slip into an entity's details.
_NOT_TRAITS: Final = {"inventory", "location", "place", "holder", "at", "is", "state", "dead"}


class Unfounded(Exception):
    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(slots=True)
class EntryReader:
    """Reads the entries of one reply, whose `new:` ids are its own."""

    ledger: Ledger
    _newcomers: dict[str, str] = field(default_factory=dict)

    def enter(self, entry: reply.Entry, citation: Citation) -> None:
        """Raises `Unfounded`, having changed nothing, if the entry must be dropped."""
        if isinstance(entry, reply.Newcomer):
            self._introduce(entry, citation)
            return
        proposal = self._proposal(self._with_ids(entry), citation)
        if fault := citation.fault(proposal):
            raise Unfounded(fault)
        self.ledger.enter(citation.sentence, proposal)

    def utterance(self, entry: reply.Saying, citation: Citation) -> Utterance:
        speaker = self._entity(entry.character, _KINDS["character"])
        sentence = citation.sentence
        spoken = [each for each in sentence.speeches if each.speaker_id in (None, speaker)]
        if not stems(entry.value) & stems(sentence.text) or not (
            spoken or citation.refers(speaker)
        ):
            raise Unfounded("no_bearing")
        if spoken:
            return Utterance(sentence, speaker, " ".join(each.words for each in spoken))
        if any(clause.mood in ("supposed", "denied") for clause in citation.clauses[:1]):
            raise Unfounded("not_told")
        return Utterance(sentence, speaker, entry.value, aloud=entry.kind == "claim")

    def _with_ids(self, entry: reply.Entry) -> reply.Entry:
        found = {}
        for name, info in type(entry).model_fields.items():
            if (ids := reply.ids_of(info)) and (given := getattr(entry, name)) is not None:
                found[name] = (
                    self._loop(given) if ids == "loop" else self._entity(given, _KINDS[ids])
                )
        return entry.but(**found)

    def _entity(self, given: str, kinds: Collection[EntityKind]) -> str:
        """A server that ignores the schema lets through "Ilse" and "ilse: the ferrywoman"."""
        names = Names(self.ledger.world, kinds)
        for name in (given, re.split(r": | \(| - ", given)[0]):
            if key := names.resolve(self._newcomers.get(name, name)):
                return key
        raise Unfounded("unknown_id")

    def _loop(self, given: str) -> str:
        """By its id, by its id and then its words, or by its words."""
        loops = self.ledger.world.open_loops
        if given in loops:
            return given
        said = name_words(given)
        by_id = [key for key in loops if (own := name_words(key)) and said[: len(own)] == own]
        by_words = [key for key, loop in loops.items() if name_words(loop.description) == said]
        if not (by_id or by_words):
            raise Unfounded("unknown_id")
        return max(by_words or by_id, key=len)

    def _introduce(self, entry: reply.Newcomer, citation: Citation) -> None:
        if known := self._existing(entry, citation):
            self._newcomers[entry.id] = known
            return
        key = self.ledger.new_id()
        made = Create(entity_id=key, field=entry.type, value=" ".join(entry.name.split()))
        if fault := citation.fault(made):
            raise Unfounded(fault)
        self.ledger.enter(citation.sentence, made)
        if key in self.ledger.world.entities:
            self._newcomers[entry.id] = key
            described = Set(entity_id=key, field="description", value=entry.description or "")
            self.ledger.enter(citation.sentence, described)

    def _existing(self, entry: reply.Newcomer, citation: Citation) -> str | None:
        """Who a newcomer really is. "The old lantern" is the lantern; "an old lantern" is not."""
        names = Names(self.ledger.world, [entry.type])
        if known := names.resolve(entry.name):
            return known
        mentions = names.mentions(entry.name)
        if len({each.entity_id for each in mentions}) != 1 or re.search(r"['’]s?\s", entry.name):
            return None
        # The brother of Ilse is not Ilse.
        if PREPOSITIONS.intersection(name_words(entry.name[: mentions[0].start])):
            return None
        key, own = mentions[0].entity_id, name_words(entry.name)
        whole = name_words(self.ledger.world.entities[key].name)
        if entry.type == "character":
            # Boatwoman Ilse is Ilse Varn, but Tom Varn is only one of the family.
            given = next((word for word in whole if word not in TITLES), whole[0])
            return key if given in own else None
        other = re.search(
            rf"\b(?:an?|another|other|second) (?:\w+ )?{re.escape(own[0])}",
            citation.sentence.told.lower(),
        )
        return key if own[-len(whole) :] == whole and not other else None

    def _proposal(self, entry: reply.Entry, citation: Citation) -> Proposal:
        match entry:
            case reply.Movement(character=who, to=to):
                return Deed("go" if to else "leave", who, other_id=to)
            case reply.Handling(kind=kind, character=who, object=item, other=other):
                if (kind == "give" and not other) or (kind in ("take", "use") and not who):
                    raise Unfounded("malformed")
                return Deed(kind, who, item, other)
            case reply.Fate(kind=kind, character=who):
                return Deed(kind, who)
            case reply.Trait():
                return _trait(entry, self.ledger.world.entities[entry.entity])
            case reply.Listing():
                return self._listing(entry)
            case reply.Bond(character=one, other=other):
                return Relate(entity_id=one, other_id=other, field=entry.field, value=entry.value)
            case reply.Opening():
                return RaiseLoop(
                    entity_id=self.ledger.new_id(),
                    value=entry.description,
                    importance=entry.importance or "medium",
                    category=entry.category or "",
                )
            case reply.Resolution(loop=loop, summary=summary):
                return ResolveLoop(entity_id=loop, value=summary or citation.sentence.text)
            case reply.Newcomer() | reply.Saying():
                raise Unfounded("malformed")
        assert_never(entry)

    def _listing(self, entry: reply.Listing) -> Add | Remove:
        value = entry.value
        if entry.field == "exits":
            value = self._entity(value, _KINDS["location"])
        elif entry.kind == "remove":
            # The model seldom repeats a member word for word.
            members = getattr(self.ledger.world.entities[entry.entity], entry.field, ())
            value = max(members, key=lambda member: _likeness(member, entry.value), default="")
            if _likeness(value, entry.value) < 0.5:
                raise Unfounded("unknown_id")
        kind = Add if entry.kind == "add" else Remove
        return kind(entity_id=entry.entity, field=entry.field, value=value)


def _likeness(one: str, other: str) -> float:
    ours, theirs = stems(one), stems(other)
    return len(ours & theirs) / max(1, min(len(ours), len(theirs)))


def _trait(entry: reply.Trait, entity: Entity) -> Proposal:
    name = "_".join(name_words(entry.field))
    name = _FIELDS.get(name, name)
    if name == "alive" and entry.value in ("true", "false"):
        revived = Set(entity_id=entity.id, field="alive", value=True)
        return revived if entry.value == "true" else Deed("die", entity.id)
    if not name or name in _NOT_TRAITS:
        raise Unfounded("malformed")
    # A fixed fact holds under another name, such as eye_colour for eyes, and inside a description.
    value, meant = entry.value, _gist(name)
    for key, fixed in entity.facts.items():
        if meant and meant == _gist(key):
            agrees = stems(fixed) and stems(fixed) <= stems(value)
            return Set(entity_id=entity.id, field=key, value=fixed if agrees else value)
    return contrary_trait(entity, value) or Set(entity_id=entity.id, field=name, value=value)


def _gist(field: str) -> frozenset[str]:
    return stems(field) - stems("colour color")
