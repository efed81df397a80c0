"""Gathering a turn's context for the narrator."""

from collections.abc import Iterable
from itertools import islice
from typing import Final, NamedTuple

from fablewire.memory import lifecycle
from fablewire.memory.rules import plot, schedule
from fablewire.memory.store import tree
from fablewire.memory.store.tree import StoredTurn
from fablewire.memory.work import Playthrough, Work
from fablewire.shared.context import PastTurn, Thread, TurnContext
from fablewire.shared.messages.narration import Wanted
from fablewire.shared.playbook import Playbook
from fablewire.shared.turns import Finding
from fablewire.shared.world import Character, World

THREAD_TURNS: Final = 400
"""How far back the thread looks. Whatever is older is found by recall."""


class Search(NamedTuple):
    """A question for recall, which is asked outside the transaction since it may embed."""

    tip: StoredTurn
    world: World
    playbook: Playbook
    query: str
    count_wanted: int
    witness: str | None


class Briefing(NamedTuple):
    context: TurnContext
    search: Search | None


def brief(work: Work, playthrough: Playthrough, stored: StoredTurn, wanted: Wanted) -> Briefing:
    playbook, action = work.playbook(stored), stored.turn.action
    parent = tree.get(work.connection, stored.parent_id)
    before = work.canon(parent or stored).world
    taken = plot.step(playbook, stored.standing, before, action)
    world, flags = taken.world, taken.standing.position.flags
    needed = (world.find(Character, key) for key in plot.needed(playbook, taken.standing))
    clock = stored.standing.clock_seconds
    timed = lifecycle.timed_injections(work, stored)
    context = TurnContext(
        title=playbook.title,
        manner=playbook.manner,
        opening=playbook.opening,
        lore=playbook.lore,
        action=action,
        number=stored.number,
        world=world,
        clock_seconds=clock,
        present=plot.present(taken, world),
        plot=plot.brief(playbook, taken, tuple(sorted(c.id for c in needed if c and c.alive))),
        thread=thread(tree.lineage(work.connection, parent), wanted.thread_chars, action.to),
        findings=_fresh_findings(work, parent, action.to) if wanted.thread_chars else (),
        injections=schedule.due(timed, world, flags, clock + wanted.elapsed_seconds),
        account=playthrough.account(stored.id),
        may_spend=not work.over_budget(playthrough.payer),
        revision=playthrough.revision,
    )
    if parent is None or not wanted.recollections:
        return Briefing(context, None)
    query = " ".join([action.text, *(beat.summary for beat in taken.beats_told)])
    return Briefing(
        context, Search(parent, before, playbook, query, wanted.recollections, action.to)
    )


def thread(lineage: Iterable[StoredTurn], chars: int, witness: str | None = None) -> Thread:
    """The turns back to the latest summary, or only those that one character witnessed."""
    past: list[PastTurn] = []
    for stored in islice(lineage, THREAD_TURNS if chars else 0):
        if stored.summary is not None and witness is None:
            newest_last = tuple(reversed(past))
            return Thread(summary=stored.summary, summary_through=stored.number, turns=newest_last)
        turn, witnesses = stored.turn, stored.standing.witnesses
        # Once the text is used up, the walk goes on only to find the summary.
        if chars > 0 and turn.dialogue_chunks and witness in (None, *witnesses):
            chars -= len(turn.prose) + len(turn.action.text)
            past.append(
                PastTurn(
                    id=turn.id,
                    number=turn.number,
                    action=turn.action,
                    dialogue_chunks=turn.dialogue_chunks,
                    witnesses=witnesses,
                )
            )
        elif chars <= 0 and witness is not None:
            break
    return Thread(turns=tuple(reversed(past)))


def _fresh_findings(
    work: Work, parent: StoredTurn | None, witness: str | None
) -> tuple[Finding, ...]:
    """Those that had not been made when the last turn was told."""
    return tuple(
        finding
        for stored in islice(tree.lineage(work.connection, parent), 3)
        if parent and (stored.settled_at or 0) >= parent.opened_at
        if witness in (None, *stored.standing.witnesses)
        for finding in stored.turn.extraction.findings
    )
