"""What the narrator may know of the plot."""

from fablewire.memory.rules import plot
from fablewire.memory.rules.plot import Step
from fablewire.shared.api.context import ArcSoFar, Decision, Plot
from fablewire.shared.domain.game import Game
from fablewire.shared.domain.playbook import Playbook


def brief(playbook: Playbook, taken: Step, must_survive: tuple[str, ...]) -> Plot:
    game = Game(playbook, taken.standing.position, taken.world)
    flags = set(taken.standing.position.flags)
    aside = {flag for each in taken.readings[-1:] for flag in each.passage.irrelevant_flags}
    end = plot.ending(playbook, taken.standing)
    return Plot(
        entering=taken.entering,
        readings=taken.readings,
        changes=taken.changes,
        arcs=_arcs(playbook, taken, flags, at_end=end is not None),
        decisions=tuple(
            Decision(
                path_id=path.id,
                question=dilemma.question,
                label=game.fill(path.label),
                consequence=game.fill(path.consequence),
                relevant=aside.isdisjoint((path.id, *path.flags)),
            )
            for dilemma in playbook.dilemmas
            for path in dilemma.paths
            if path.id in flags
        ),
        choices=plot.offers(playbook, taken.standing, taken.world),
        ending=end,
        must_survive=must_survive,
        shown=taken.shown,
    )


def _arcs(
    playbook: Playbook, taken: Step, flags: set[str], *, at_end: bool
) -> tuple[ArcSoFar, ...]:
    cast = {key for reading in taken.readings for key in reading.passage.entities}
    beats = {
        beat.id
        for reading in taken.readings
        for beat in reading.beats
        if beat.role not in plot.ASIDES
    }
    return tuple(
        ArcSoFar(
            entity_id=arc.entity_id,
            start=arc.start if arc.start_beat_id in {None, *beats} else "",
            pivots=tuple(pivot.description for pivot in arc.pivots if pivot.beat_id in beats),
            end=" ".join(end for path, end in arc.end_per_path.items() if at_end and path in flags),
        )
        for arc in playbook.character_arcs
        if arc.entity_id in cast
    )
