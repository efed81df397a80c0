"""The prompt for the next part of a scene: as many sentences and records as the window holds."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Final

from fablewire.extractor.model.schema import Bounds
from fablewire.extractor.prose.lexicon import stems
from fablewire.extractor.prose.sentences import Sentence
from fablewire.shared.api.turns import ChatMessage
from fablewire.shared.language.tags import english_name
from fablewire.shared.messages.extraction import SceneToRead
from fablewire.shared.model.base import ModelError
from fablewire.shared.prompts import render
from fablewire.shared.settings import Settings
from fablewire.shared.text.tokens import estimate_tokens
from fablewire.shared.world.entities import Character, Entity, Item, Location, World
from fablewire.shared.world.names import Names

MOST_RECORDS: Final = 120
_MOST_SENTENCES: Final = 200
_SPARE_TOKENS: Final = 200
"""For the headings, the chat template, and the reason that goes with a second asking."""
_LEAST_TOKENS: Final = 120
_LONGEST_TRAIT: Final = 160


@dataclass(frozen=True, slots=True)
class ExtractionPrompt:
    sentences: Sequence[Sentence]
    messages: tuple[ChatMessage, ...]
    bounds: Bounds
    reply_tokens: int


def next_prompt(
    scene: SceneToRead, world: World, sentences: Sequence[Sentence], start: int, settings: Settings
) -> ExtractionPrompt:
    """For the part that begins at `sentences[start]`, in the world that earlier parts left."""
    templates, language = scene.manner.prompts, english_name(scene.manner.language)
    rules = render("fablewire.extractor", "extraction_rules", templates, language=language)
    reply_tokens = min(settings.extractor_max_tokens, settings.context_tokens // 3)
    room = settings.context_tokens - reply_tokens - estimate_tokens(rules) - _SPARE_TOKENS
    if room < _LEAST_TOKENS:
        raise ModelError("too_long", "FABLEWIRE_CONTEXT_TOKENS leaves no room to read a scene in.")

    # More prose than the reply has tokens could hold more changes than the reply has room for.
    lines = _lines(
        sentences[start : start + _MOST_SENTENCES], min(room // 2, max(reply_tokens, 500))
    )
    part = sentences[start : start + len(lines)]
    earlier = _clipped(sentences[start - 1].text, room // 10) if start else ""
    tried = scene.action.text if scene.action.kind in ("choice", "click", "text") else ""
    action = _clipped(" ".join(tried.split()), room // 8)
    room -= sum(map(estimate_tokens, [*lines, earlier, action]))
    records: dict[str, str] = {}
    for key, record in _records(scene, world, " ".join([earlier, *lines])):
        if len(records) < MOST_RECORDS and (cost := estimate_tokens(record) + 1) <= room:
            records[key], room = record, room - cost

    request = render(
        "fablewire.extractor",
        "extraction",
        templates,
        records=list(records.values()),
        action=action,
        earlier=earlier,
        sentences=lines,
    )
    return ExtractionPrompt(
        sentences=part,
        messages=(
            ChatMessage(role="system", content=rules),
            ChatMessage(role="user", content=request),
        ),
        bounds=_bounds(world, records, part),
        reply_tokens=reply_tokens,
    )


def _lines(sentences: Sequence[Sentence], tokens: int) -> list[str]:
    """At least one."""
    lines: list[str] = []
    for sentence in sentences:
        speakers = {speech.speaker_id for speech in sentence.speeches}
        speaker = speakers.pop() if len(speakers) == 1 else None
        line = f"{sentence.number}. " + (f"({speaker} speaks) " if speaker else "") + sentence.text
        if (cost := estimate_tokens(line) + 1) > tokens:
            return lines or [_clipped(line, tokens)]
        lines.append(line)
        tokens -= cost
    return lines


def _clipped(text: str, tokens: int) -> str:
    return text.encode()[: 3 * (tokens - 1)].decode(errors="ignore")


def _records(scene: SceneToRead, world: World, prose: str) -> Iterator[tuple[str, str]]:
    """One line for each entity, loop and relationship, those nearest to the prose first."""
    named = [mention.entity_id for mention in Names(world).mentions(prose)]
    cast = dict.fromkeys([*named, world.player_id, *scene.witnesses])
    here = world.find(Location, world.player.location_id)
    near = dict.fromkeys([here.id, *here.exits] if here else [])
    near |= {
        item.id: None
        for item in world.every(Item)
        if any(at.id in cast or at is here for at in world.around(item))
    }
    # A turn addressed to someone is kept clear of what they have not witnessed, here as elsewhere.
    listener = scene.action.to

    def entities(keys: Sequence[str]) -> Iterator[tuple[str, str]]:
        for key in filter(world.entities.__contains__, keys):
            inward = key in cast and listener in (None, key)
            yield key, _record(world.entities[key], world, inward=inward)

    if scene.counted:
        yield (
            "",
            f"The game counts these itself, so list no object for any: {', '.join(scene.counted)}",
        )
    yield from entities(list(cast))
    told = stems(prose)
    loops = [
        loop
        for loop in world.open_loops.values()
        if loop.status == "open"
        and (not (listener and loop.witnesses) or listener in loop.witnesses)
    ]
    for loop in sorted(loops, key=lambda loop: -len(stems(loop.description) & told))[:30]:
        yield f"loop {loop.id}", f"{loop.id}: open loop: {_short(loop.description)}"
    yield from entities([key for key in near if key not in cast])
    for bond in world.relationships:
        if bond.character_a in cast and bond.character_b in cast:
            pair = f"{bond.character_a} and {bond.character_b}"
            trust, tone = _short(bond.trust_level), _short(bond.emotional_tone)
            yield (
                pair,
                f"{pair}: trust_level {trust or '?'}; emotional_tone {tone or '?'}",
            )
    for key, entity in world.entities.items():
        if key not in cast and key not in near:
            yield key, f"{key}: {entity.kind} {_short(entity.name)}"


def _record(entity: Entity, world: World, *, inward: bool) -> str:
    """Never secrets or claims, which the model might pass off as facts."""
    traits: dict[str, str | None] = {"also": ", ".join(entity.aliases)}
    match entity:
        case Character():
            traits |= {
                "is": "the player" if entity.id == world.player_id else "",
                "state": "" if entity.alive else "dead",
                "at": entity.location_id,
                "emotional_state": entity.emotional_state,
                "physical_state": entity.physical_state,
            }
            if inward:
                traits["goals"] = " / ".join(reversed(entity.goals))
                traits["beliefs"] = " / ".join(reversed(entity.beliefs))
        case Location():
            traits |= {
                "description": entity.description,
                "atmosphere": entity.atmosphere,
                "features": " / ".join(reversed(entity.features)),
            }
        case Item():
            traits |= {"at": entity.place_id, "state": "used up" if entity.gone else ""}
            traits["count"] = str(entity.count or "")
    listed = (*traits.items(), *entity.facts.items(), *list(entity.details.items())[-4:])
    described = "".join(f"; {name} {_short(value)}" for name, value in listed if value)
    return f"{entity.id}: {entity.kind} {_short(entity.name)}{described}"


def _short(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_TRAIT]


def _bounds(world: World, shown: Collection[str], part: Sequence[Sentence]) -> Bounds:
    ids: dict[str, list[str]] = defaultdict(list)
    for key in filter(world.entities.__contains__, shown):
        ids[world.entities[key].kind].append(key)
    ids["loop"] = [key for key in world.open_loops if f"loop {key}" in shown]
    return Bounds([sentence.number for sentence in part], ids)
