"""Exporting and importing saves."""

from fablewire.memory.handlers.playthroughs import found_family
from fablewire.memory.handlers.reading import whole_tree
from fablewire.memory.rules import saves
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
from fablewire.shared.schema import new_id


def export_save(work: Work, query: ExportSave) -> Parcel:
    take_time(work.connection)
    playthrough = work.playthrough(query.playthrough_id)
    if playthrough.head_id is None:
        raise Refusal(409, "not_begun", "There is nothing to save until the opening is told.")
    complete = [stored for stored in whole_tree(work, playthrough) if stored.status == "complete"]
    playbook_ids = list(dict.fromkeys(stored.playbook_id for stored in complete))
    save = Save(
        story_id=playthrough.story_id,
        owner=playthrough.owner,
        head_id=playthrough.head_id,
        playbooks=tuple(work.library.get(work.connection, key) for key in playbook_ids),
        turns=tuple(
            SavedTurn(
                turn=stored.turn,
                standing=stored.standing,
                playbook=playbook_ids.index(stored.playbook_id),
                summary=stored.summary,
            )
            for stored in complete
        ),
        injections=tuple(
            SavedInjection(injection=injection, due_clock=due_clock)
            for injection, due_clock in injections.posted(work.connection, playthrough.id)
        ),
    )
    return work.pack(saves.write(save), playthrough)


def import_save(work: Work, query: ImportSave) -> str:
    def act() -> str:
        take_time(work.connection)
        save = saves.read(work.unpack(query.save))
        head = next(each for each in save.turns if each.turn.id == save.head_id)
        playbook = save.playbooks[head.playbook]
        title = titles_of(playbook).get(head.standing.language, playbook.title)
        playthrough = found_family(work, save.story_id, title, query.owner or save.owner)
        # New ids, since the save may be coming back to the server that still has the original.
        planted = _plant(work, playthrough, save)
        tree.add(work.connection, *planted.values())
        work.worlds.snapshot_all(work.connection, planted.values())
        work.change(playthrough, head_id=planted[save.head_id].id)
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
        turn, key = saved.turn, new_id("turn")
        parent = planted.get(turn.parent_id or "")
        if turn.action.kind == "reread":
            turn = turn.but(
                action=turn.action.but(target_id=planted[turn.action.target_id or ""].id)
            )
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
                id=key,
                parent_id=parent and parent.id,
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
