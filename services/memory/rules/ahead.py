"""What lies ahead of a player in the plot."""

from collections.abc import Iterator

from fablewire.memory.standing import Standing
from fablewire.shared.domain import play
from fablewire.shared.domain.playbook import BACK, ONWARD, Beat, Playbook


def beats_ahead(playbook: Playbook, position: play.Position) -> list[str]:
    """The beats of later passages that the player's decisions do not rule out, nearest first."""
    held = set(position.flags)
    barred = {
        flag
        for dilemma in playbook.dilemmas
        if any(path.id in held for path in dilemma.paths)
        for path in dilemma.paths
        for flag in (path.id, *path.flags)
    } - held
    reached = [position.passage] if position.passage else []
    seen = set(reached)
    for passage_id in reached:
        for choice in playbook.exits(passage_id):
            if choice.to not in seen and barred.isdisjoint(choice.requires):
                seen.add(choice.to)
                reached.append(choice.to)
    return [beat for passage_id in reached[1:] for beat in playbook.passage(passage_id).beats]


def yet_to_tell(playbook: Playbook, standing: Standing) -> Iterator[Beat]:
    """The beats, options and hubs that the player may yet come to, the beats nearest first."""
    at = standing.position
    if at.passage is None or at.ended_by:
        return
    beats = [*standing.unread, *beats_ahead(playbook, at)]
    yield from map(playbook.beat, beats)
    if not playbook.options or playbook.passage(at.passage).ending:
        return
    by_place = playbook.options_by_place
    places = [(None, None), (None, at.hub), *((beat, None) for beat in beats)]
    places += [] if at.closed else [(playbook.passage(at.passage).beats[-1], None)]
    seen, taken = set(places), set(at.taken)
    for place in places:
        for option in (o for o in by_place.get(place, ()) if o.again or o.id not in taken):
            yield option
            if option.go and option.go not in (BACK, ONWARD) and (None, option.go) not in seen:
                seen.add((None, option.go))
                places.append((None, option.go))
                yield playbook.hub(option.go)


def needed(playbook: Playbook, standing: Standing) -> dict[str, str]:
    """The entities of all that the player may yet read, each with the nearest beat that has it."""
    told = reversed(list(yet_to_tell(playbook, standing)))
    return {key: beat.id for beat in told for key in beat.entities}
