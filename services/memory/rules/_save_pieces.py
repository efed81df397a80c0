"""Writing and checking a save, as functions that a worker process can run.

One call to a JSON parser holds the GIL to its end. So the server handles a save only in pieces,
a turn or a playbook at a time, and the whole file is made and read here.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from fablewire.memory.rules import saves
from fablewire.memory.rules.saves import Save, SavedTurn
from fablewire.memory.standing import Snapshot
from fablewire.memory.worlds import snapshot_due
from fablewire.shared.api.requests import SAVE_BYTES
from fablewire.shared.domain._draft import Draft
from fablewire.shared.domain.canon import fold_into
from fablewire.shared.domain.playbook import Playbook
from fablewire.shared.errors import Refusal
from fablewire.shared.language import in_language
from fablewire.shared.process._workers import checkpoint
from fablewire.shared.schema import new_id


class Arrival(NamedTuple):
    """A save that has been checked. Its turns have new ids, since the originals may be here."""

    save: Save
    snapshots: Mapping[str, Snapshot]


class Pieces(NamedTuple):
    """A save, with its large parts as JSON."""

    rest: Save
    playbooks: list[bytes]
    turns: list[str]
    snapshots: dict[str, str]

    @property
    def size(self) -> int:
        return sum(map(len, self.playbooks)) + sum(map(len, self.turns))

    def joined(self) -> Arrival:
        save = self.rest.but(
            playbooks=tuple(Playbook.from_bytes(each) for each in self.playbooks),
            turns=tuple(SavedTurn.model_validate_json(each) for each in self.turns),
        )
        return Arrival(
            save, {k: Snapshot.model_validate_json(v) for k, v in self.snapshots.items()}
        )


def written(pieces: Pieces) -> bytes:
    must_fit(pieces.size)
    data = saves.write(pieces.joined().save)
    must_fit(len(data))
    return data


def must_fit(size: int) -> None:
    if size > SAVE_BYTES:
        raise Refusal(
            413,
            "too_large",
            f"This save would be over {SAVE_BYTES >> 20} MiB, and could not be imported. A fork "
            "holds one branch alone, so its save may be smaller.",
        )


def checked(data: bytes) -> Pieces:
    save = _with_new_ids(saves.read(data))
    turns, snapshots = [], {}
    for saved, snapshot in _replayed(save):
        turns.append(saved.model_dump_json())
        if snapshot:
            snapshots[saved.turn.id] = snapshot.model_dump_json()
    playbooks = [each.to_bytes() for each in save.playbooks]
    return Pieces(save.but(playbooks=(), turns=()), playbooks, turns, snapshots)


def _with_new_ids(save: Save) -> Save:
    ids: dict[str | None, str] = {each.turn.id: new_id("turn") for each in save.turns}

    def renamed(saved: SavedTurn) -> SavedTurn:
        turn, action = saved.turn, saved.turn.action
        if action.kind == "reread":
            action = action.but(target_id=ids[action.target_id])
        parent_id = ids[turn.parent_id] if turn.parent_id else None
        return saved.but(turn=turn.but(id=ids[turn.id], parent_id=parent_id, action=action))

    return save.but(head_id=ids[save.head_id], turns=tuple(map(renamed, save.turns)))


def _replayed(save: Save) -> Iterator[tuple[SavedTurn, Snapshot | None]]:
    """Each turn, and its snapshot if it is to have one.

    The save's own word on that is not taken: it could ask for a copy of the world at every turn.
    Only the head's branch has any, so that they take linear room however the tree is shaped.
    """
    parents = {each.turn.id: each.turn.parent_id for each in save.turns}
    children, branch = Counter(parents.values()), [save.head_id]
    while parent_id := parents[branch[-1]]:
        branch.append(parent_id)
    on_branch = set(branch)
    folded: dict[str, tuple[Snapshot, int, Draft]] = {}
    for saved in save.turns:
        checkpoint()
        turn, standing = saved.turn, saved.standing
        if turn.parent_id is None:
            world = in_language(save.playbooks[saved.playbook], standing.language).world
            known, since = Snapshot(world=world.but(player_id=standing.player_id)), 0
            draft = Draft(known.world)
        elif children[turn.parent_id] > 1:
            known, since, _ = folded[turn.parent_id]
            draft = Draft(known.world)
        else:
            known, since, draft = folded.pop(turn.parent_id)
        children[turn.parent_id] -= 1
        fold_into(draft, turn.changes, turn.id)
        known = known.after(turn, standing, draft.world)
        is_due = turn.settled and turn.id in on_branch and snapshot_due(since + 1, known)
        since = 0 if is_due else since + 1
        if children[turn.id]:
            folded[turn.id] = known, since, draft
        yield saved.but(standing=standing.but(since_snapshot=since)), known if is_due else None
