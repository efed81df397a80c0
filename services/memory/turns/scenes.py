"""Gathering a turn's prose, and the canon to read it against, for the extractor."""

from collections.abc import Callable, Sequence
from typing import Final

from fablewire.memory.rules import kept_back, lateness, plot
from fablewire.memory.rules.accepting import counted_by
from fablewire.memory.rules.ahead import Protection
from fablewire.memory.rules.masking import masked
from fablewire.memory.rules.typed.ways import Crossroads
from fablewire.memory.store.play import playthroughs, tree
from fablewire.memory.store.play.playthroughs import StoredPlaythrough
from fablewire.memory.store.play.tree import StoredTurn
from fablewire.memory.transaction.unit_of_work import UnitOfWork
from fablewire.shared.messages.extraction import SceneToRead
from fablewire.shared.plot.game import Game
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.world.canon import is_kept_back
from fablewire.shared.world.changes import Change, Move
from fablewire.shared.world.entities import World

_OF_THE_AUTHOR: Final = ("opening", "choice", "enter", "set")
"""The actions that have none of a player's words, nor a model's."""


def to_read(
    work: UnitOfWork, maker: StoredPlaythrough | None, stored: StoredTurn, world: World
) -> SceneToRead:
    """Takes the world after the turn. If its maker has been deleted, a fork has the same owner."""
    playthrough = maker or playthroughs.any_in_family(work.connection, stored.family_id)
    action = stored.turn.action
    told = work.stored(action.target_id) if action.kind == "reread" else stored
    playbook = work.playbook(stored)
    seen, mask = world.visible(), masking(work, told)
    return SceneToRead(
        action=told.turn.action.but(text=mask(told.turn.action.text)),
        prose=tuple(each.but(text=mask(each.text)) for each in told.turn.dialogue_chunks),
        is_fixed=told.turn.action.kind in _OF_THE_AUTHOR and not told.turn.usage.calls,
        authored=_authored(work.playbook(told), told),
        world=seen,
        committed=tuple(each for each in told.turn.changes if not is_kept_back(world, each)),
        witnesses=stored.standing.witnesses,
        counted=tuple(counted_by(playbook).values()),
        manner=playbook.manner,
        account=playthrough.account(stored.id),
        may_spend=not work.over_budget(playthrough.account()),
        elapsed_seconds=told.turn.metadata.time_elapsed or 0,
        overtaken=tuple(sorted({key for key, *_ in said_since(work, stored)})),
    )


def _authored(playbook: Playbook, told: StoredTurn) -> tuple[str, ...]:
    turn = told.turn
    hubs = [turn.hub] if turn.hub and not turn.action.is_free_play else []
    parts = (*map(playbook.beat, turn.beats), *map(playbook.option, turn.options))
    summaries = (each.summary for each in (*parts, *map(playbook.hub, hubs)) if each)
    return (*told.standing.quotations(turn.prose), *summaries)


def obstacles(
    work: UnitOfWork, stored: StoredTurn, world: World, facts: Sequence[Change]
) -> dict[Change, str]:
    """Those of a reading's facts that a model made up to stand in the way of free play."""
    action = stored.turn.action
    told = work.stored(action.target_id) if action.kind == "reread" else stored
    action, is_a_models = told.turn.action, bool(told.turn.usage.calls)
    if not (facts and is_a_models) or action.kind not in ("text", "click") or action.choice_id:
        return {}
    ahead = work.entities_ahead(stored, stored.standing).used
    return kept_back.obstacles(world, facts, action, ahead)


def protection(
    work: UnitOfWork, stored: StoredTurn, world: World, facts: Sequence[Change]
) -> Protection | None:
    """None if the facts take nothing away."""
    if not any(fact.field in ("alive", "place", "gone", "count") for fact in facts):
        return None
    action = stored.turn.action
    action = work.stored(action.target_id).turn.action if action.kind == "reread" else action
    ahead, playbook = work.entities_ahead(stored, stored.standing), work.playbook(stored)
    needed = _needed_since(work, stored) | ahead.protected(world)
    at = Crossroads(Game(playbook, stored.standing.position, world), bool(stored.standing.unread))
    walks = (x.value for x in facts if isinstance(x, Move) and x.entity_id == world.player_id)
    detours = frozenset(to for to in walks if to and (at.is_shut(to) or at.routes_to(to)))
    return Protection(needed, ahead.staying, at.scene.place, detours, action.is_free_play)


def _needed_since(work: UnitOfWork, stored: StoredTurn) -> dict[str, str]:
    """Play does not wait for a reading, and may have passed a test of canon meanwhile."""
    is_tested = work.playbook(stored).reads_canon
    maker = work.glance_at(stored.playthrough_id) if is_tested else None
    needed: dict[str, str] = {}
    for key in (maker.head_id, maker.open_turn_id) if maker else ():
        if key and key != stored.id and (later := work.stored(key)).number > stored.number:
            playbook, standing = work.playbook(later), later.standing
            if later.status == "open":
                world = work.canon(later).world
                standing = plot.step(playbook, standing, world, later.turn.action).standing
            needed |= work.entities_ahead(later, standing).needed
    return needed


def said_since(work: UnitOfWork, stored: StoredTurn) -> set[lateness.Subject]:
    """For a turn that reads another again, what has been spoken of since that other."""
    if stored.turn.action.kind != "reread":
        return set()
    target = work.stored(stored.turn.action.target_id)
    later = tree.descend(work.connection, tree.branch(work.connection, stored.id), target.number)
    return lateness.said_since((each.turn, each.standing) for each in later)


def masking(work: UnitOfWork, told: StoredTurn) -> Callable[[str], str]:
    """Takes the player's own texts out of a turn's words, as they are to be read for canon."""
    playbook = work.playbook(told)
    has_texts = any(each.text for each in playbook.state.values())
    parent = tree.get(work.connection, told.parent_id) if has_texts else None
    earlier = (
        [parent.standing.position] if parent and parent.playbook_id == told.playbook_id else []
    )
    return lambda words: masked(words, playbook, told.standing.position, *earlier)
