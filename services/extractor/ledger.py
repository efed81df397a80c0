"""Weighing proposals against canon, one at a time, in the order of the prose.

Canon follows the prose unless a rule of canon forbids it. So a walk with no route and a death that
the plot cannot afford both happen, with a finding, while a gift of what the giver does not hold
has its finding and does not happen.
"""

from collections import Counter
from itertools import count
from typing import Literal

from fablewire.extractor import continuity
from fablewire.extractor.deeds import Deed, Proposal
from fablewire.extractor.narration import Sentence
from fablewire.shared.api.turns import Finding
from fablewire.shared.domain.canon import Breach, apply
from fablewire.shared.domain.changes import Add, Change, Create, Move, RaiseLoop, Remove, Set, UseUp
from fablewire.shared.domain.content import AvoidList
from fablewire.shared.domain.names import Names
from fablewire.shared.domain.world import Character, Item
from fablewire.shared.messages.extraction import Scene

Reason = Literal[
    "malformed", "unknown_id", "no_sentence", "not_told", "no_bearing", "breaks_canon", "avoided"
]


def own_words(change: Change) -> list[str]:
    """What a reader worded for itself, where the rest of a change is ids."""
    match change:
        case Move() | UseUp():
            return []
        case RaiseLoop():
            return [change.value, change.category]
    return [change.field, str(change.value)]


class Ledger:
    """What a scene has changed so far, and the world as that leaves it."""

    def __init__(self, scene: Scene) -> None:
        self.world = scene.world
        self.names = Names(scene.world)
        self.facts: list[Change] = []
        self.findings: list[Finding] = []
        self.dropped: Counter[Reason] = Counter()
        self._needed = scene.needed
        self._avoid = AvoidList(scene.manner.content.avoid)
        self._ids = count(1)
        # The world already has the turn's own changes, while the prose is still on its way to them.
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
        if conflict is None:
            return
        finding = Finding(sentence=sentence.text, **conflict._asdict())
        cited = (finding.code, finding.sentence, finding.fact)
        if all((each.code, each.sentence, each.fact) != cited for each in self.findings[-8:]):
            self.findings.append(finding)

    def enter(self, sentence: Sentence, proposal: Proposal) -> None:
        change = self._outcome(sentence, proposal) if isinstance(proposal, Deed) else proposal
        if change is None:
            return
        # The list binds models. A sentence that has one of its words is the author's.
        avoided = self._avoid.found_in
        if any(map(avoided, own_words(change))) and not avoided(sentence.text):
            self.dropped["avoided"] += 1
            return
        change = change.but(source="extracted", evidence=sentence.text)
        try:
            world = apply(self.world, change)
        except Breach as breach:
            self._refuse(sentence, change, breach)
            return
        if world is self.world:
            return
        self.report(sentence, continuity.no_route(self.world, change))
        self.report(sentence, continuity.lost_to_plot(self.world, change, self._needed))
        self.world = world
        self.facts.append(change)
        if isinstance(change, Create) or (
            isinstance(change, Add | Remove) and change.field == "aliases"
        ):
            self.names = Names(world)

    def _refuse(self, sentence: Sentence, change: Change, breach: Breach) -> None:
        if breach.rule == "dead" and self._dying & {change.entity_id, change.value}:
            return
        self.dropped["unknown_id" if breach.rule == "unknown" else "breaks_canon"] += 1
        self.report(sentence, continuity.of_breach(self.world, change, breach))

    def _outcome(self, sentence: Sentence, deed: Deed) -> Change | None:
        """The change that a deed makes, if it can have been done and is news."""
        if (deed.item_id or deed.actor_id) in self._settled and deed.verb not in ("die", "act"):
            return None
        change = self._change(deed)
        conflict = continuity.not_held(self.world, deed)
        if deed.actor_id not in self._dying:
            conflict = continuity.dead_acts(self.world, deed) or conflict
        self.report(sentence, conflict)
        if conflict and change:
            self.dropped["breaks_canon"] += 1
        return None if conflict else change

    def _change(self, deed: Deed) -> Change | None:
        here = self.world.location_of(deed.actor_id)
        match deed:
            case Deed("go", str(actor), _, place):
                return Move(entity_id=actor, value=place)
            # The player has to be somewhere for the next turn to be told.
            case Deed("leave", str(actor), _, place) if actor != self.world.player_id:
                return Move(entity_id=actor, value=None) if place in (here, None) else None
            case Deed("take", str(actor), str(item)):
                return Move(entity_id=item, value=actor)
            case Deed("give", _, str(item), other):
                return Move(entity_id=item, value=other)
            case Deed("drop", _, str(item), other):
                return Move(entity_id=item, value=other or here)
            case Deed("use_up", _, str(item)):
                return UseUp(entity_id=item)
            case Deed("die", str(actor)):
                return Set(entity_id=actor, field="alive", value=False)
        return None
