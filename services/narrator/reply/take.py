"""A turn as it has been told, and the take that is made of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter
from typing import Final

from fablewire.narrator.action.classify import (
    ActionClassification,
    classify_turn,
)
from fablewire.narrator.action.outline import Cue
from fablewire.narrator.action.surroundings import (
    company,
    has_met,
    here,
    is_seen,
    lying_about,
    target_of,
    ways_out,
)
from fablewire.narrator.reply.clickables import MarkedPhrase, find_clickables
from fablewire.shared.api.context import TurnContext
from fablewire.shared.api.turns import (
    Clickable,
    DialogueChunk,
    Metadata,
    MutationBatch,
    Placement,
    SceneEdge,
    SceneNode,
    SceneTree,
    Sequel,
    Take,
)
from fablewire.shared.model import Bill
from fablewire.shared.world import canon
from fablewire.shared.world.changes import Change
from fablewire.shared.world.entities import Entity

PARAGRAPH: Final = "\n\n"


@dataclass(frozen=True, slots=True)
class Narration:
    chunks: tuple[DialogueChunk, ...]
    changes: tuple[Change, ...] = ()
    audit_tags: tuple[str, ...] = ()
    marks: tuple[MarkedPhrase, ...] = ()
    needs_reading: bool = True
    sequel: Sequel | None = None
    """To the last prompt that was sent."""
    quoted: tuple[str, ...] = ()
    placed: tuple[Placement, ...] = ()
    undone: tuple[str, ...] = ()
    takes_no_time: bool = False
    moved: dict[str, int] = field(default_factory=dict)


def verbatim(cues: Iterable[Cue], at: int = 0) -> tuple[str, tuple[Placement, ...]]:
    """The cues as paragraphs to follow `at` characters of prose, and the place of each."""
    parts, placed = [], []
    for cue in cues:
        gap = PARAGRAPH if at and cue.text else ""
        parts += [gap, cue.text]
        placed += [Placement(id=cue.id, start=at + len(gap))] if cue.id else []
        at += len(gap) + len(cue.text)
    return "".join(parts), tuple(placed)


def text_of(chunks: Iterable[DialogueChunk]) -> str:
    return "".join(chunk.text for chunk in chunks)


def merged(chunks: Iterable[DialogueChunk]) -> tuple[DialogueChunk, ...]:
    """One chunk for each run by one speaker."""
    runs = [list(run) for _, run in groupby((c for c in chunks if c.text), attrgetter("speaker"))]
    # This is done several times for each token, so no chunk is made that need not be.
    return tuple(
        DialogueChunk(speaker=run[0].speaker, text=text_of(run)) if len(run) > 1 else run[0]
        for run in runs
    )


def cut(
    chunks: Iterable[DialogueChunk], length: int
) -> tuple[tuple[DialogueChunk, ...], tuple[DialogueChunk, ...]]:
    """The chunks before and after an offset in their text."""
    before, after = [], []
    for chunk in chunks:
        if length >= len(chunk.text):
            before.append(chunk)
        elif length <= 0:
            after.append(chunk)
        else:
            before.append(chunk.but(text=chunk.text[:length]))
            after.append(chunk.but(text=chunk.text[length:]))
        length -= len(chunk.text)
    return merged(before), merged(after) if after else ()


def take_of(
    telling: Narration, context: TurnContext, bill: Bill, *, degraded: bool = False
) -> Take:
    # What is left undone takes no time, and nor does what is refused or not understood.
    done = context.but(action=context.action.but(rest=())) if telling.undone else context
    classification = classify_turn(done)
    if telling.takes_no_time and context.action.duration_seconds is None:
        classification = replace(classification, estimated_duration=0)
    after = _after(context, telling.changes)
    clickables = find_clickables(text_of(telling.chunks), telling.marks, after)
    significant = classification.mode == "significant"
    last_sent = [sent.but(sequel=telling.sequel) for sent in bill.prompts[-1:]]
    return Take(
        dialogue_chunks=merged(telling.chunks),
        mutation_batch=MutationBatch(mutations=telling.changes, audit_tags=telling.audit_tags),
        scene=build_scene_tree(after, clickables, classification) if significant else SceneTree(),
        metadata=Metadata(mode=classification.mode, time_elapsed=classification.time_elapsed),
        clickables=clickables,
        degraded=degraded,
        usage=bill.usage,
        undone=telling.undone,
        needs_reading=telling.needs_reading,
        quoted=telling.quoted,
        placed=telling.placed,
        moved=telling.moved,
        injections_told=tuple(injection.id for injection in context.injections),
        prompts=(*bill.prompts[:-1], *last_sent),
    )


def _after(context: TurnContext, changes: Sequence[Change]) -> TurnContext:
    injected = [effect for injection in context.injections for effect in injection.effects]
    world = canon.fold(context.world, [*changes, *injected])
    place = world.player.location_id
    stayed = place == context.world.player.location_id
    # The passage's cast is present wherever it is, until someone is moved.
    present = tuple(
        key
        for key in context.present
        if stayed and world.location_of(key) == context.world.location_of(key)
    )
    return context.but(world=world, present=present)


def build_scene_tree(
    context: TurnContext, clickables: tuple[Clickable, ...], classification: ActionClassification
) -> SceneTree:
    world, place = context.world, here(context)
    people = [world.player, *company(context)]
    held = [(person, item) for person in people for item in world.items_at(person.id)]
    held = [(person, item) for person, item in held if is_seen(item, context)]
    loose, exits = lying_about(context) if place else [], ways_out(context)
    nodes: list[Entity] = [*people, *(item for _, item in held), *loose, *exits]
    edges = [(person.id, item.id, "holds") for person, item in held]
    if place:
        nodes.insert(0, place)
        edges += [(each.id, place.id, "at") for each in (*people, *loose)]
        edges += [(place.id, beyond.id, "exit") for beyond in exits]
    if (target := target_of(context)) and has_met(target, context):
        nodes.append(target)
        edges.append((world.player_id, target.id, "action"))
    ids = {node.id: node for node in nodes}
    edges += [
        (bond.character_a, bond.character_b, "relationship")
        for bond in world.relationships
        if bond.character_a in ids and bond.character_b in ids
    ]
    return SceneTree(
        nodes=tuple(SceneNode(id=n.id, kind=n.kind, name=n.name) for n in ids.values()),
        edges=tuple(SceneEdge(from_=one, to=other, kind=kind) for one, other, kind in edges),
        clickables=clickables,
        pacing_tags=_pacing_tags(context, classification),
    )


def _pacing_tags(context: TurnContext, classification: ActionClassification) -> tuple[str, ...]:
    plot = context.plot
    tags: list[str | None] = [classification.mode]
    if plot.entering:
        tags += [beat.scene_type for reading in plot.readings for beat in reading.beats]
        tags.append("ending" if plot.ending else "fork" if len(plot.choices) > 1 else None)
    tags += classification.injective_flags
    tags += [f"injection:{injection.id}" for injection in context.injections]
    return tuple(dict.fromkeys(filter(None, tags)))
