"""From the model's entries to proposals, each held to its sentence and to the ids of the world."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Final, assert_never

from fablewire.extractor.checks.ledger import Ledger
from fablewire.extractor.checks.paraphrase import statement
from fablewire.extractor.checks.speech import Utterance
from fablewire.extractor.checks.traits import contrary_trait
from fablewire.extractor.deeds import Deed, Proposal
from fablewire.extractor.model import reply
from fablewire.extractor.model.doubts import Doubts
from fablewire.extractor.model.grounding import Citation
from fablewire.extractor.model.newcomers import Identity, identify, own_name
from fablewire.extractor.model.second_look import YesNoQuestion
from fablewire.extractor.prose.lexicon import stems
from fablewire.extractor.rules.phrases import amount_in, seconds_passing
from fablewire.shared.api.turns import DropReason
from fablewire.shared.text.clock import seconds_in
from fablewire.shared.text.words import name_words
from fablewire.shared.world.changes import (
    Add,
    Create,
    Happen,
    Move,
    RaiseLoop,
    Relate,
    Remove,
    ResolveLoop,
    Set,
)
from fablewire.shared.world.entities import Character, Entity, EntityKind, Item
from fablewire.shared.world.names import Names

_KINDS: Final[dict[reply.IdKind, tuple[EntityKind, ...]]] = {
    "character": ("character",),
    "location": ("location",),
    "object": ("object",),
    "holder": ("character", "location", "object"),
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
    def __init__(self, reason: DropReason, change: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.change = change
        """In plain words, if the entry could be understood."""


@dataclass(slots=True)
class EntryReader:
    """Reads the entries of one reply, whose `new:` ids are its own."""

    ledger: Ledger
    doubts: Doubts = field(default_factory=Doubts, kw_only=True)
    _newcomers: dict[str, Identity] = field(default_factory=dict)

    def enter(
        self, entry: reply.Entry, citation: Citation, doubt: DropReason | None = None
    ) -> None:
        """Raises `Unfounded`, having changed nothing, if the entry must be dropped."""
        if isinstance(entry, reply.Newcomer):
            self._introduce(entry, citation)
            return
        proposal = self._proposal(self._with_ids(entry), citation)
        if isinstance(proposal, Happen):
            stated = proposal.seconds in map(seconds_passing, citation.clauses)
            self._weigh(entry, proposal, citation, None if stated else "no_bearing")
            self.ledger.pass_time(citation.sentence, proposal.seconds)
            return
        if isinstance(entry, reply.Handling) and isinstance(proposal, Deed):
            thing = self._newcomers.get(entry.object)
            proposal, doubt = self._counted(proposal, thing.part if thing else None, citation)
        if not self.ledger.is_settled(proposal):
            self._weigh(entry, proposal, citation, doubt or citation.fault(proposal))
            self._place_newcomers(proposal, citation)
            self.ledger.enter(citation.sentence, proposal)

    def utterance(self, entry: reply.Saying, citation: Citation) -> Utterance:
        """Enters it as a claim, or as a belief if it only shows what they know."""
        speaker = self._entity(entry.character, _KINDS["character"])
        sentence = citation.sentence
        spoken = [each for each in sentence.speeches if each.speaker_id in (None, speaker)]
        tagged = {each.speaker_id or citation.speaker_id for each in spoken}
        theirs = speaker in tagged or not citation.english if spoken else citation.refers(speaker)
        doubt: DropReason | None = None
        if not (theirs and stems(entry.value) & stems(sentence.text)):
            doubt = "no_bearing"
        elif not spoken and any(c.mood in ("supposed", "denied") for c in citation.clauses[:1]):
            doubt = "not_told"
        kept = Add(entity_id=speaker, field="claims", value=entry.value)
        kept = kept if entry.kind == "claim" else kept.but(field="beliefs")
        self._weigh(entry, kept, citation, doubt)
        self.ledger.enter(sentence, kept)
        return Utterance(sentence, speaker, entry.value, bool(spoken) or entry.kind == "claim")

    def _weigh(
        self, entry: reply.Entry, proposal: Proposal, citation: Citation, doubt: DropReason | None
    ) -> None:
        if not (doubt or (isinstance(proposal, Deed) and proposal.verb in ("die", "use_up"))):
            return
        # A newcomer is asked about by their own name, since they may turn out to be nobody known.
        used = filter(None, (self._newcomers.get(value) for _, value in entry))
        called = {each.entity_id: each.name for each in used if not each.part}
        said = statement(proposal, self.ledger.world, called)
        question = YesNoQuestion(citation.sentence.number, said)
        if fault := self.doubts.fault(entry, question, doubt, plain=proposal in citation.plain):
            raise Unfounded(fault, said)

    def _counted(
        self, deed: Deed, part: int | None, citation: Citation
    ) -> tuple[Deed, DropReason | None]:
        """With the count that the reply or the sentence gives, and any doubt of that."""
        item = self.ledger.world.find(Item, deed.item_id)
        amounts = (amount_in(clause, item) for clause in citation.clauses if item)
        told = next(filter(None, amounts), None)
        if part or told or (item and item.count is not None):
            return replace(deed, count=part or deed.count or told), None
        # Five of a purse are not the purse, and one of a key is.
        return replace(deed, count=None), "no_bearing" if (deed.count or 1) > 1 else None

    def _place_newcomers(self, proposal: Proposal, citation: Citation) -> None:
        """Someone new who handles a thing is where the thing is."""
        world = self.ledger.world
        if isinstance(proposal, Deed) and (place := world.location_of(proposal.item_id)):
            new = {each.entity_id for each in self._newcomers.values() if each.is_new}
            for key in new & {proposal.actor_id, proposal.other_id}:
                if (who := world.find(Character, key)) and who.alive and not who.location_id:
                    self.ledger.enter(citation.sentence, Move(entity_id=who.id, value=place))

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
            newcomer = self._newcomers.get(name)
            if key := names.resolve(newcomer.entity_id if newcomer else name):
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
        # Taken whatever comes of the entry, so that both weighings of a reply give the same ids.
        key = self.ledger.new_id()
        self._newcomers.pop(entry.id, None)
        known = identify(entry, citation, self.doubts)
        made = Create(entity_id=key, field=entry.type, value=entry.name)
        # Whoever is asked about may yet turn out to be new.
        if not known or (entry, "is") in self.doubts.questions:
            self._weigh(entry, made, citation, citation.fault(made))
        if known:
            self._newcomers[entry.id] = known
            return
        name, distinct = own_name(entry, self.ledger.world)
        pile = entry.count if entry.type == "object" and entry.count != 1 else None
        self.ledger.enter(citation.sentence, made.but(value=name, count=pile, distinct=distinct))
        if key in self.ledger.world.entities:
            self._newcomers[entry.id] = Identity(key, entry.name, is_new=True)
            if entry.description:
                described = Set(entity_id=key, field="description", value=entry.description)
                self.ledger.enter(citation.sentence, described)

    def place(self, entry: reply.Newcomer, citation: Citation) -> None:
        """Puts a newcomer where the entry says that they are. Raises `Unfounded`."""
        who = self._newcomers.get(entry.id)
        if entry.at and who and who.is_new and entry.type != "location":
            place = self._entity(entry.at, _KINDS["holder"])
            move = Move(entity_id=who.entity_id, value=place)
            likely = place == self.ledger.world.player.location_id or citation.refers(place)
            self._weigh(entry.but(name=""), move, citation, None if likely else "no_bearing")
            self.ledger.enter(citation.sentence, move)

    def _proposal(self, entry: reply.Entry, citation: Citation) -> Proposal:
        match entry:
            case reply.Movement(character=who, to=to):
                return Deed("go" if to else "leave", who, other_id=to)
            case reply.Handling(kind=kind, character=who, object=item, other=other):
                if (kind == "give" and not other) or (kind in ("take", "use") and not who):
                    raise Unfounded("malformed")
                return Deed(kind, who, item, other, entry.count)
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
            case reply.Interval(amount=amount, unit=unit):
                length = f"{amount:.2f}".rstrip("0").rstrip(".") + f" {unit}"
                return Happen(
                    entity_id="", value=f"About {length} pass", seconds=seconds_in(length) or 0
                )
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
