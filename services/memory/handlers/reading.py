"""Questions about a playthrough. None of them changes anything."""

from itertools import islice
from typing import Final

from fablewire.memory.handlers import stories
from fablewire.memory.handlers.turns import latest
from fablewire.memory.recall.asking import Search
from fablewire.memory.rules import actions, confidences, history
from fablewire.memory.store import spending
from fablewire.memory.store.delivery import receipts
from fablewire.memory.store.play import attachments, playthroughs, tree
from fablewire.memory.store.play.playthroughs import StoredPlaythrough
from fablewire.memory.store.play.tree import StoredTurn
from fablewire.memory.store.yielding import resting
from fablewire.memory.transaction.unit_of_work import UnitOfWork
from fablewire.memory.turns import lifecycle
from fablewire.shared.api.player_ids import player_ids
from fablewire.shared.api.turns import Turn
from fablewire.shared.api.usage import Purpose, Usage
from fablewire.shared.api.views import (
    History,
    PageWords,
    PlaythroughInfo,
    PlaythroughPage,
    PlaythroughSummary,
    Tree,
    TreeNode,
    TurnPage,
    TurnPrompts,
    UsageReport,
)
from fablewire.shared.errors import Refusal, unknown
from fablewire.shared.language.pages import page_words
from fablewire.shared.messages.parcels import Parcel
from fablewire.shared.messages.playing import (
    GetHistory,
    GetOwnPlaybook,
    GetPlaythrough,
    GetPrompts,
    GetTree,
    GetTurn,
    GetUsage,
    GetWords,
    GetWorld,
    KnownWorld,
    ListPlaythroughs,
    ListTurns,
    Recall,
    WasDone,
)
from fablewire.shared.world.acquaintance import as_known
from fablewire.shared.world.names import Names

PAGE_CHARS: Final = 1_000_000
EXCERPT_CHARS: Final = 120


def get_playthrough(work: UnitOfWork, query: GetPlaythrough) -> PlaythroughInfo:
    playthrough = work.playthrough(query.playthrough_id)
    last, open_turn = latest(work, playthrough), tree.get(work.connection, playthrough.open_turn_id)
    failed = tree.get(work.connection, playthrough.failed_turn_id)
    newest = stories.newest_ready(work, playthrough.story_id)
    if newest and query.by_player and stories.is_withheld(work, playthrough, last, newest):
        newest = None
    choices = lifecycle.on_offer(work, last) if playthrough.head_id else ()
    return PlaythroughInfo(
        **playthrough._asdict(),
        head=work.for_clients(last, *choices) if playthrough.head_id else None,
        open_turn=work.for_clients(open_turn) if open_turn else None,
        failed_turn=work.for_clients(failed) if failed else None,
        story_version=last.standing.story_version,
        latest_version=max(newest.version if newest else 0, last.standing.story_version),
        input=work.playbook(last).input,
        choices=choices,
        unproved=work.playbook(last).unproved,
        language=work.playbook(last).language,
        languages=work.playbooks.get(work.connection, last.playbook_id).languages,
    )


def get_words(work: UnitOfWork, query: GetWords) -> PageWords:
    playbook = work.playbook(latest(work, work.playthrough(query.playthrough_id)))
    return PageWords(language=playbook.language, words=page_words(playbook.manner))


def get_own_playbook(work: UnitOfWork, query: GetOwnPlaybook) -> Parcel:
    last = latest(work, work.playthrough(query.playthrough_id))
    return work.pack(work.playbooks.in_newest_format(work.connection, last.playbook_id))


def list_playthroughs(work: UnitOfWork, query: ListPlaythroughs) -> PlaythroughPage:
    """Newest first."""
    before = None
    if query.after is not None:
        time, _, last_id = query.after.partition("_")
        try:
            before = float(time), last_id
        except ValueError:
            raise Refusal(422, "invalid_request", "`after` is not the `next` of a page.") from None
    found = playthroughs.newest_first(
        work.connection, query.limit + 1, owner=query.owner, story_id=query.story_id, before=before
    )
    page = tuple(PlaythroughSummary(**each._asdict()) for each in found[: query.limit])
    cursor = f"{page[-1].created_at!r}_{page[-1].id}" if len(found) > len(page) else None
    return PlaythroughPage(playthroughs=page, next=cursor)


def get_turn(work: UnitOfWork, query: GetTurn) -> Turn:
    return work.for_clients(work.turn_of(work.playthrough(query.playthrough_id), query.turn_id))


def list_turns(work: UnitOfWork, query: ListTurns) -> TurnPage:
    playthrough = work.playthrough(query.playthrough_id)
    way = tree.branch(work.connection, playthrough.head_id)
    top = max(way.values(), default=0)
    after = max(0, top - query.last) if query.last is not None else 0
    if query.after is not None:
        cursor = work.turn_of(playthrough, query.after)
        if not tree.is_on(way, cursor):
            raise Refusal(409, "not_on_branch", f'The turn "{cursor.id}" is not on this branch.')
        after = max(after, cursor.number)
    page, chars = [], 0
    for stored in islice(tree.descend(work.connection, way, after, query.limit), query.limit):
        page.append(work.for_clients(stored))
        chars += len(stored.turn.prose)
        if chars >= PAGE_CHARS:
            break
    return TurnPage(turns=tuple(page), next=page[-1].id if page and page[-1].number < top else None)


def whole_tree(work: UnitOfWork, playthrough: StoredPlaythrough) -> list[StoredTurn]:
    """Parents come before their children."""
    shared = tree.descend(work.connection, tree.branch(work.connection, playthrough.base_id))
    return [*resting(shared), *tree.made_by(work.connection, playthrough.id)]


def tree_json(work: UnitOfWork, query: GetTree) -> bytes:
    playthrough = work.playthrough(query.playthrough_id)
    way = tree.branch(work.connection, playthrough.head_id)
    nodes = tuple(
        TreeNode(
            id=stored.id,
            parent_id=stored.parent_id,
            number=stored.number,
            status=stored.status,
            action=stored.turn.action,
            excerpt=stored.turn.prose[:EXCERPT_CHARS],
            on_branch=tree.is_on(way, stored),
        )
        for stored in resting(whole_tree(work, playthrough))
    )
    return Tree(head_id=playthrough.head_id, turns=nodes).model_dump_json().encode()


def get_prompts(work: UnitOfWork, query: GetPrompts) -> TurnPrompts:
    stored = work.turn_of(work.playthrough(query.playthrough_id), query.turn_id)
    sent = attachments.prompts_of(work.connection, stored.id)
    usage: dict[Purpose, Usage] = {}
    for row in spending.report_turn(work.connection, stored.id):
        usage[row.purpose] = usage.get(row.purpose, Usage()) + row
    return TurnPrompts(turn_id=stored.id, prompts=sent, usage=usage)


def get_world(work: UnitOfWork, query: GetWorld) -> KnownWorld:
    playthrough = work.playthrough(query.playthrough_id)
    at = work.turn_of(playthrough, query.at) if query.at else latest(work, playthrough)
    known = work.canon(at)
    tick = next((each.number for each in tree.lineage(work.connection, at) if each.settled_at), 0)
    turn_id = at.id if at.status == "complete" else at.parent_id
    missed = query.by_player and confidences.missed_by(known, {known.world.player_id})
    shown = confidences.without(known.world, known, missed) if missed else known.world
    shown = as_known(shown, known.named) if query.by_player else shown
    world = history.view(shown, at.standing, turn_id, tick)
    flags = player_ids(work.playbook(at), world.flags)
    return KnownWorld(world=world, met=tuple(sorted(known.met)), player_ids=flags)


def get_history(work: UnitOfWork, query: GetHistory) -> History:
    playthrough = work.playthrough(query.playthrough_id)
    last = latest(work, playthrough)
    world = work.canon(last).world
    entity_id = (
        query.entity if query.entity in world.open_loops else Names(world).resolve(query.entity)
    )
    if entity_id is None:
        raise unknown("entity", query.entity)
    branch = list(tree.descend(work.connection, tree.branch(work.connection, playthrough.head_id)))
    first = work.worlds.first(work.connection, branch[0] if branch else last).world
    entries = history.history(first, (stored.turn for stored in branch), entity_id)
    return History(entity_id=entity_id, history=tuple(entries))


def recall(work: UnitOfWork, query: Recall) -> Search | None:
    head = tree.get(work.connection, work.playthrough(query.playthrough_id).head_id)
    if head is None:
        return None
    world = work.canon(head).world
    witness = query.witness and actions.named(world, query.witness, "character")
    world = world.visible() if witness else world
    return Search(head, world, work.playbook(head), query.query, query.count, witness)


def get_usage(work: UnitOfWork, query: GetUsage) -> UsageReport:
    rows = spending.report_since(
        work.connection, query.since, payer=query.owner, story_id=query.story_id
    )
    return UsageReport(usage=tuple(rows), total=sum(rows, Usage()))


def was_done(work: UnitOfWork, query: WasDone) -> bool:
    return receipts.has(work.connection, query.once.key)
