"""Gathering a turn's context for the narrator."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from itertools import accumulate, islice, takewhile
from typing import Final

from fablewire.memory.recall.asking import Gathered, Search
from fablewire.memory.rules import ahead, confidences, free_numbers, plot, plot_brief, schedule
from fablewire.memory.store.play import attachments, injections, tree
from fablewire.memory.store.play.playthroughs import StoredPlaythrough
from fablewire.memory.store.play.tree import StoredTurn
from fablewire.memory.threads import MOST_TURNS, Told
from fablewire.memory.transaction.unit_of_work import UnitOfWork
from fablewire.shared.api.context import PastTurn, Thread, TurnContext
from fablewire.shared.api.turns import Finding, SentPrompt
from fablewire.shared.messages.narration import Wanted
from fablewire.shared.plot.game import Game
from fablewire.shared.world.entities import Character, Item, World

_LATEST_TURNS: Final = 16
"""Among which a prompt to go on from is looked for."""
_SURELY_SHOWN: Final = 2 / 3
"""The share of the text that a narrator asks for which its prompt has room for, as a rule."""
_PROMPTS_TRIED: Final = 3


def gather(
    work: UnitOfWork,
    playthrough: StoredPlaythrough,
    stored: StoredTurn,
    wanted: Wanted,
    elapsed_seconds: int = 0,
) -> Gathered:
    playbook, action = work.playbook(stored), stored.turn.action
    parent = tree.get(work.connection, stored.parent_id)
    known = work.canon(parent or stored)
    taken = plot.step(playbook, stored.standing, known.world, action)
    # The action is judged against what is open before its time has passed.
    later = free_numbers.moved(playbook, taken, action, elapsed_seconds, {})
    allowed = free_numbers.time_allowed(playbook, taken, later, elapsed_seconds)
    taken = plot_brief.overruling(taken, known)
    present, flags = plot.present(taken, taken.world), taken.standing.position.flags
    unheard = confidences.unheard(known, action, present)
    world = confidences.without(taken.world, known, unheard).visible()

    def heard(past: Told) -> bool:
        return past.turn.id not in unheard and action.to in (None, *past.turn.witnesses)

    so_far, lately = thread(
        work, playthrough, parent, wanted.thread_chars, heard, summarised=action.to is None
    )
    if wanted.last_prompt:
        audience = _digest(stored.playbook_id, action.to or "", *sorted(unheard))
        last = _last_prompt(work, lately, action.to, audience)
        so_far = so_far.but(audience=audience, last_prompt=last)
    clock = stored.standing.clock(taken.world)
    timed = timed_injections(work, stored)
    to_come = work.entities_ahead(stored, taken.standing)
    is_retake = stored.parent_id != playthrough.head_id
    brief = plot_brief.of_turn(playbook, stored.standing, known.world, action, taken, to_come)
    context = TurnContext(
        title=playbook.title,
        manner=playbook.manner,
        opening=Game.new(playbook).fill(playbook.opening),
        lore=playbook.lore,
        action=action,
        number=stored.number,
        replaces_a_telling=is_retake and not work.stored(playthrough.head_id).turn.degraded,
        world=ahead.as_essential(world, to_come.protected(world)),
        clock_seconds=clock,
        most_seconds=allowed if allowed < elapsed_seconds else None,
        present=present,
        met=frozenset(known.met & world.entities.keys()),
        named={key: False for key, is_named in known.named.items() if not is_named},
        plot=brief.but(shown=later.shown),
        thread=so_far,
        findings=_fresh_findings(lately, heard),
        injections=schedule.due(timed, world, flags, clock + allowed),
        account=playthrough.account(stored.id),
        may_spend=not work.over_budget(playthrough.account()),
        revision=playthrough.revision,
    )
    quiet = schedule.quiet_seconds(timed, world, flags, clock)
    if any(each.unit for each in free_numbers.movable(playbook, taken, action).values()):
        quiet = 1
    if parent is None or not wanted.recollections:
        return Gathered(context, quiet)
    query = " ".join([action.text, *(beat.summary for beat in taken.beats_told)])
    before = _as_met(
        confidences.without(known.world, known, unheard).visible(), {*known.met, *present}
    )
    left, is_authored = _left(so_far, parent, wanted), action.kind == "choice"
    search = Search(
        parent, before, playbook, query, wanted.recollections, action.to, left, is_authored
    )
    hidden = tuple(each.name for each in taken.world.entities.values() if each.hidden)
    return Gathered(context, quiet, search, unheard, hidden)


def timed_injections(work: UnitOfWork, stored: StoredTurn) -> list[schedule.Timed]:
    posted = injections.posted(work.connection, stored.playthrough_id)
    own = schedule.waiting(work.playbook(stored), stored.standing)
    return [*own, *posted]


def _as_met(world: World, met: set[str]) -> World:
    """Without the people whom the player has yet to meet, or what those people carry."""
    unmet = {each.id for each in world.every(Character)} - met - {world.player_id}
    unmet |= {
        item.id for item in world.every(Item) if any(at.id in unmet for at in world.around(item))
    }
    return world.but(entities={key: e for key, e in world.entities.items() if key not in unmet})


def thread(
    work: UnitOfWork,
    playthrough: StoredPlaythrough,
    tip: StoredTurn | None,
    chars: int,
    heard: Callable[[Told], bool],
    *,
    summarised: bool,
) -> tuple[Thread, list[Told]]:
    """The turns that were heard: back to the latest summary, if a summary will do.

    Beside them are the latest turns, heard or not, newest first.
    """
    if tip is None or not chars:
        return Thread(), []
    through, summary = (0, "")
    if summarised:
        through, summary = tree.latest_summary(work.connection, tip, MOST_TURNS)
    past: list[PastTurn] = []

    def is_enough(told: Told) -> bool:
        nonlocal chars
        number = told.turn.number
        if chars > 0 and number > through and told.turn.dialogue_chunks and heard(told):
            chars -= told.chars
            past.append(told.turn)
        return (chars <= 0 or number <= through + 1) and tip.number - number + 1 >= _LATEST_TURNS

    latest = work.worlds.threads.back_from(work.connection, playthrough.id, tip, is_enough)
    so_far = Thread(summary=summary, summary_through=through, turns=tuple(reversed(past)))
    return so_far, latest[:_LATEST_TURNS]


def _left(so_far: Thread, tip: StoredTurn, wanted: Wanted) -> int:
    """The number of the last turn that has left the prompt, or is about to."""
    newest_first, room = so_far.turns[::-1], wanted.thread_chars * _SURELY_SHOWN
    sizes = (sum(len(chunk.text) for chunk in turn.dialogue_chunks) for turn in newest_first)
    shown = (
        turn for turn, size in zip(newest_first, accumulate(sizes), strict=True) if size < room
    )
    return min((turn.number - 1 for turn in shown), default=tip.number)


def _last_prompt(
    work: UnitOfWork, latest: Sequence[Told], listener: str | None, audience: str
) -> SentPrompt | None:
    """None from before the author last mended canon, since it may hold what they took out."""
    unmended = takewhile(lambda past: past.turn.action.kind not in ("edit", "reread"), latest)
    alike = (past for past in unmended if past.was_prompted and past.turn.action.to == listener)
    for past in islice(alike, _PROMPTS_TRIED):
        for sent in attachments.prompts_of(work.connection, past.turn.id):
            if sent.sequel and sent.sequel.audience == audience:
                return sent
    return None


def _digest(*parts: str) -> str:
    return sha256("\n".join(parts).encode()).hexdigest()[:16]


def _fresh_findings(latest: Sequence[Told], heard: Callable[[Told], bool]) -> tuple[Finding, ...]:
    """Those that had not been made when the last turn was told."""
    return tuple(
        finding
        for told in latest[:3]
        if (told.settled_at or 0) >= latest[0].opened_at and heard(told)
        for finding in told.findings
    )
