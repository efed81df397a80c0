"""The review gate: what the author is shown after phase 3, and what their decision does."""

from collections import defaultdict
from collections.abc import Callable
from typing import NoReturn

from fablewire.polish.analysis.plot import Plot
from fablewire.polish.codes import Report
from fablewire.polish.job import JobState, resumed
from fablewire.polish.llm.questions import Answers
from fablewire.polish.passes.character_arcs import character_arcs
from fablewire.polish.passes.pacing import has_room_after, pacing_warnings
from fablewire.polish.passes.reordering import check_order, sections
from fablewire.polish.passes.shaping import Shaping, freeze
from fablewire.polish.passes.splits import undecided_splits
from fablewire.polish.phases import Draft
from fablewire.polish.reading.text import UNSAFE
from fablewire.polish.story import StoryBeat
from fablewire.shared.api.review import (
    MicroBeat,
    Review,
    ReviewBeat,
    ReviewDecision,
    ReviewHub,
    ReviewOption,
    Section,
)
from fablewire.shared.domain.playbook import Beat, CharacterArc, Option
from fablewire.shared.errors import Refusal


def review_of(entered: Draft, state: JobState) -> Review:
    draft = resumed(entered, state)
    place = draft.plot.routes.position.__getitem__
    roomy = {key for key in draft.written.beats if has_room_after(draft.written, key)}
    roomy -= {micro.after for micro in draft.shaping.micro_beats}
    splits = undecided_splits(draft.written, draft.options)
    found = [*splits, *draft.diagnostics, *state.warnings, *pacing_warnings(draft.plot)]
    frame, options = draft.plot.story.frame, defaultdict(list)
    for each in frame.options:
        shown = ReviewOption(id=each.id, label=each.label, summary=each.summary, rules=_rules(each))
        options[each.beat, each.hub].append(shown)
    return Review(
        title=draft.plot.story.frame.title,
        beats=tuple(
            ReviewBeat.model_validate(beat, from_attributes=True).but(
                has_room_after=key in roomy, rules=_rules(beat), options=tuple(options[key, None])
            )
            for key, beat in draft.plot.beats.items()
        ),
        sections=tuple(
            Section(written=section, order=tuple(sorted(section, key=place)))
            for section in sections(draft.written)
        ),
        micro_beats=draft.shaping.micro_beats,
        rewritten=tuple(draft.shaping.summaries),
        character_arcs=draft.shaping.character_arcs,
        hubs=tuple(
            ReviewHub(
                id=h.id, summary=h.summary, rules=_rules(h), options=tuple(options[None, h.id])
            )
            for h in frame.hubs
        ),
        options=tuple(options[None, None]),
        diagnostics=Report(found).diagnostics,
    )


def _rules(told: StoryBeat | Beat) -> tuple[str, ...]:
    stated: dict[str, object] = {
        "if": told.if_,
        "do": ", ".join(map(str, told.do)),
        "until": told.until,
    }
    if isinstance(told, Option):
        stated |= {"again": told.again and "true", "auto": told.auto and "true", "go": told.go}
        stated |= {"says": ", ".join(told.says), "when_player": told.when_player}
        stated["ending"] = told.ending and told.ending.title
    return tuple(f"{key}: {value}" for key, value in stated.items() if value)


def decide(entered: Draft, state: JobState, decision: ReviewDecision) -> JobState:
    """Raises a `Refusal`, and changes nothing, unless the whole decision can be carried out."""
    accept_splits = state.accept_splits or decision.accept_splits
    if decision.action == "rerun":
        wanted = {"reordering": decision.reorder, "pacing": decision.pace}
        skipped = tuple(phase for phase, runs in wanted.items() if not runs)
        notes = _safe(decision.notes) if decision.notes.strip() else ""
        return JobState(rerun=True, notes=notes, skipped=skipped, accept_splits=accept_splits)
    draft = resumed(entered, state.but(accept_splits=accept_splits))
    shaping = _edited(draft, decision)
    approved = decision.action == "approve"
    if approved and (splits := list(undecided_splits(draft.written, draft.options))):
        detail = f"Accept the story's structural splits first: {splits[0].message}"
        raise Refusal(422, "undecided_split", detail, diagnostics=splits)
    return state.but(shaping=shaping, approved=approved, accept_splits=accept_splits)


def _edited(draft: Draft, decision: ReviewDecision) -> Shaping:
    written, shaping = draft.written, draft.shaping
    micros = {micro.id: micro for micro in shaping.micro_beats}
    for key in dict.fromkeys(decision.drop):
        if micros.pop(key, None) is None:
            _refuse(f'"{key}" is not a micro-beat, and only those can be dropped.')
    for micro in decision.add:
        made = _micro_beat(written, micro, micros.__contains__)
        micros[made.id] = made
    summaries = dict(shaping.summaries)
    for key, summary in decision.summaries.items():
        if key in micros:
            micros[key] = micros[key].but(summary=_safe(summary))
        elif key in written.beats:
            summaries[key] = _rewritten(written, key, _safe(summary))
        else:
            _refuse(f'There is no beat "{key}".')
    edited = Shaping(
        orders=_orders(written, shaping, decision),
        micro_beats=tuple(micros.values()),
        summaries=summaries,
    )
    return edited.but(character_arcs=_arcs(draft, freeze(written, edited), decision))


def _rewritten(written: Plot, key: str, summary: str) -> str:
    try:
        written.story.read_words(summary)
    except ValueError as mistake:
        _refuse(f'In the summary of "{key}", {mistake}.')
    return summary


def _micro_beat(written: Plot, micro: MicroBeat, is_taken: Callable[[str], bool]) -> MicroBeat:
    if micro.after not in written.beats or not has_room_after(written, micro.after):
        _refuse(f'A micro-beat cannot follow "{micro.after}": it must go between two plain beats.')
    key = written.story.new_id(micro.after, "pause")
    if is_taken(key):
        _refuse(f'"{micro.after}" has a micro-beat already. Rewrite "{key}", or drop it.')
    if strangers := set(micro.entities) - written.story.frame.world.entities.keys():
        _refuse(f'There is no entity "{min(strangers)}".')
    return micro.but(id=key, summary=_safe(micro.summary))


def _orders(
    written: Plot, shaping: Shaping, decision: ReviewDecision
) -> tuple[tuple[str, ...], ...]:
    section_of = {beat: section for section in sections(written) for beat in section}
    orders = {}
    for order in filter(None, (*shaping.orders, *decision.orders)):
        if order[0] not in section_of:
            _refuse(f'"{order[0]}" is not in a section whose beats can be reordered.')
        section = section_of[order[0]]
        try:
            check_order(written, section, order)
        except ValueError as error:
            _refuse(f"In the section {', '.join(section)}: {error}.")
        orders[section] = order
    return tuple(order for section, order in orders.items() if order != section)


def _arcs(draft: Draft, plot: Plot, decision: ReviewDecision) -> tuple[CharacterArc, ...]:
    """Arcs that only quote the beats follow the edits; the model's and the author's are kept."""
    quoting = character_arcs(draft.plot, Answers())
    arcs = {arc.entity_id: arc for arc in character_arcs(plot, Answers())}
    for arc in draft.shaping.character_arcs:
        if arc not in quoting:
            pivots = tuple(pivot for pivot in arc.pivots if pivot.beat_id in plot.beats)
            arcs[arc.entity_id] = arc.but(pivots=pivots)
    frame = plot.story.frame
    paths = {None, *(path.id for dilemma in frame.dilemmas for path in dilemma.paths)}
    for arc in decision.character_arcs:
        unknown = [arc.entity_id] if arc.entity_id not in {*frame.world.entities, *arcs} else []
        unknown += [pivot.beat_id for pivot in arc.pivots if pivot.beat_id not in plot.beats]
        named = (*arc.end_per_path, *(pivot.path_id for pivot in arc.pivots))
        unknown += [str(path) for path in named if path not in paths]
        if unknown:
            _refuse(f'An arc names "{unknown[0]}", which is not in the story.')
        for text in (arc.start, *arc.end_per_path.values(), *(p.description for p in arc.pivots)):
            _safe(text)
        found = arcs.get(arc.entity_id)
        arcs[arc.entity_id] = arc.but(start_beat_id=found.start_beat_id if found else None)
    return tuple(arcs.values())


def _safe(text: str) -> str:
    if not text.strip() or UNSAFE.search(text):
        _refuse("A text must not be blank, or hold control characters.")
    return text.strip()


def _refuse(detail: str) -> NoReturn:
    raise Refusal(422, "invalid_edit", UNSAFE.sub("", detail))
