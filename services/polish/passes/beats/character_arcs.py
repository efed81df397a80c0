"""Phase 3: how each recurring entity enters, turns and ends up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final

from pydantic import Field

from fablewire.polish.analysis.diagrams import ALWAYS, NEVER, Condition
from fablewire.polish.analysis.plot import Plot
from fablewire.polish.llm.questions import Answers, Line, Question, Reply, excerpt
from fablewire.polish.story import StoryBeat
from fablewire.shared.plot.playbook import CharacterArc, Pivot

_MOST_SHOWN: Final = 24


class Turn(Reply):
    beat: int
    description: Line


class Outcome(Reply):
    path: int
    description: Line


class ArcSketch(Reply):
    start: Line
    pivots: list[Turn] = Field(max_length=_MOST_SHOWN)
    ends: list[Outcome] = Field(max_length=_MOST_SHOWN)


def _appearances(plot: Plot) -> dict[str, list[StoryBeat]]:
    beats_of = defaultdict(list)
    for beat in plot.beats.values():
        for entity in () if beat.if_ else beat.entities:
            beats_of[entity].append(beat)
    return {entity: beats for entity, beats in beats_of.items() if len(beats) > 1}


def _own_path(plot: Plot, beat: StoryBeat) -> str | None:
    return beat.paths[0] if len(beat.paths) == 1 and beat.paths[0] in plot.arcs.paths else None


def _shown(plot: Plot, beats: Sequence[StoryBeat]) -> tuple[list[StoryBeat], list[str]]:
    """The most telling of an entity's beats, as many as a prompt has room for, and their paths."""
    last_on_path = {_own_path(plot, beat): beat.id for beat in beats}
    telling = {beats[0].id, *last_on_path.values(), *(beat.id for beat in beats if beat.commits)}
    ranked = sorted(beats, key=lambda beat: beat.id not in telling)
    kept = {beat.id for beat in ranked[: _MOST_SHOWN - 1]} | {beats[-1].id}
    shown = [beat for beat in beats if beat.id in kept]
    return shown, list(dict.fromkeys(filter(None, (_own_path(plot, beat) for beat in shown))))


def questions(plot: Plot) -> Iterator[Question[ArcSketch]]:
    story, frame = plot.story, plot.story.frame
    path_of = {flag: path for path in plot.arcs.paths for flag in plot.arcs.flags([path])}
    for entity, beats in _appearances(plot).items():
        shown, paths = _shown(plot, beats)
        number = {path: n for n, path in enumerate(paths, 1)}
        record = frame.world.entities.get(entity)
        yield Question(
            "character_arc",
            ArcSketch,
            entity,
            story.places.get(("entity", entity), beats[0].where),
            f'the arc of "{entity}"',
            {
                "name": story.names([entity])[0],
                "about": excerpt(record.description) if record else "",
                "dilemmas": [excerpt(d.question) for d in frame.dilemmas if entity in d.about][:8],
                "paths": [excerpt(plot.arcs.paths[path].label) for path in paths],
                "beats": [
                    (number.get(_own_path(plot, beat) or ""), excerpt(plot.gist(beat.id)))
                    for beat in shown
                ],
                "overlays": [
                    (number[path_of[overlay.when[0]]], overlay.details)
                    for overlay in frame.overlays
                    if overlay.entity_id == entity and path_of.get(overlay.when[0]) in number
                ],
            },
            partial(_check, len(shown), len(paths)),
        )


def _check(beats: int, paths: int, reply: ArcSketch) -> None:
    if any(not 1 <= pivot.beat <= beats for pivot in reply.pivots):
        raise ValueError(f"each pivot's `beat` must be from 1 to {beats}")
    if any(not 1 <= end.path <= paths for end in reply.ends):
        raise ValueError(f"each `path` must be from 1 to {paths}" if paths else "`ends` must be []")


def character_arcs(plot: Plot, answers: Answers) -> tuple[CharacterArc, ...]:
    return tuple(
        _arc(plot, entity, beats, answers.get(ArcSketch, entity))
        for entity, beats in _appearances(plot).items()
    )


def _arc(
    plot: Plot, entity: str, beats: Sequence[StoryBeat], reply: ArcSketch | None
) -> CharacterArc:
    start = plot.gist(beats[0].id)
    turns = [(beat, plot.gist(beat.id)) for beat in beats if beat.commits]
    told = plot.routes.told
    ends = {
        path: plot.gist(beat.id)
        for beat in beats
        if (path := _own_path(plot, beat)) and _takers(plot, path) <= told[beat.id]
    }
    if reply:
        shown, paths = _shown(plot, beats)
        start = reply.start
        in_order = sorted(reply.pivots, key=lambda pivot: pivot.beat)
        turns = [(shown[pivot.beat - 1], pivot.description) for pivot in in_order]
        ends |= {paths[end.path - 1]: end.description for end in reply.ends}
    pivots = (Pivot(path_id=_own_path(plot, b), beat_id=b.id, description=d) for b, d in turns)
    met_first = all(told[beat.id] <= told[beats[0].id] for beat in beats)
    return CharacterArc(
        entity_id=entity,
        start=start,
        start_beat_id=None if met_first else beats[0].id,
        pivots=tuple(pivots),
        end_per_path=ends,
    )


def _takers(plot: Plot, path: str) -> Condition:
    """The arcs on which a player takes a path: not all that have it meet its fork."""
    if (fork := plot.arcs.fork_of.get(path)) is None:
        return ALWAYS
    _, so_far = plot.routes.decisions.get(fork, ([], [NEVER]))
    return so_far[-1] & plot.arcs.on[path]
