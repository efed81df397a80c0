"""Exporting and importing saves."""

from fablewire.memory.handlers.playthroughs import found_family
from fablewire.memory.handlers.reading import whole_tree
from fablewire.memory.rules._save_pieces import Arrival, Pieces, checked, written
from fablewire.memory.rules.saves import Save, SavedInjection, SavedTurn
from fablewire.memory.store import injections, parcels, tree
from fablewire.memory.store.database import take_time
from fablewire.memory.store.playthroughs import Playthrough
from fablewire.memory.store.tree import StoredTurn
from fablewire.memory.work import Work
from fablewire.shared.errors import Refusal
from fablewire.shared.language import titles_of
from fablewire.shared.messages.extraction import ExtractFacts
from fablewire.shared.messages.parcels import Parcel
from fablewire.shared.messages.playing import ExportSave, ImportSave


def export_save(work: Work, query: ExportSave) -> Parcel:
    """In one transaction, which a large save would hold for seconds."""
    take_time(work.connection)
    return work.pack(written(_gather(work, query)), work.playthrough(query.playthrough_id))


def _gather(work: Work, query: ExportSave) -> Pieces:
    playthrough = work.playthrough(query.playthrough_id)
    if playthrough.head_id is None:
        raise Refusal(409, "not_begun", "There is nothing to save until the opening is told.")
    complete = {
        each.id: each for each in whole_tree(work, playthrough) if each.status == "complete"
    }
    for key in reversed(complete):
        # Play goes on meanwhile, so a parent may have been read just before it settled.
        parent = complete.get(complete[key].parent_id or "")
        if parent and complete[key].settled_at and not parent.settled_at:
            complete[parent.id] = work.stored(parent.id)
    places: dict[str, int] = {}
    turns = [
        SavedTurn(
            turn=stored.turn,
            standing=stored.standing,
            playbook=places.setdefault(stored.playbook_id, len(places)),
            summary=stored.summary,
        ).model_dump_json()
        for stored in complete.values()
    ]
    rest = Save(
        story_id=playthrough.story_id,
        owner=playthrough.owner,
        head_id=playthrough.head_id,
        playbooks=(),
        turns=(),
        injections=tuple(
            SavedInjection(injection=injection, due_clock=due_clock)
            for injection, due_clock in injections.posted(work.connection, playthrough.id)
        ),
    )
    return Pieces(rest, [work.library.body(work.connection, key) for key in places], turns, {})


def import_save(work: Work, query: ImportSave, arrival: Arrival | None = None) -> str:
    """With no `arrival`, the upload is checked in this transaction."""

    def act() -> str:
        take_time(work.connection)
        save, snapshots = arrival or checked(work.unpack(query.save)).joined()
        head = next(each for each in save.turns if each.turn.id == save.head_id)
        playbook = save.playbooks[head.playbook]
        title = titles_of(playbook).get(head.standing.language, playbook.title)
        playthrough = found_family(work, save.story_id, title, query.owner or save.owner)
        planted = _plant(work, playthrough, save)
        tree.add(work.connection, *planted.values())
        for turn_id, snapshot in snapshots.items():
            work.worlds.keep(work.connection, planted[turn_id], snapshot)
        work.change(playthrough, head_id=save.head_id)
        for saved in {each.injection.id: each for each in save.injections}.values():
            injections.add(
                work.connection, playthrough.id, saved.injection, saved.due_clock, work.now
            )
        return playthrough.id

    playthrough_id = work.once(query.once, act)
    discard_upload(work, query)
    return playthrough_id


def discard_upload(work: Work, query: ImportSave) -> None:
    """Nothing says whose its parts are, so they would outlast their owner's deletion."""
    parcels.remove(work.connection, query.save.id)


def _plant(work: Work, playthrough: Playthrough, save: Save) -> dict[str, StoredTurn]:
    playbook_ids = [work.library.add(work.connection, each.to_bytes()) for each in save.playbooks]
    planted: dict[str, StoredTurn] = {}
    continued = set()
    for saved in save.turns:
        turn, key = saved.turn, saved.turn.id
        parent = planted.get(turn.parent_id or "")
        owed = not turn.settled and (parent is None or parent.turn.settled)
        planted[turn.id] = StoredTurn(
            id=key,
            playthrough_id=playthrough.id,
            family_id=playthrough.family_id,
            parent_id=parent and parent.id,
            line_id=parent.line_id if parent and parent.id not in continued else key,
            number=turn.number,
            status="complete",
            playbook_id=playbook_ids[saved.playbook],
            opened_at=work.now,
            standing=saved.standing,
            turn=turn.but(
                metadata=turn.metadata.but(thread_id=playthrough.id),
                mutation_batch=turn.mutation_batch.but(origin_thread=playthrough.id),
            ),
            settled_at=work.now if turn.settled else None,
            due_at=work.lease() if owed else None,
            summary=saved.summary,
        )
        continued.add(parent and parent.id)
        if owed:
            work.send(ExtractFacts(turn_id=key))
    return planted
