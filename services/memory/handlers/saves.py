"""Exporting and importing saves."""

from fablewire.memory.handlers import _importing
from fablewire.memory.handlers.reading import whole_tree
from fablewire.memory.rules._save_pieces import Checked, Pieces, checked, written
from fablewire.memory.rules.saves import Save, SavedInjection, SavedTurn
from fablewire.memory.store import injections, parcels
from fablewire.memory.store._resting import resting
from fablewire.memory.store.database import take_time
from fablewire.memory.work import Work
from fablewire.shared.errors import Refusal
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
        for stored in resting(complete.values())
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
    return Pieces(rest, [work.library.body(work.connection, key) for key in places], turns)


def import_save(work: Work, query: ImportSave, arrival: Checked | None = None) -> str:
    """In one transaction, which a large save would hold for seconds."""

    def act() -> str:
        take_time(work.connection)
        save = arrival or checked(work.unpack(query.save))
        playthrough_id = _importing.begin(work, query, save)
        for batch in save.batches:
            _importing.plant(work, playthrough_id, batch)
        return _importing.finish(work, playthrough_id, save)

    playthrough_id = work.once(query.once, act)
    discard_upload(work, query)
    return playthrough_id


def discard_upload(work: Work, query: ImportSave) -> None:
    """Nothing says whose its parts are, so they would outlast their owner's deletion."""
    parcels.remove(work.connection, query.save.id)
