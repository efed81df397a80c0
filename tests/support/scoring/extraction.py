"""Reads labelled passages, and compares the changes found with the labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from fablewire.extractor.checks.ledger import Ledger
from fablewire.extractor.reading import read_scene
from fablewire.shared.api.context import Recollection
from fablewire.shared.api.turns import Action, DialogueChunk
from fablewire.shared.messages.extraction import SceneToRead
from fablewire.shared.model.base import Model, ModelError
from fablewire.shared.settings import Settings
from fablewire.shared.world.changes import Change
from fablewire.shared.world.entities import World

PASSAGES = Path(__file__).with_name("extraction_passages.yaml")
_BY_FIELD = {
    "alive": "death",
    "claims": "claim",
    "emotional_state": "emotion",
    "physical_state": "body",
    "goals": "goal",
    "beliefs": "belief",
}


@dataclass(frozen=True)
class Outcome:
    text: str
    expected: frozenset[str]
    found: frozenset[str]
    skipped: str | None = None


def load(path: Path) -> Iterator[tuple[SceneToRead, frozenset[str]]]:
    document = yaml.safe_load(path.read_text(encoding="utf-8"))
    for passage in document["passages"]:
        setting = document["worlds"][passage["world"]]
        loops = setting.get("loops", {})
        world = World(
            player_id=setting["player"],
            entities={entity["id"]: entity for entity in setting["entities"]},
            open_loops={key: {"id": key, "description": text} for key, text in loops.items()},
        )
        scene = SceneToRead(
            action=Action(kind="scene"),
            prose=(DialogueChunk(text=passage["text"]),),
            world=world,
            witnesses=tuple(each.id for each in world.characters_at(world.player.location_id)),
        )
        yield scene, frozenset(passage["expect"])


def labels(ledger: Ledger, before: World) -> frozenset[str]:
    changes = (_label(change, before, ledger.world) for change in ledger.facts)
    return frozenset([*filter(None, changes), *(f"finding {f.code}" for f in ledger.findings)])


def _label(change: Change, before: World, after: World) -> str | None:
    def name(key: str | None) -> str:
        return "nowhere" if key is None else key if key in before.entities else "new"

    match change.op:
        case "create":
            return f"new {change.field}"
        case "open_loop":
            return "loop_opened"
        case "resolve_loop":
            return f"loop_resolved {change.entity_id}"
        case "relate":
            return " ".join(
                ["relationship", *sorted([name(change.entity_id), name(change.other_id)])]
            )
    kind, who = after.entities[change.entity_id].kind, name(change.entity_id)
    if change.op == "move":
        return f"{'item' if kind == 'object' else 'move'} {who} {name(change.value)}"
    if change.op == "use_up":
        return f"use_up {who}"
    if who == "new" and change.field == "description":
        return None
    return f"{'place' if kind == 'location' else _BY_FIELD.get(change.field, 'trait')} {who}"


async def _no_past(query: str, witness: str | None) -> Sequence[Recollection]:
    return ()


async def evaluate(path: Path, model: Model | None, settings: Settings) -> list[Outcome]:
    outcomes = []
    for scene, expected in load(path):
        text = scene.prose[0].text
        try:
            ledger = await read_scene(scene, model, settings, _no_past)
        except ModelError as error:
            if error.fault in ("unauthorized", "unreachable"):
                raise SystemExit(str(error)) from None
            outcomes.append(Outcome(text, expected, frozenset(), str(error)))
        else:
            outcomes.append(Outcome(text, expected, labels(ledger, scene.world)))
    return outcomes


def table(outcomes: Sequence[Outcome]) -> str:
    def by_kind(groups: Iterator[frozenset[str]]) -> Counter[str]:
        return Counter(
            kind for group in groups for label in group for kind in (label.split()[0], "all")
        )

    def share(part: int, whole: int) -> str:
        return f"{part / whole:.2f}" if whole else "-"

    expected = by_kind(each.expected for each in outcomes)
    found = by_kind(each.found for each in outcomes)
    right = by_kind(each.expected & each.found for each in outcomes)
    rows = [("kind", "labels", "found", "right", "precision", "recall")]
    for kind in sorted(expected | found, key=lambda kind: (kind == "all", -expected[kind], kind)):
        counts = (str(each[kind]) for each in (expected, found, right))
        rows.append(
            (kind, *counts, share(right[kind], found[kind]), share(right[kind], expected[kind]))
        )
    return "\n".join(
        f"{kind:<14}" + "".join(f"{cell:>10}" for cell in cells) for kind, *cells in rows
    )
