"""Every place where a turn holds an id of the plot, which a player may know by another."""

from collections.abc import Callable, Iterable

from fablewire.shared.api.turns import Offer, Turn
from fablewire.shared.plot.lines import renamed_id
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.world.changes import Change, Happen

Rename = Callable[[str], str]


def player_ids(playbook: Playbook, ids: Iterable[str]) -> dict[str, str]:
    """Those of these ids that a player knows by another."""
    rename = by_table(playbook.player_ids)
    return {key: known for key in ids if (known := rename(key)) != key}


def ids_in(turn: Turn) -> list[str]:
    found: list[str] = []

    def note(key: str) -> str:
        found.append(key)
        return key

    renamed(turn, note)
    return found


def renamed(turn: Turn, rename: Rename) -> Turn:
    def change(each: Change) -> Change:
        # An injection is the subject of its own happening, and a beat is its effects' evidence.
        subject = rename(each.entity_id) if isinstance(each, Happen) else each.entity_id
        return each.but(entity_id=subject, evidence=rename(each.evidence))

    def pacing_tag(tag: str) -> str:
        kind, _, key = tag.partition(":")
        return f"{kind}:{rename(key)}" if kind == "injection" else tag

    action, batch, scene = turn.action, turn.mutation_batch, turn.scene
    return turn.but(
        action=action.renamed(rename),
        lines=tuple(x.but(id=renamed_id(x.id, rename)) if x.id else x for x in turn.lines),
        choices=renamed_offers(turn.choices, rename),
        suggested=turn.suggested and turn.suggested.but(id=rename(turn.suggested.id)),
        beats=tuple(map(rename, turn.beats)),
        granted=tuple(map(rename, turn.granted)),
        options=tuple(map(rename, turn.options)),
        cards=tuple(map(rename, turn.cards)),
        hub=turn.hub and rename(turn.hub),
        ending=turn.ending and turn.ending.but(id=rename(turn.ending.id)),
        mutation_batch=batch.but(mutations=tuple(map(change, batch.mutations))),
        scene=scene.but(pacing_tags=tuple(map(pacing_tag, scene.pacing_tags))),
    )


def renamed_offers(offers: Iterable[Offer], rename: Rename) -> tuple[Offer, ...]:
    return tuple(offer.but(id=rename(offer.id)) for offer in offers)


def by_table(table: dict[str, str] | None) -> Rename:
    """A choice that is on offer twice has a number after its id, as a later line has."""
    known = table or {}
    return lambda key: known.get(key) or renamed_id(key, lambda stem: known.get(stem, stem))
