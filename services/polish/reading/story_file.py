"""Fablewire's own story file, from its tree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

import networkx as nx

from fablewire.polish.codes import Code, Fatal, Report, Where
from fablewire.polish.reading.cast import SECTIONS, claim, directory, read_cast, slug
from fablewire.polish.reading.effects import Effects
from fablewire.polish.reading.fields import Directory, Fields, canonical
from fablewire.polish.reading.manner import read_manner
from fablewire.polish.reading.tree import Series, Table, Word
from fablewire.polish.story import (
    IMPACTS,
    MOST_BEATS,
    MOST_DILEMMAS,
    MOST_ENTITIES,
    MOST_PATHS,
    Story,
    StoryBeat,
    distinct,
    spoken,
    starting_world,
    within_limit,
)
from fablewire.shared.domain.playbook import (
    Awareness,
    Dilemma,
    Ending,
    Injection,
    InputKind,
    Overlay,
    Path,
    Playbook,
)
from fablewire.shared.domain.world import Importance

_STORY = (
    *("title", "player", "voice", "genre", "tone", "themes", "opening", *SECTIONS, "lore"),
    *("dilemmas", "beats", "schedule", "splits", "input", "content", "public", "prompts"),
)
_DILEMMA = ("question", "role", "residue", "ending", "about", "paths")
_PATH = ("choice", "consequence", "overlays", "requires")
_BEAT = (
    *("summary", "text", "choice", "after", "path", "requires", "with", "at", "kind", *IMPACTS),
    *("same_scene_as", "effects", "discloses", "tags", "ending"),
)
_INJECTION = (
    *("text", "awareness", "urgency", "after_beat", "after_seconds", "at", "requires", "effects"),
)
KEYS = frozenset(
    (
        "id",
        *_STORY,
        *_DILEMMA,
        *_PATH,
        *_BEAT,
        *_INJECTION,
        *(k for _, ks in SECTIONS.values() for k in ks),
    )
)

_Places = dict[tuple[str, str], Where]


@dataclass(frozen=True)
class _Known:
    """Everything that one part of the file may name in another."""

    entities: Directory
    locations: Directory
    dilemmas: Directory
    paths: Directory
    beats: Directory
    effects: Effects


def read_story_file(tree: Table, report: Report) -> Story:
    if "passages" in tree.entries and "format" in tree.entries:
        message = "this is a playbook, which has been polished already."
        raise Fatal(Code.NOT_A_STORY, tree.line, message, "Give the story that it came from.")
    top = Fields(tree, "the story", _STORY, report)
    places: _Places = {}
    _check_counts(top)
    entities = read_cast(top, places)
    dilemmas = _declared(top, "dilemmas", "dilemma", _DILEMMA, "question", places)
    for fields in dilemmas.values():
        within_limit(fields.count("paths"), MOST_PATHS, f"paths in {fields.what}", fields.line)
    paths = {k: _declared(d, "paths", "path", _PATH, "choice", places) for k, d in dilemmas.items()}
    every_path = {key: fields for own in paths.values() for key, fields in own.items()}
    beats = _declared(top, "beats", "beat", _BEAT, "summary", places)
    schedule = _declared(top, "schedule", "injection", _INJECTION, "text", places)
    effects = Effects(entities, [*beats.values(), *schedule.values()])
    known = _Known(
        directory(effects.world.entities.values()),
        directory(effects.world.entities.values(), "location"),
        Directory("dilemma", dilemmas),
        Directory("path", every_path, ((f"{d}.{p}", p) for d in paths for p in paths[d])),
        Directory("beat", beats),
        effects,
    )
    above = [None, *beats]
    read = {k: _beat(k, fields, above[n], known) for n, (k, fields) in enumerate(beats.items())}
    forks = tuple(_dilemma(key, fields, paths[key], known) for key, fields in dilemmas.items())
    whole = not (known.beats.missed or known.paths.missed) and not any(
        diagnostic.code == Code.DUPLICATE_ID.number for diagnostic in report.diagnostics
    )
    contested = {path.id for dilemma in forks if len(dilemma.paths) > 1 for path in dilemma.paths}
    injections = tuple(_injection(k, fields, contested, known) for k, fields in schedule.items())
    if not beats and not top.text("opening"):
        fix = "Add `beats`, or an `opening` for a world that is all free play."
        report.add(Code.MISSING, top.line, "the story has no beats and no opening.", fix)
    player = top.reference("player", directory(entities.values(), "character"), "is played as")
    frame = Playbook(
        title=top.required("title"),
        manner=read_manner(top),
        input=_input(top, has_beats=bool(beats)),
        public=top.switch("public"),
        opening=top.text("opening"),
        lore=top.texts("lore"),
        world=starting_world(effects.withholding(), player, read.values()),
        dilemmas=forks,
        overlays=_overlays(every_path, directory(entities.values())),
        schedule=injections,
    )
    return Story(
        frame,
        read,
        intersections=_intersections(beats, known),
        accepted_splits=_accepted_splits(top, known),
        own_labels=frozenset(key for key, fields in every_path.items() if fields.has("choice")),
        unstated_roles=frozenset(key for key, d in dilemmas.items() if not d.has("role")),
        places=places,
        whole=whole,
    )


def _check_counts(top: Fields) -> None:
    limits = {"beats": MOST_BEATS, "schedule": MOST_BEATS, "dilemmas": MOST_DILEMMAS}
    for key, most in (limits | dict.fromkeys(SECTIONS, MOST_ENTITIES)).items():
        within_limit(
            top.count(key), most, "injections" if key == "schedule" else key, top.line_of(key)
        )


def _declared(
    parent: Fields, section: str, kind: str, keys: Sequence[str], lone: str, places: _Places
) -> dict[str, Fields]:
    declared: dict[str, Fields] = {}
    unnamed: dict[str, int] = {}
    for key, fields in parent.members(section, kind, keys, lone):
        if not key:
            key = slug(fields.text(lone) or fields.text("text"))
            unnamed[key] = unnamed.get(key, 0) + 1
            key = key if unnamed[key] == 1 else f"{key}-{unnamed[key]}"
        if claim(places, kind, key, fields):
            declared[key] = fields
    return declared


def _beat(key: str, fields: Fields, above: str | None, known: _Known) -> StoryBeat:
    text = fields.text("text")
    after = fields.references("after", known.beats, "comes after")
    if above and not after and not isinstance(fields.values.get("after"), Series):
        after = () if fields.has("after") else (above,)
    return StoryBeat(
        id=key,
        where=fields.line,
        summary=fields.text("summary", text) if text else fields.required("summary"),
        text=text or None,
        choice=fields.text("choice"),
        after=after,
        paths=fields.references("path", known.paths, "is on"),
        requires=fields.references("requires", known.paths, "requires"),
        impacts=tuple(
            (impact, dilemma)
            for impact in IMPACTS
            for dilemma in fields.references(impact, known.dilemmas, impact)
        ),
        entities=fields.references("with", known.entities, "is with"),
        location=fields.reference("at", known.locations, "is at"),
        scene_type=fields.option("kind", ("scene", "sequel"), "scene")
        if fields.has("kind")
        else None,
        effects=known.effects.of(fields),
        tags=fields.words("tags"),
        ending=_ending(key, fields),
    )


def _ending(beat: str, fields: Fields) -> Ending | None:
    node = fields.values.get("ending")
    typed = node.text.lower() if isinstance(node, Word) and node.bare else ""
    if not fields.has("ending") or typed in ("false", "no"):
        return None
    if typed in ("true", "yes"):
        return Ending(id=beat, title=spoken(beat))
    ending = Fields(node, f"the ending of {fields.what}", ("id", "title"), fields.report, "title")
    key = ending.text("id", beat)
    return Ending(id=key, title=ending.text("title", spoken(key)))


def _dilemma(key: str, fields: Fields, paths: Mapping[str, Fields], known: _Known) -> Dilemma:
    if not paths:
        fields.report.add(Code.MISSING, fields.line, f"{fields.what} has no paths.", "Add `paths`.")
    return Dilemma(
        id=key,
        question=fields.text("question", spoken(key)),
        role=fields.option("role", ("hard", "soft"), "soft"),
        residue=fields.option("residue", ("heavy", "light", "cosmetic"), "light"),
        ending=fields.option("ending", ("high", "low", "none"), "low"),
        about=fields.references("about", known.entities, "is about"),
        paths=tuple(
            Path(
                id=name,
                label=path.text("choice", spoken(name)),
                consequence=path.text("consequence"),
                requires=path.references("requires", known.paths, "requires"),
            )
            for name, path in paths.items()
        ),
    )


def _overlays(paths: Mapping[str, Fields], entities: Directory) -> tuple[Overlay, ...]:
    overlays = []
    for path, fields in paths.items():
        for name, node in fields.table("overlays").items():
            entity = fields.find(name, entities, "has an overlay for", node.line)
            if not isinstance(node, Table):
                fields.wrong(
                    "overlays", "traits by entity, as in {ilse: {manner: warm}}", node.line
                )
            elif entity:
                details = fields.pairs_in("overlays", node.entries)
                overlays.append(Overlay(entity_id=entity, when=(path,), details=details))
    return tuple(overlays)


def _injection(key: str, fields: Fields, contested: set[str], known: _Known) -> Injection:
    requires = fields.references("requires", known.paths, "requires")
    return Injection(
        id=key,
        text=fields.required("text"),
        awareness=fields.option("awareness", get_args(Awareness), "witnessed"),
        urgency=fields.option("urgency", get_args(Importance), "medium"),
        after_beat=fields.reference("after_beat", known.beats, "comes after"),
        after_seconds=fields.number("after_seconds"),
        location_id=fields.reference("at", known.locations, "is at"),
        # A path with no rival is everybody's, and is never granted.
        requires=tuple(path for path in requires if path in contested),
        effects=known.effects.of(fields),
    )


def _intersections(beats: Mapping[str, Fields], known: _Known) -> tuple[tuple[str, ...], ...]:
    together: nx.Graph[str] = nx.Graph()
    for key, fields in beats.items():
        others = fields.references("same_scene_as", known.beats, "shares a scene with")
        together.add_edges_from((other, key) for other in others if other != key)
    in_file = {key: n for n, key in enumerate(beats)}
    scenes = nx.connected_components(together)
    return tuple(tuple(sorted(scene, key=in_file.__getitem__)) for scene in scenes)


def _accepted_splits(top: Fields, known: _Known) -> frozenset[str]:
    decisions = top.pairs("splits")
    if any(decision.lower() != "accept" for decision in decisions.values()):
        top.wrong("splits", "`BEAT: accept` for each split")
    line = top.line_of("splits")
    found = (top.find(name, known.beats, "accepts a split at", line) for name in decisions)
    return frozenset(filter(None, found))


def _input(top: Fields, *, has_beats: bool) -> tuple[InputKind, ...]:
    kinds: tuple[InputKind, ...] = get_args(InputKind)
    typed = distinct(map(canonical, top.words("input"))) or kinds
    if not set(typed) <= set(kinds):
        top.wrong("input", f"a list of {', '.join(kinds)}")
    elif has_beats and "choice" not in typed and "text" not in typed:
        top.wrong("input", "a list with choice or text in it, or no player could go on")
    return tuple(kind for kind in kinds if kind in typed)
