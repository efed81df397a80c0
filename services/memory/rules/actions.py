"""What a client's request means at the head of a playthrough."""

import unicodedata
from typing import Final

from fablewire.memory.records.standing import Snapshot, Standing
from fablewire.memory.rules import plot
from fablewire.memory.rules.typed.meaning import Reader
from fablewire.shared.api.player_ids import by_table, renamed_offers
from fablewire.shared.api.requests import Choose, Click, Enter, PlayerAction, Say, SetValues
from fablewire.shared.api.turns import Action, Offer, Turn
from fablewire.shared.errors import Refusal
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.text.avoid_list import AvoidList
from fablewire.shared.typed.commands import command_in
from fablewire.shared.typed.foreign import in_english
from fablewire.shared.world.canon import Breach, apply
from fablewire.shared.world.changes import Change, RaiseLoop, Source
from fablewire.shared.world.effects import Effect, changes_of
from fablewire.shared.world.entities import Character, EntityKind, World
from fablewire.shared.world.names import Names

_MOST_LISTED: Final = 50


def resolve(
    request: PlayerAction, head: Turn, reader: Reader, known: Snapshot | None = None
) -> Action:
    """With `known`, the request is a player's, who can address only those whom they know of."""
    playbook, standing, world = reader.playbook, reader.standing, reader.world
    if head.ending:
        raise Refusal(409, "story_ended", "The story has ended. Rewind or fork to play on.")
    if isinstance(request, SetValues):
        return _set(request, playbook, by_player=known is not None)
    if isinstance(request, Enter):
        return _enter(request.entry, playbook, by_player=known is not None)
    offers = on_offer(playbook, head, standing, world)
    if isinstance(request, Say):
        exact = _typed_choice(request.text, offers) or _accepted(request, head, offers, playbook)
        request = Choose(choice_id=exact.id) if exact else request
    # Choices stay open whatever `input` says, or the player could not reach an ending.
    if request.kind != "choice" and request.kind not in playbook.input:
        detail = f'This story takes no "{request.kind}" input, only: {", ".join(playbook.input)}.'
        raise Refusal(422, "input_not_allowed", detail)
    match request:
        case Choose():
            # The player may not yet have heard that canon has shut one of the head's.
            return _choose(request.choice_id, offers, head.choices, playbook, known is not None)
        case Click():
            stay = plot.step(playbook, standing, world, Action(kind="click"))
            clicked = _click(request.clickable_id, head, world, plot.present(stay, world))
            return reader.read(clicked)
        case Say():
            _must_allow(request.text, playbook)
            to = request.to and _addressed(request.to, world, playbook, known)
            action = Action(
                kind="text",
                text=request.text.strip(),
                to=to,
                private=request.private,
                duration_seconds=request.duration_seconds,
            )
            return reader.read(action)


def on_offer(playbook: Playbook, head: Turn, standing: Standing, world: World) -> tuple[Offer, ...]:
    """The head's choices, unless canon has a say in them."""
    return plot.offers(playbook, standing, world) if playbook.reads_canon else head.choices


def must_allow_note(note: str, playbook: Playbook, *, by_player: bool) -> None:
    """A retry's note reaches the model as typed input does, so it is held to the same rules."""
    if by_player and "text" not in playbook.input:
        raise Refusal(422, "input_not_allowed", "This story takes no typed input, and so no note.")
    _must_allow(note, playbook)


def free_text(request: SetValues, playbook: Playbook) -> str:
    """All that it would put in text variables."""
    held = ((playbook.state.get(name), value) for name, value in request.values.items())
    return "\n".join(
        str(value) for each, value in held if each and each.text and each.admits(value)
    )


def _must_allow(words: str, playbook: Playbook) -> None:
    if AvoidList(playbook.manner.content.avoid).found_in(words):
        raise Refusal(422, "content_blocked", "This story does not allow some of those words.")


def named(world: World, name: str, kind: EntityKind) -> str:
    """The id of the entity that a client names."""
    candidates = Names(world, [kind]).candidates(name)
    if len(candidates) > 1:
        raise Refusal(422, "ambiguous_name", f'"{name}" could be more than one {kind}.')
    if not candidates:
        raise _nobody(name, kind)
    return min(candidates)


def _is_known(character_id: str, known: Snapshot, playbook: Playbook) -> bool:
    where = known.world.location_of(character_id)
    at_hand = where == known.world.player.location_id if where else playbook.is_open_world
    return at_hand or character_id in known.met


def _addressed(name: str, world: World, playbook: Playbook, known: Snapshot | None) -> str:
    """To a player, someone who is elsewhere or yet to come is as if they did not exist."""
    people = world.visible().every(Character)
    kept = {each.id: each for each in people if not known or _is_known(each.id, known, playbook)}
    return named(world.but(entities=kept), name, "character")


def _nobody(name: str, kind: EntityKind) -> Refusal:
    return Refusal(422, "unknown_entity", f'There is no {kind} "{name}".')


def effects(written: tuple[Effect, ...], world: World, source: Source) -> tuple[Change, ...]:
    """The changes that an author's effects mean. If one cannot apply, all are refused."""
    changes = []
    for number, effect in enumerate(written, 1):
        try:
            for meant in changes_of(effect, world):
                changes.append(meant.but(source=source))
                # A loop with no id is given one when it is accepted.
                if meant.entity_id or not isinstance(meant, RaiseLoop):
                    world = apply(world, changes[-1])
        except Breach as breach:
            raise Refusal(422, "invalid_effect", f"Effect {number}: {breach}") from None
    return tuple(changes)


def _typed_choice(text: str, offers: tuple[Offer, ...]) -> Offer | None:
    def plain(words: str) -> str:
        return " ".join(unicodedata.normalize("NFKC", words).casefold().split()).rstrip(".!) ")

    typed = plain(text)
    # In the digits of any script.
    digits = "".join(str(unicodedata.decimal(char, char)) for char in typed)
    by_label = (offer for offer in offers if plain(offer.label) == typed)
    by_number = (offer for number, offer in enumerate(offers, 1) if str(number) == digits)
    return next(by_label, None) or next(by_number, None)


def _accepted(said: Say, head: Turn, offers: tuple[Offer, ...], playbook: Playbook) -> Offer | None:
    """The choice that the last turn suggested, if the words agree to it."""
    if head.suggested not in offers or said.to:
        return None
    line = in_english(said.text, playbook.manner.phrases) or said.text
    return head.suggested if command_in(line).verb == "yes" else None


def _enter(name: str, playbook: Playbook, *, by_player: bool) -> Action:
    entries = playbook.program.entries
    if name in entries:
        return Action(kind="enter", entry=name)
    # Their names may give away what lies ahead.
    listed = "" if by_player else f" It has: {', '.join(list(entries)[:_MOST_LISTED]) or 'none'}."
    raise Refusal(422, "unknown_entry", f'The story has no entry "{name}".{listed}')


def _set(request: SetValues, playbook: Playbook, *, by_player: bool) -> Action:
    for name, value in request.values.items():
        variable = playbook.state.get(name)
        # The story's own variables get the same answer as unknown ones, so a token learns of none.
        if not (variable and variable.is_settable):
            detail = f'The story has no variable "{name}" that says `set_by: game` or `server`.'
            raise Refusal(422, "not_settable", detail)
        if by_player and variable.set_by == "server":
            raise Refusal(403, "forbidden", f'"{name}" may be set only with the API key.')
        if not variable.admits(value):
            raise Refusal(422, "invalid_value", f'"{name}" must be {variable.holds}.')
    _must_allow(free_text(request, playbook), playbook)
    return Action(kind="set", values=request.values)


def _choose(
    choice_id: str,
    offers: tuple[Offer, ...],
    earlier: tuple[Offer, ...],
    playbook: Playbook,
    by_player: bool,
) -> Action:
    player_id = by_table(playbook.player_ids)
    for offer in (*offers, *earlier):
        if choice_id in (offer.id, player_id(offer.id)):
            return Action(kind="choice", choice_id=offer.id, text=offer.label)
    shown = renamed_offers(offers, player_id) if by_player else offers
    open_now = ", ".join(f'"{offer.id}" ({offer.label})' for offer in shown) or "none"
    detail = f'The choice "{choice_id}" is not on offer. Those on offer: {open_now}.'
    raise Refusal(422, "choice_not_on_offer", detail)


def _click(clickable_id: str, head: Turn, world: World, company: tuple[str, ...]) -> Action:
    for clickable in head.clickables:
        if clickable.id == clickable_id:
            within_earshot = set(company) - {world.player_id}
            return Action(
                kind="click",
                clickable_id=clickable.id,
                text=clickable.speaks,
                phrase=clickable.text,
                target_id=clickable.entity_id,
                to=clickable.entity_id if clickable.entity_id in within_earshot else None,
            )
    raise Refusal(
        422, "clickable_not_on_offer", f'The last turn has no clickable "{clickable_id}".'
    )
