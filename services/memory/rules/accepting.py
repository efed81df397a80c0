"""Accepting proposed changes into canon: final ids, merging, and the limits of one turn."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Final

from fablewire.memory.rules.ahead import Protection
from fablewire.memory.rules.kept_back import doubles
from fablewire.memory.rules.lateness import Subject, is_overtaken, subject
from fablewire.shared.api.turns import DropReason, Finding, UpdateStats
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.plot.staging import as_beat
from fablewire.shared.text.stemming import stem
from fablewire.shared.text.words import name_words
from fablewire.shared.world.canon import COUNTED, LOOPS_PER_TURN, Breach, apply
from fablewire.shared.world.changes import (
    Change,
    Create,
    Happen,
    Move,
    RaiseLoop,
    Relate,
    ResolveLoop,
    Set,
    UseUp,
)
from fablewire.shared.world.entities import Item, World
from fablewire.shared.world.names import Names
from fablewire.shared.world.working_copy import WorkingCopy

_SAME_LOOP: Final = 0.6
"""The share of their words that two loops must have in common to be one."""
_NEEDS_AN_EFFECT: Final = "A story that tests canon changes this by an effect, not by its words."
_PLAIN_ID = re.compile(r"[\w-]{1,80}")


class OwnWords:
    """The parts of a turn that are the story file's own words.

    A web build and the proof know only a story's effects. So that they agree with the server,
    nothing that is read from these words may change what a condition can test, in this turn or a
    later one: whether the story's entities exist, live and are where they were, or when a
    scheduled effect comes.
    """

    def __init__(
        self, playbook: Playbook, quotations: Iterable[str], *, is_scene: bool = False
    ) -> None:
        self._is_scene = is_scene
        """All of its words are the author's, who gave them in play."""
        self._quotations = [" ".join(each.split()) for each in quotations]
        self._playbook = playbook

    def tell_of(self, change: Change) -> bool:
        return self._is_scene or self._quote(change)

    def _quote(self, change: Change) -> bool:
        return any(change.evidence in each for each in self._quotations)

    def forbid(self, change: Change, world: World) -> bool:
        if not (self._playbook.reads_canon and self._quote(change)):
            return False
        if isinstance(change, Happen):
            return any(event.effects for event in self._playbook.schedule)
        is_testable = isinstance(change, Create | Move | UseUp) or (
            isinstance(change, Set) and change.field in ("alive", "count", COUNTED)
        )
        item = world.find(Item, change.entity_id)
        return is_testable and ((item and item.pile_id) or change.entity_id) in self._defined

    @cached_property
    def _defined(self) -> set[str]:
        story = self._playbook
        tags = filter(None, map(as_beat, story.program.steps))
        told = (*story.beats, *story.hubs, *story.options, *tags)
        owners = (*(each.effects for each in told), *(each.effects for each in story.schedule))
        made = (each for effects in owners for each in effects if isinstance(each, Create))
        return {*story.world.entities, *(each.entity_id for each in made)}


@dataclass
class Accepted:
    world: World
    changes: list[Change] = field(default_factory=list)
    ids: dict[str, str] = field(default_factory=dict)
    """The final id for each provisional one."""
    dropped: int = 0
    refused: list[tuple[Change, DropReason, str]] = field(default_factory=list)
    """Each change that was dropped, and why."""
    unchanged: set[str] = field(default_factory=set)
    """The entities that the reader took to have changed, and that the plot keeps as they were."""
    findings: list[Finding] = field(default_factory=list)
    """Where the prose took away what is protected."""

    def drop(self, change: Change, reason: DropReason, message: str) -> None:
        self.dropped += 1
        self.refused.append((change, reason, message))


def accept(
    world: World,
    proposed: Iterable[Change],
    scene_id: str,
    earlier: Sequence[Change] = (),
    said_since: set[Subject] | None = None,
    own_words: OwnWords | None = None,
    barred: Mapping[Change, str] | None = None,
    protection: Protection | None = None,
) -> Accepted:
    """Keeps the changes that canon allows. `earlier` are those that the turn has already made.

    `said_since` is what later turns have spoken of, if these changes come late. `barred` are
    those that the caller has ruled out, each with the reason.
    """
    accepted, draft, proposed = Accepted(world), WorkingCopy(world), list(proposed)

    def is_the_authors(change: Change) -> bool:
        return bool(own_words and own_words.tell_of(change))

    # Whoever is spared has not been left "drowned" either.
    killed = (c for c in proposed if c.field == "alive" and c.value is False)
    spared = {c.entity_id for c in killed if not is_the_authors(c)}
    spared &= protection.needed.keys() if protection else set()
    firm = {subject(change) for change in earlier if change.firm}
    # Prose may tell of each place that the turn passed through, and not name the last.
    passed = {(x.entity_id, x.value) for x in earlier if isinstance(x, Move) and not x.count}
    barred = {**(barred or {}), **doubles(world, proposed)}
    for proposal in proposed:
        if barred and proposal in barred:
            accepted.drop(proposal, "breaks_canon", barred[proposal])
            continue
        change = _renamed(proposal, accepted.ids)
        try:
            final = _with_final_id(change, accepted, draft)
            if final is None:
                continue
            before = draft.excerpt(final)
            after = apply(before, final, scene_id)
        except Breach as breach:
            accepted.drop(change, "breaks_canon", str(breach))
            continue
        is_retold = isinstance(final, Move) and (final.entity_id, final.value) in passed
        if final.source == "extracted" and (after is before or is_retold):
            continue
        if not final.firm and final.source != "authored" and subject(final) in firm:
            accepted.drop(final, "breaks_canon", "An effect of the same turn says otherwise.")
            continue
        if said_since and is_overtaken(final, said_since):
            accepted.drop(final, "overtaken", "A later turn has spoken of the same thing.")
            continue
        if own_words and own_words.forbid(final, before):
            accepted.drop(final, "breaks_canon", _NEEDS_AN_EFFECT)
            accepted.unchanged.add(final.entity_id)
            continue
        if isinstance(final, Set) and final.field != "alive" and final.entity_id in spared:
            accepted.drop(final, "breaks_canon", "It follows from a death that did not happen.")
            continue
        finding = protection and protection.finding(final, before, after)
        if finding and not is_the_authors(final):
            accepted.drop(final, "breaks_canon", finding.fact)
            accepted.unchanged.add(finding.entity_id or "")
            accepted.findings.append(finding)
            continue
        # The author may do anything, and is only told of what cannot be undone.
        accepted.findings += [finding] if finding and final.field != "place" else []
        draft.keep(before, after)
        accepted.changes.append(final)
        if isinstance(final, Move):
            passed = {move for move in passed if move[0] != final.entity_id}
    accepted.world = draft.world
    return accepted


def counted_by(playbook: Playbook) -> dict[str, str]:
    """By name, the label of each shown number, unless it counts time."""
    return {
        name: x.show for name, x in playbook.state.items() if x.show and x.is_number and not x.unit
    }


def piles(playbook: Playbook, proposed: Iterable[Change]) -> dict[Change, str]:
    """Those that would have canon count again what a variable counts, each with the reason."""
    counters = counted_by(playbook)
    return {
        change: f'The variable "{label}" counts these.'
        for change in proposed
        for name, label in counters.items()
        if _is_a_pile_of(name, change) or _is_a_pile_of(label, change)
    }


def _is_a_pile_of(counter: str, change: Change) -> bool:
    """ "Ten silver dollars" and five "gold coins" are, and "a gold ring" is not."""
    if not (isinstance(change, Create) and change.field == "object"):
        return False
    own, words = ([*map(stem, name_words(x.replace("_", " ")))] for x in (counter, change.value))
    return bool(own and {*own} <= {*words} and (change.count or words[-1] in own))


def statistics(before: World, accepted: Accepted, dropped_earlier: int) -> UpdateStats:
    touched = {change.entity_id for change in accepted.changes if not isinstance(change, Relate)}
    # An object that changes hands changes two inventories.
    for world in (before, accepted.world):
        moved = (
            world.find(Item, c.entity_id) for c in accepted.changes if subject(c)[1] == "place"
        )
        shares = (share for item in moved if item for share in (item, *world.shares(item)))
        touched |= {holder.id for holder in map(world.holder_of, shares) if holder}
    kinds = [entity.kind for key in touched if (entity := accepted.world.entities.get(key))]
    pairs = {
        frozenset((c.entity_id, c.other_id)) for c in accepted.changes if isinstance(c, Relate)
    }
    return UpdateStats(
        characters=kinds.count("character"),
        locations=kinds.count("location"),
        objects=kinds.count("object"),
        entities_created=sum(isinstance(change, Create) for change in accepted.changes),
        loops_created=sum(isinstance(change, RaiseLoop) for change in accepted.changes),
        loops_resolved=sum(isinstance(change, ResolveLoop) for change in accepted.changes),
        relationships=len(pairs),
        dropped=dropped_earlier + accepted.dropped,
    )


def slug(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", re.sub("['’]", "", name.lower())))[:60].rstrip("-")


def free_id(wanted: str, taken: Collection[str]) -> str:
    candidates = (wanted if n == 1 else f"{wanted}-{n}" for n in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def _renamed(change: Change, ids: dict[str, str]) -> Change:
    if not ids or isinstance(change, Create | RaiseLoop):
        return change
    references = {"entity_id": change.entity_id}
    if isinstance(change, Relate):
        references["other_id"] = change.other_id
    elif change.field in ("place", "exits") and isinstance(change.value, str):
        references["value"] = change.value
    if isinstance(change, Move | UseUp) and change.from_id:
        references["from_id"] = change.from_id
    return change.but(**{name: ids.get(key, key) for name, key in references.items()})


def _with_final_id(change: Change, accepted: Accepted, draft: WorkingCopy) -> Change | None:
    """The change as it will be stored, or None if it names something that exists already."""
    if not isinstance(change, Create | RaiseLoop) or (change.firm and change.entity_id):
        return change
    world = draft.world
    if isinstance(change, Create):
        existing = (
            None
            if change.distinct
            else Names(world.visible(), [change.field]).resolve(change.value)
        )
        # An id made from the name is the same in any turn, whichever of them is read first.
        from_name = slug(" ".join(name_words(change.value))) or change.field
        wanted = change.entity_id if _PLAIN_ID.fullmatch(change.entity_id) else from_name
        final = existing or free_id(wanted, world.entities)
    else:
        existing = _repeated_loop(world, change)
        raised = sum(isinstance(each, RaiseLoop) for each in accepted.changes)
        if not existing and not change.firm and raised >= LOOPS_PER_TURN:
            raise Breach("duplicate", "This turn has opened all the loops that it may.")
        # The author's loops are numbered apart, since an earlier turn's may still be on their way.
        numbered = (f"{'AL' if change.firm else 'OL'}{n}" for n in count(1))
        final = existing or next(key for key in numbered if key not in world.open_loops)
    accepted.ids[change.entity_id] = final
    return None if existing else change.but(entity_id=final)


def _repeated_loop(world: World, change: RaiseLoop) -> str | None:
    def gist(text: str) -> set[str]:
        words = name_words(text)
        return {word[:6] for word in words if len(word) > 3 or word.isdigit()} or set(words)

    new = gist(change.value)
    for loop in world.open_loops.values():
        old = gist(loop.description)
        if loop.status == "open" and len(new & old) >= _SAME_LOOP * len(new | old):
            return loop.id
    return None
