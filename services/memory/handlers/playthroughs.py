"""Starting, branching and deleting playthroughs, and their tokens."""

from sqlalchemy import delete, exists, insert, literal, select

from fablewire.memory.handlers import stories
from fablewire.memory.handlers.turns import idle, open_opening
from fablewire.memory.rules import actions
from fablewire.memory.store import ledger, tree
from fablewire.memory.store.database import insert_new, lock
from fablewire.memory.store.tables import injections, playthroughs, tokens, turns
from fablewire.memory.store.tree import StoredTurn
from fablewire.memory.work import PLAYTHROUGHS, Playthrough, Work
from fablewire.shared.api.events import Notice
from fablewire.shared.api.turns import Turn
from fablewire.shared.api.views import Deleted
from fablewire.shared.errors import Refusal
from fablewire.shared.messages.playing import (
    AddToken,
    Begun,
    CheckToken,
    DeleteOwner,
    DeletePlaythrough,
    Fork,
    GetPayer,
    Rewind,
    StartPlaythrough,
)
from fablewire.shared.schema import new_id

_DELETED_AT_ONCE = 500


def start(work: Work, query: StartPlaythrough) -> Begun:
    def act() -> str:
        asked = query.request
        version, playbook_id = stories.ready(work, asked.story_id)
        playbook = work.library.get(work.connection, playbook_id)
        player_id = actions.named(
            playbook.world, asked.character or playbook.world.player_id, "character"
        )
        playthrough = found_family(work, asked.story_id, playbook.title, asked.owner)
        return open_opening(work, playthrough, playbook_id, version, player_id)

    opening = work.stored(work.once(query.once, act))
    return Begun(playthrough_id=opening.playthrough_id, turn=opening.turn)


def found_family(work: Work, story_id: str, title: str, owner: str | None) -> Playthrough:
    key = new_id("play")
    playthrough = Playthrough(key, key, story_id, title, owner, work.now)
    work.connection.execute(insert(playthroughs), playthrough._asdict())
    return playthrough


def rewind(work: Work, query: Rewind) -> Turn:
    def act() -> str:
        playthrough = idle(work, query.playthrough_id)
        head = _complete_turn(work, playthrough, query.turn_id)
        # Nothing is prepared here: rewinding is free, and must not be a way to spend tokens.
        work.change(playthrough, head_id=head.id)
        work.announce(playthrough.id, Notice.of("head.moved", head.id, head.turn))
        return head.id

    return work.stored(work.once(query.once, act)).turn


def fork(work: Work, query: Fork) -> str:
    def act() -> str:
        source = work.playthrough(query.playthrough_id)
        lock(work.connection, source.family_id)
        base = _complete_turn(work, source, query.turn_id)
        forked = source._replace(
            id=new_id("play"),
            base_id=base.id,
            head_id=base.id,
            open_turn_id=None,
            created_at=work.now,
        )
        work.connection.execute(insert(playthroughs), forked._asdict())
        carried = [column for column in injections.c if column.name != "playthrough_id"]
        posted = select(literal(forked.id), *carried).where(
            injections.c.playthrough_id == source.id
        )
        work.connection.execute(
            insert(injections).from_select(["playthrough_id", *carried], posted)
        )
        return forked.id

    return work.once(query.once, act)


def delete_playthrough(work: Work, query: DeletePlaythrough) -> None:
    work.once(query.once, lambda: _delete(work, work.playthrough(query.playthrough_id)))


def delete_owner(work: Work, query: DeleteOwner) -> Deleted:
    def act() -> str:
        theirs = PLAYTHROUGHS.where(playthroughs.c.owner == query.owner).order_by(playthroughs.c.id)
        rows = work.connection.execute(theirs.with_for_update(key_share=True)).all()
        for row in rows:
            _delete(work, Playthrough(*row))
        ledger.forget(work.connection, query.owner)
        return str(len(rows))

    return Deleted(playthroughs=int(work.once(query.once, act)))


def add_token(work: Work, query: AddToken) -> None:
    row = {"playthrough_id": work.playthrough(query.playthrough_id).id, "digest": query.digest}
    insert_new(work.connection, tokens, row)


def check_token(work: Work, query: CheckToken) -> str | None:
    held = exists().where(
        tokens.c.playthrough_id == playthroughs.c.id, tokens.c.digest == query.digest
    )
    found = PLAYTHROUGHS.where(playthroughs.c.id == query.playthrough_id, held)
    row = work.connection.execute(found).first()
    return Playthrough(*row).payer if row else None


def get_payer(work: Work, query: GetPayer) -> str:
    return work.playthrough(query.playthrough_id).payer


def _complete_turn(work: Work, playthrough: Playthrough, turn_id: str) -> StoredTurn:
    stored = work.turn_of(playthrough, turn_id)
    if stored.status != "complete":
        raise Refusal(409, "turn_not_complete", f'The turn "{turn_id}" is {stored.status}.')
    return stored


def _delete(work: Work, playthrough: Playthrough) -> str:
    """Removes a playthrough, and every turn of its family that nobody is left to share."""
    connection, family_id = work.connection, playthrough.family_id
    lock(connection, family_id)
    connection.execute(delete(playthroughs).where(playthroughs.c.id == playthrough.id))
    family = select(playthroughs.c.id).where(playthroughs.c.family_id == family_id)

    shared: tree.Branch = {}
    for base_id in (
        connection.execute(family.with_only_columns(playthroughs.c.base_id)).scalars().all()
    ):
        for line_id, top in tree.branch(connection, base_id).items():
            shared[line_id] = max(top, shared.get(line_id, 0))
    orphans = select(turns.c.id, turns.c.line_id, turns.c.number, turns.c.playbook_id).where(
        turns.c.family_id == family_id, turns.c.playthrough_id.not_in(family)
    )
    doomed = [row for row in connection.execute(orphans) if row.number > shared.get(row.line_id, 0)]
    for low in range(0, len(doomed), _DELETED_AT_ONCE):
        batch = [row.id for row in doomed[low : low + _DELETED_AT_ONCE]]
        connection.execute(delete(turns).where(turns.c.id.in_(batch)))
    work.library.discard_unused(connection, {row.playbook_id for row in doomed})
    work.deleted.append(playthrough.id)
    return playthrough.id
