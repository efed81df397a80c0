"""The life of a turn: opened, then committed or failed, then settled.

- A playthrough has at most one open turn, and only a commit moves its head forward.
- A commit or a failure counts only for the turn's current attempt, and only while it is open.
- A turn settles only after its parent has, so facts apply in the order of the turns.
- Each of the three is one write. The write that owes a job also claims it for whichever worker
  takes it, and sends what that worker needs.
"""

from functools import cache
from itertools import islice
from typing import Final

import structlog

from fablewire.memory.recall.content.statements import statement
from fablewire.memory.records.habit import likely_kinds
from fablewire.memory.records.standing import Standing
from fablewire.memory.rules import actions, lateness, plot, telling
from fablewire.memory.rules.accepting import OwnWords, accept, piles, statistics
from fablewire.memory.rules.telling import Audience
from fablewire.memory.rules.typed.meaning import Reader
from fablewire.memory.store.play import attachments, playthroughs, tree
from fablewire.memory.store.play.playthroughs import StoredPlaythrough
from fablewire.memory.store.play.tree import StoredTurn
from fablewire.memory.transaction.unit_of_work import UnitOfWork
from fablewire.memory.turns import context, scenes
from fablewire.shared.api.events import Chunk, Notice
from fablewire.shared.api.player_ids import player_ids
from fablewire.shared.api.turns import (
    Action,
    Drop,
    Extraction,
    Failure,
    Metadata,
    Offer,
    Restart,
    Take,
    Turn,
    WorldUpdate,
)
from fablewire.shared.language.engine import lead_ins
from fablewire.shared.messages.extraction import ApplyFacts, ExtractFacts
from fablewire.shared.messages.narration import (
    Attempt,
    Brief,
    NarrateTurn,
    PrepareReplies,
    ReadAhead,
)
from fablewire.shared.process import metrics
from fablewire.shared.process.logs import current_trace
from fablewire.shared.schema import new_id
from fablewire.shared.world.entities import World

log = structlog.get_logger()

UNCLAIMED: Final = {"claimant": None, "tries": 0}
_MOST_ENTITIES_SENT: Final = 500
"""A larger world is gathered when its worker asks, so that it holds up no other write or queue."""
_MOST_RECENT: Final = 12
"""The turns in which a pronoun's meaning is looked for."""
_CANCELLED: Final = Failure(code="cancelled", detail="The turn was cancelled.")


def draft(
    work: UnitOfWork,
    playthrough: StoredPlaythrough,
    parent: StoredTurn | None,
    action: Action,
    playbook_id: str,
    standing: Standing,
) -> StoredTurn:
    """A turn that is yet to be stored."""
    turn = Turn(
        id=new_id("turn"),
        parent_id=parent.id if parent else None,
        number=parent.number + 1 if parent else 1,
        action=action,
        metadata=Metadata(thread_id=playthrough.id),
    )
    return StoredTurn(
        id=turn.id,
        playthrough_id=playthrough.id,
        family_id=playthrough.family_id,
        parent_id=turn.parent_id,
        line_id=None,
        number=turn.number,
        status="open",
        playbook_id=playbook_id,
        opened_at=work.now,
        standing=standing.but(
            spans=(), renamed=standing.renamed if action.kind == "upgrade" else {}
        ),
        turn=turn,
        due_at=work.lease(),
        trace_id=current_trace(),
    )


def draft_after(
    work: UnitOfWork, playthrough: StoredPlaythrough, parent: StoredTurn, action: Action
) -> StoredTurn:
    standing, playbook = parent.standing.but(answers=()), work.playbook(parent)
    # A story that fails here refuses the action, before anything is stored.
    if plot.moves_the_plot(action):
        taken = plot.step(playbook, standing, work.canon(parent).world, action)
        standing = standing.but(answers=taken.standing.answers)
    return draft(work, playthrough, parent, action, parent.playbook_id, standing)


def begin(work: UnitOfWork, playthrough: StoredPlaythrough, stored: StoredTurn) -> None:
    tree.add(work.connection, stored)
    work.announce(playthrough.id, Notice.of("turn.started", stored.id, work.for_clients(stored)))
    log.info("turn opened", turn_id=stored.id, kind=stored.turn.action.kind)


def open_turn(work: UnitOfWork, playthrough: StoredPlaythrough, stored: StoredTurn) -> None:
    """Stores a turn for the narrator to tell."""
    wanted = playthrough.wanted
    if wanted and stored.parent_id and _is_small(work.canon(work.stored(stored.parent_id)).world):
        stored = stored._replace(claimant=new_id("narrator"))
    begin(work, playthrough, stored)
    playthrough = work.change(playthrough, open_turn_id=stored.id, failed_turn_id=None)
    if not (wanted and stored.claimant):
        narrate(work, stored)
        return
    gathered = context.gather(work, playthrough, stored, wanted)
    brief = Brief(wanted=wanted, context=gathered.context, quiet_seconds=gathered.quiet_seconds)
    job = _narration(work, stored).but(grant=work.grant(stored.claimant), brief=brief)
    work.send(job, stored.trace_id, gathered)


def _is_small(world: World) -> bool:
    return len(world.entities) <= _MOST_ENTITIES_SENT


def tell_prepared(
    work: UnitOfWork, playthrough: StoredPlaythrough, stored: StoredTurn, take: Take
) -> None:
    stored = stored._replace(turn=stored.turn.but(prepared=True))
    begin(work, playthrough, stored)
    chunks = (Chunk(text=c.text, speaker=c.speaker, attempt=1) for c in take.dialogue_chunks)
    work.announce(playthrough.id, *(Notice.of("turn.chunk", stored.id, each) for each in chunks))
    commit(work, playthrough, stored, take)


def attempt_at(stored: StoredTurn) -> Attempt:
    return Attempt(playthrough_id=stored.playthrough_id, turn_id=stored.id, number=stored.attempt)


def narrate(work: UnitOfWork, stored: StoredTurn) -> None:
    """Sends it for a narrator to claim."""
    work.send(_narration(work, stored), stored.trace_id)


def _narration(work: UnitOfWork, stored: StoredTurn) -> NarrateTurn:
    manner = work.playbook(stored).manner
    return NarrateTurn(
        attempt=attempt_at(stored),
        action=stored.turn.action,
        voice=manner.voice,
        tone=manner.tone,
        lead_in=manner.prompts.get("lead_in", ""),
        lead_ins={
            line: manner.phrases[line] for line in lead_ins(manner) if line in manner.phrases
        },
    )


def restart(work: UnitOfWork, stored: StoredTurn, claimant: str | None, reason: str) -> StoredTurn:
    attempt = stored.attempt + 1
    news = Notice.of("turn.restarted", stored.id, Restart(attempt=attempt, reason=reason))
    work.announce(stored.playthrough_id, news)
    log.info("turn restarted", turn_id=stored.id, attempt=attempt, reason=reason)
    columns = {"attempt": attempt, "claimant": claimant, "due_at": work.lease()}
    return tree.change(work.connection, stored, **columns)


def fail(
    work: UnitOfWork, playthrough: StoredPlaythrough, stored: StoredTurn, failure: Failure
) -> None:
    nothing_to_read = Extraction(status="skipped", reason="The turn failed.")
    turn = stored.turn.but(status="failed", error=failure, extraction=nothing_to_read)
    stored = tree.change(
        work.connection, stored, status="failed", turn=turn, due_at=None, **UNCLAIMED
    )
    work.change(playthrough, open_turn_id=None, failed_turn_id=turn.id)
    work.announce(playthrough.id, Notice.of("turn.failed", turn.id, work.for_clients(stored)))
    if failure == _CANCELLED:
        _count_ended("cancelled")
        log.info("turn cancelled", turn_id=turn.id)
    else:
        _count_ended("failed")
        log.warning("turn failed", turn_id=turn.id, code=failure.code, detail=failure.detail)


def cancel(work: UnitOfWork, playthrough: StoredPlaythrough, stored: StoredTurn) -> None:
    """It is a failure like any other, so a client or narrator that predates it knows what to do."""
    fail(work, playthrough, stored, _CANCELLED)
    work.cancelled.append(stored.id)


def overdue(work: UnitOfWork) -> Failure:
    seconds = work.settings.turn_deadline_seconds
    return Failure(code="deadline_passed", detail=f"The turn was not told within {seconds:g} s.")


def commit(
    work: UnitOfWork,
    playthrough: StoredPlaythrough,
    stored: StoredTurn,
    take: Take,
    audience: Audience | None = None,
) -> None:
    # Locked, so that the parent cannot settle without seeing this child.
    parent = tree.get(work.connection, stored.parent_id, lock=True)
    before = work.canon(parent or stored)
    timed = context.timed_injections(work, stored) if take.injections_told else []
    told = [injection for injection, _ in timed if injection.id in take.injections_told]
    turn, standing = telling.complete(
        work.playbook(stored),
        before,
        stored.standing,
        stored.turn,
        take,
        told,
        audience,
        parent.turn if parent else None,
    )
    readable = standing.needs_reading and (parent is None or parent.settled_at is not None)
    stored = tree.change(
        work.connection,
        stored,
        status="complete",
        line_id=tree.line_for(work.connection, stored, parent),
        turn=turn,
        standing=standing,
        due_at=work.lease() if readable else None,
        claimant=new_id("reader") if readable else None,
        tries=0,
    )
    if take.prompts:
        attachments.add_prompts(work.connection, turn.id, take.prompts)
    playthrough = work.change(playthrough, head_id=turn.id, open_turn_id=None, failed_turn_id=None)
    work.announce(playthrough.id, Notice.of("turn.completed", turn.id, work.for_clients(stored)))
    _count_ended("degraded" if turn.degraded else "complete")
    log.info("turn committed", turn_id=turn.id, attempt=stored.attempt)
    read_ahead(work, playthrough.id)
    if parent is None or parent.settled_at:
        _advance(work, [stored], playthrough)


def settle(work: UnitOfWork, stored: StoredTurn, facts: ApplyFacts) -> None:
    _advance(work, _settle(work, stored, facts))


def reader_at(work: UnitOfWork, head: StoredTurn) -> Reader:
    def recent() -> list[Turn]:
        found = []
        for each in islice(tree.lineage(work.connection, head), _MOST_RECENT):
            found.append(each.turn)
            if plot.moves_the_plot(each.turn.action) and each.turn.prose:
                break
        return found

    known = work.canon(head)
    return Reader(
        work.playbook(head), head.standing, known.world, known, cache(recent), head.turn.prose
    )


def on_offer(work: UnitOfWork, head: StoredTurn) -> tuple[Offer, ...]:
    playbook = work.playbook(head)
    world = work.canon(head).world if playbook.reads_canon else playbook.world
    return actions.on_offer(playbook, head.turn, head.standing, world)


def prepare_replies(work: UnitOfWork, playthrough: StoredPlaythrough, head: StoredTurn) -> None:
    turn = head.turn
    if work.settings.prefetch and turn.settled and not turn.ending and not playthrough.open_turn_id:
        likely = likely_kinds(head.standing.habit)
        choices = on_offer(work, head) if "choice" in likely else ()
        clickables = turn.clickables if "click" in likely & {*work.playbook(head).input} else ()
        if choices or clickables:
            work.send(
                PrepareReplies(
                    playthrough_id=playthrough.id,
                    turn_id=turn.id,
                    choices=choices,
                    clickables=clickables,
                )
            )


def read_ahead(work: UnitOfWork, playthrough_id: str) -> None:
    """Whenever the next prompt has changed, or another call may have pushed it out of a cache."""
    if work.settings.reads_ahead:
        work.send(ReadAhead(playthrough_id=playthrough_id))


def _advance(
    work: UnitOfWork, ready: list[StoredTurn], at_hand: StoredPlaythrough | None = None
) -> None:
    """Sends to be read, or else settles, turns whose parents have settled."""
    for stored in ready:
        if not stored.standing.needs_reading:
            ready.extend(_settle(work, stored, ApplyFacts(turn_id=stored.id)))
        elif not work.settings.enable_fact_extraction:
            skipped = ApplyFacts(turn_id=stored.id, skipped="Fact extraction is turned off.")
            ready.extend(_settle(work, stored, skipped))
        else:
            maker = at_hand
            if not maker or maker.id != stored.playthrough_id:
                maker = playthroughs.get(work.connection, stored.playthrough_id, lock=False)
            _have_read(work, maker, stored)


def _have_read(work: UnitOfWork, maker: StoredPlaythrough | None, stored: StoredTurn) -> None:
    claimant = stored.claimant or new_id("reader")
    if not stored.claimant:
        tree.change(work.connection, stored, claimant=claimant, due_at=work.lease())
    world = work.canon(stored).world
    scene = scenes.to_read(work, maker, stored, world) if _is_small(world) else None
    job = ExtractFacts(turn_id=stored.id, grant=work.grant(claimant), scene=scene)
    work.send(job, stored.trace_id)


def _settle(work: UnitOfWork, stored: StoredTurn, facts: ApplyFacts) -> list[StoredTurn]:
    """Returns the children that were waiting for it."""
    if facts.facts and not work.settings.enable_entity_updates:
        facts = facts.but(facts=(), skipped="Entity updates are turned off.")
    parent = tree.get(work.connection, stored.parent_id)
    before = work.worlds.after(work.connection, parent, stored)
    stamp = {"source": "extracted", "firm": False, "witnesses": stored.standing.witnesses}
    proposed = [fact.but(**stamp) for fact in facts.facts]
    newer = scenes.said_since(work, stored) if facts.facts else None
    held = [*stored.turn.changes, *telling.pinned(work.playbook(stored), stored.standing)]
    own, barred = _own_words(work, stored), scenes.obstacles(work, stored, before.world, proposed)
    barred |= piles(work.playbook(stored), proposed)
    protection = scenes.protection(work, stored, before.world, proposed)
    accepted = accept(before.world, proposed, stored.id, held, newer, own, barred, protection)
    # The reader took those changes to have happened, and found fault with what followed.
    sound = (each for each in facts.findings if each.entity_id not in accepted.unchanged)
    refused = (
        Drop(
            change=statement(change, accepted.world) or str(change.value),
            sentence=change.evidence,
            reason=reason,
            message=message,
        )
        for change, reason, message in accepted.refused
    )
    extraction = Extraction(
        status="skipped" if facts.skipped else "applied",
        stats=statistics(before.world, accepted, facts.dropped),
        changes=tuple(accepted.changes),
        findings=(*accepted.findings, *sound),
        reason=facts.skipped,
        drops=(*facts.drops, *refused),
        event="" if barred or accepted.unchanged else facts.event,
    )
    turn = stored.turn.but(extraction=extraction)
    standing = stored.standing.but(restated=tuple(sorted(lateness.spoken_of(facts.restated))))
    if not turn.offstage:
        named = telling.met_by_reading(accepted.world, standing, accepted.changes)
        standing = standing.but(met=(*standing.met, *sorted(named - before.met)))
    known = before.after(turn, standing, accepted.world)
    since = parent.standing.since_snapshot + 1 if parent else 1
    standing = standing.but(since_snapshot=0 if work.worlds.snapshot_due(since, known) else since)
    audience = _sharing(work, stored)
    stored = tree.change(
        work.connection, stored, turn=turn, standing=standing, settled_at=work.now, due_at=None
    )
    work.worlds.keep(work.connection, parent, stored, known)
    work.settled.append((stored, known.world))
    log.info("turn settled", turn_id=stored.id, extraction=extraction.status)

    update = WorldUpdate(tick=stored.number, extraction=extraction, offstage=turn.offstage)
    for playthrough in audience:
        is_head = playthrough.head_id == stored.id
        choices = on_offer(work, stored) if is_head else None
        ids = player_ids(work.playbook(stored), (offer.id for offer in choices or ()))
        news = update.but(choices=choices, player_ids=ids)
        work.announce(playthrough.id, Notice.of("world.updated", stored.id, news))
        if is_head:
            prepare_replies(work, playthrough, stored)
            if stored.standing.needs_reading:
                read_ahead(work, playthrough.id)
    return tree.lock_waiting_children(work.connection, stored.id)


def _own_words(work: UnitOfWork, stored: StoredTurn) -> OwnWords:
    action = stored.turn.action
    told = work.stored(action.target_id) if action.kind == "reread" else stored
    quotations = told.standing.quotations(told.turn.prose)
    masked = map(scenes.masking(work, told), quotations)
    return OwnWords(work.playbook(stored), masked, is_scene=told.turn.action.kind == "scene")


def _sharing(work: UnitOfWork, stored: StoredTurn) -> list[StoredPlaythrough]:
    """The playthroughs that have this unsettled turn in their trees."""
    forks = playthroughs.unsettled_forks(work.connection, stored.family_id).items()
    heirs = (key for key, base in forks if tree.is_on(tree.branch(work.connection, base), stored))
    # Not locked: a fork that is committing a child of this turn holds its own lock, and wants ours.
    return [p for key in (stored.playthrough_id, *heirs) if (p := work.glance_at(key))]


def _count_ended(outcome: str) -> None:
    metrics.counter("turns", "Turns that have ended.", "outcome").labels(outcome).inc()
