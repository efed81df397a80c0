"""Weighing proposals against canon, one at a time, in the order of the prose.

Canon follows the prose unless a rule of canon forbids it. So a walk with no route happens, with a
finding, while a gift of what the giver does not hold has its finding and does not happen.
"""

from collections import Counter
from itertools import count
from typing import Final

from fablewire.extractor.checks import continuity
from fablewire.extractor.checks.paraphrase import statement
from fablewire.extractor.deeds import Deed, Proposal
from fablewire.extractor.prose.sentences import Sentence
from fablewire.shared.api.turns import Drop, DropReason, Finding
from fablewire.shared.messages.extraction import SceneToRead
from fablewire.shared.text.avoid_list import AvoidList
from fablewire.shared.text.clock import LONGEST
from fablewire.shared.world.canon import Breach, apply
from fablewire.shared.world.changes import (
    Add,
    Change,
    Create,
    Happen,
    Move,
    RaiseLoop,
    Remove,
    Set,
    UseUp,
)
from fablewire.shared.world.entities import Character, Item
from fablewire.shared.world.names import Names

_WHY: Final[dict[DropReason, str]] = {
    "malformed": "It lacks a key, or is of no known kind.",
    "unknown_id": "It names nothing of the right kind.",
    "no_sentence": "It cites a sentence that the model was not given.",
    "not_told": "It seems to be denied, supposed, still to come or only said.",
    "no_bearing": "Its sentence does not seem to be about it.",
    "avoided": "It has a word of the story's avoid list.",
    "denied": "On a second look, the model found that the prose does not say so.",
    "unconfirmed": "It could not be undone, and the second look failed.",
}


def own_words(change: Change) -> list[str]:
    """What a reader worded for itself, where the rest of a change is ids."""
    match change:
        case Move() | UseUp() | Happen():
            return []
        case RaiseLoop():
            return [change.value, change.category]
    return [change.field, str(change.value)]


class Ledger:
    """What a scene has changed so far, and the world as that leaves it."""

    def __init__(self, scene: SceneToRead) -> None:
        self.world = scene.world
        self.names = Names(scene.world)
        self.facts: list[Change] = []
        self.findings: list[Finding] = []
        self.dropped: Counter[DropReason] = Counter()
        self.drops: list[Drop] = []
        self.restated: list[Change] = []
        self.event = ""
        self._overtaken = scene.overtaken
        self._received: set[tuple[str, str | None]] = set()
        self._avoid = AvoidList(scene.manner.content.avoid)
        self._ids = count(1)
        # The world already has the turn's own changes, while the prose is still on its way to them.
        self._elapsed = scene.elapsed_seconds + sum(
            change.seconds for change in scene.committed if isinstance(change, Happen)
        )
        self._dying = {
            change.entity_id
            for change in scene.committed
            if isinstance(change, Set) and change.field == "alive"
        }
        self._settled = {
            change.entity_id
            for change in scene.committed
            if isinstance(change, Move | UseUp)
            and (change.firm or scene.world.find(Item, change.entity_id))
        }

    def new_id(self) -> str:
        """Memory gives the final id. This one is shown to the model for the parts that follow."""
        return next(key for n in self._ids if (key := f"found:{n}") not in self.world.entities)

    def lives(self, character_id: str) -> bool:
        character = self.world.find(Character, character_id)
        return bool(character and character.alive)

    def report(self, sentence: Sentence, conflict: continuity.Conflict | None) -> None:
        # Prose that is read late disagrees with what has happened since, and is not at fault.
        if conflict is None or conflict.entity_id in self._overtaken:
            return
        finding = Finding(sentence=sentence.text, **conflict._asdict())
        cited = (finding.code, finding.sentence, finding.fact)
        if all((each.code, each.sentence, each.fact) != cited for each in self.findings[-8:]):
            self.findings.append(finding)

    def drop(
        self, sentence: Sentence | None, change: str, reason: DropReason, why: str = ""
    ) -> None:
        self.dropped[reason] += 1
        cited = sentence.text if sentence else ""
        message = why or _WHY[reason]
        if self.avoids(change, cited):
            change = "A change in words that the story avoids."
        self.drops.append(Drop(change=change[:700], sentence=cited, reason=reason, message=message))

    def avoids(self, wording: str, source: str) -> bool:
        """The list binds models. Prose that has one of its words is the author's."""
        return self._avoid.found_in(wording) and not self._avoid.found_in(source)

    def is_settled(self, proposal: Proposal) -> bool:
        """Whether it only tells of what the turn itself has done."""
        if not isinstance(proposal, Deed):
            return False
        if proposal.verb in ("die", "act"):
            return proposal.verb == "die" and proposal.actor_id in self._dying
        return (proposal.item_id or proposal.actor_id) in self._settled

    def pass_time(self, sentence: Sentence, seconds: int) -> None:
        """Only what is beyond the time that the action took, which the prose may be telling of."""
        seconds, self._elapsed = seconds - self._elapsed, max(0, self._elapsed - seconds)
        if seconds > 0:
            self.enter(
                sentence, Happen(entity_id="", value=sentence.text, seconds=min(seconds, LONGEST))
            )

    def enter(self, sentence: Sentence, proposal: Proposal) -> None:
        change = self._outcome(sentence, proposal) if isinstance(proposal, Deed) else proposal
        if change is None:
            return
        if any(self.avoids(wording, sentence.text) for wording in own_words(change)):
            self.drop(sentence, statement(proposal, self.world), "avoided")
            return
        change = change.but(source="extracted", evidence=sentence.text)
        try:
            world = apply(self.world, change)
        except Breach as breach:
            self._refuse(sentence, change, breach)
            return
        if world is self.world:
            self.restated.append(change)
            return
        self.report(sentence, continuity.no_route(self.world, change))
        self.world = world
        self.facts.append(change)
        if isinstance(change, Move) and change.count:
            self._received.add((change.entity_id, change.value))
        if isinstance(change, Create) or (
            isinstance(change, Add | Remove) and change.field == "aliases"
        ):
            self.names = Names(world)

    def _refuse(self, sentence: Sentence, change: Change, breach: Breach) -> None:
        if breach.rule == "dead" and self._dying & {change.entity_id, change.value}:
            return
        reason: DropReason = "unknown_id" if breach.rule == "unknown" else "breaks_canon"
        self.drop(sentence, statement(change, self.world), reason, str(breach))
        self.report(sentence, continuity.of_breach(self.world, change, breach))

    def _outcome(self, sentence: Sentence, deed: Deed) -> Change | None:
        """The change that a deed makes, if it can have been done and is news."""
        # Whoever is paid two coins and pockets them has not taken the rest.
        paid = deed.verb == "take" and (deed.item_id, deed.actor_id) in self._received
        if paid or self.is_settled(deed):
            return None
        change = self._change(deed)
        conflict = continuity.not_held(self.world, deed)
        if deed.actor_id not in self._dying:
            conflict = continuity.dead_acts(self.world, deed) or conflict
        self.report(sentence, conflict)
        if conflict and change:
            self.restated.append(change)
            self.drop(sentence, statement(deed, self.world), "breaks_canon", conflict.fact)
        return None if conflict else change

    def _change(self, deed: Deed) -> Change | None:
        here = self.world.location_of(deed.actor_id)
        match deed:
            case Deed("go", str(actor), _, place):
                return Move(entity_id=actor, value=place)
            # The player has to be somewhere for the next turn to be told.
            case Deed("leave", str(actor), _, place) if actor != self.world.player_id:
                return Move(entity_id=actor, value=None) if place in (here, None) else None
            case Deed("die", str(actor)):
                return Set(entity_id=actor, field="alive", value=False)
        item = self.world.find(Item, deed.item_id)
        if item is None or deed.verb == "use":
            return None
        # Of a pile in several hands, the share that the deed is about.
        sources = (deed.other_id, here) if deed.verb == "take" else (deed.actor_id, here)
        source = next((key for key in sources if self.world.share_at(item, key)), None)
        share = self.world.share_at(item, source) or item
        count = deed.count if deed.count != share.count else None
        from_id = source if share != item else None
        if deed.verb == "use_up":
            return UseUp(entity_id=item.id, count=count, from_id=from_id)
        to = {"take": deed.actor_id, "give": deed.other_id, "drop": deed.other_id or here}
        return Move(entity_id=item.id, value=to.get(deed.verb), count=count, from_id=from_id)
