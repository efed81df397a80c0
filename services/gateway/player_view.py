"""What a token may see. Each record is built afresh from an allow-list, so that a field added to
a schema stays hidden until it is named here.
"""

from collections.abc import Iterable
from typing import Final, TypeVar

from fablewire.shared.api.player_ids import by_table, renamed, renamed_offers
from fablewire.shared.api.turns import Extraction, Failure, Restart, Turn, UpdateStats, WorldUpdate
from fablewire.shared.api.views import CharacterView, PlaythroughInfo, WorldView
from fablewire.shared.errors import Refusal
from fablewire.shared.messages.playing import KnownWorld
from fablewire.shared.schema import Record
from fablewire.shared.stream.entries import Logged
from fablewire.shared.world.changes import Change
from fablewire.shared.world.entities import Relationship

_Shown = TypeVar("_Shown", bound=Record)

_ENTITY: Final = ("id", "kind", "name", "aliases", "description", "facts", "details")
_CHARACTER: Final = (*_ENTITY, "alive", "location_id", "emotional_state", "physical_state")
_SELF: Final = (*_CHARACTER, "goals", "beliefs")
_TURN: Final = (
    *("id", "parent_id", "number", "status", "action", "degraded", "prepared", "offstage"),
    *("dialogue_chunks", "lines", "scene", "metadata", "choices", "suggested", "clickables"),
    *("beats", "tags", "granted", "ending", "options", "cards", "hub", "entry", "shown"),
    "undone",
)
_OUTWARD_OPS: Final = {
    *("create", "set", "move", "use_up", "disclose", "happen"),
    *("open_loop", "resolve_loop"),
}
_OUTWARD_FIELDS: Final = {"aliases", "features", "trust_level", "emotional_tone"}
_PLAIN_FAILURES: Final = {
    *("budget_exhausted", "cancelled", "content_blocked", "deadline_passed"),
    "story_fault",
}


def turn(full: Turn) -> Turn:
    if full.player_ids:
        full = renamed(full, by_table(full.player_ids))
    if full.offstage:
        unread = full.extraction.but(changes=(), stats=UpdateStats())
        full = full.but(dialogue_chunks=(), lines=(), extraction=unread)
    batch, error = full.mutation_batch, full.error
    if error and error.code not in _PLAIN_FAILURES:
        error = Failure(code=error.code, detail="The turn could not be told. Try again.")
    return _only(
        full,
        _TURN,
        mutation_batch=batch.but(mutations=_changes(batch.mutations)),
        extraction=_extraction(full.extraction),
        error=error,
        # A provider's cache is everyone's, so a hit could tell what another player has typed.
        usage=full.usage.but(cached_tokens=0, cache_write_tokens=0),
        state={each.name: each.value for each in full.shown},
    )


def playthrough(full: PlaythroughInfo) -> PlaythroughInfo:
    return full.but(
        head=full.head and turn(full.head),
        open_turn=full.open_turn and turn(full.open_turn),
        failed_turn=full.failed_turn and turn(full.failed_turn),
        choices=renamed_offers(full.choices, by_table(full.head.player_ids if full.head else {})),
    )


def refusal(full: Refusal) -> Refusal:
    """Why a game cannot be upgraded is told by the beats, values and routes that lie ahead."""
    if full.problem.code != "incompatible":
        return full
    detail = "This playthrough cannot be upgraded. Ask with the API key to be told why."
    return Refusal(full.problem.status, full.problem.code, detail)


def world(known: KnownWorld) -> WorldView:
    """Only what the player has come across, and nobody's mind but their own."""
    full = known.world
    player_id = full.player_id
    hidden = {each.id for each in (*full.locations, *full.objects) if each.hidden}
    carried = {item.id for item in full.objects if item.holder_id == player_id} - hidden
    # A share of a pile is known to whoever knows the pile and the place where it is.
    shares = {i.id for i in full.objects if i.pile_id in known.met and i.place_id in known.met}
    here = {each.location_id for each in full.characters if each.id == player_id}
    met = {*known.met, player_id, *carried, *shares, *filter(None, here)}
    # A place that the player has only seen the way to is known by its name.
    ways = (
        met | {key for place in full.locations if place.id in met for key in place.exits} - hidden
    )
    return _only(
        full,
        ("turn_id", "tick", "clock_seconds", "time_of_day", "player_id", "happenings"),
        flags=tuple(map(by_table(known.player_ids), full.flags)),
        characters=tuple(_character(c, player_id, met) for c in full.characters if c.id in met),
        locations=tuple(
            _only(place, (*_ENTITY, "atmosphere", "features"), exits=_among(place.exits, ways))
            if place.id in met
            else _only(place, ("id", "kind", "name"))
            for place in full.locations
            if place.id in ways
        ),
        objects=tuple(
            _only(
                item,
                (*_ENTITY, "gone", "essential", "count", "pile_id"),
                **{
                    name: place if (place := getattr(item, name)) in met else None
                    for name in ("place_id", "holder_id", "location_id")
                },
            )
            for item in full.objects
            if item.id in met
        ),
        factions=tuple(_only(each, _ENTITY) for each in full.factions if each.id in met),
        open_loops=tuple(
            loop for loop in full.open_loops if player_id in loop.witnesses or not loop.witnesses
        ),
        relationships=tuple(
            _relationship(bond, "a" if bond.character_a == player_id else "b")
            for bond in full.relationships
            if player_id in (bond.character_a, bond.character_b)
            and met.issuperset((bond.character_a, bond.character_b))
        ),
    )


def event(full: Logged) -> Logged:
    shown: Record
    match full.type:
        case "turn.chunk" | "resync":
            return full
        case "turn.restarted":
            shown = Restart.model_validate_json(full.data_json).but(reason="")
        case "world.updated":
            update = WorldUpdate.model_validate_json(full.data_json)
            read = (
                Extraction(status=update.extraction.status)
                if update.offstage
                else update.extraction
            )
            choices = update.choices and renamed_offers(update.choices, by_table(update.player_ids))
            shown = update.but(extraction=_extraction(read), choices=choices, player_ids={})
        case "turn.started" | "turn.completed" | "turn.failed" | "head.moved":
            shown = turn(Turn.model_validate_json(full.data_json))
    return full.but(data=shown)


def _only(record: _Shown, allowed: Iterable[str], **others: object) -> _Shown:
    return type(record)(**{name: getattr(record, name) for name in allowed}, **others)


def _among(ids: Iterable[str], met: set[str]) -> tuple[str, ...]:
    return tuple(key for key in ids if key in met)


def _character(full: CharacterView, player_id: str, met: set[str]) -> CharacterView:
    held = {
        key: name
        for key, name in zip(full.inventory_ids, full.inventory, strict=True)
        if key in met
    }
    shown = _only(
        full,
        _SELF if full.id == player_id else _CHARACTER,
        secrets=tuple(secret for secret in full.secrets if secret.disclosed),
        inventory=tuple(held.values()),
        inventory_ids=tuple(held),
    )
    return shown if shown.location_id in met else shown.but(location_id=None)


def _relationship(bond: Relationship, own_side: str) -> Relationship:
    between = ("character_a", "character_b", "trust_level", "emotional_tone")
    return _only(bond, (*between, f"perspective_{own_side}"))


def _extraction(full: Extraction) -> Extraction:
    return _only(full, ("status", "stats"), changes=_changes(full.changes))


def _changes(changes: Iterable[Change]) -> tuple[Change, ...]:
    """Those that were witnessed, and are not in anyone's mind."""
    return tuple(
        change
        for change in changes
        if change.witnesses and (change.op in _OUTWARD_OPS or change.field in _OUTWARD_FIELDS)
    )
