"""The numbers that free play may move: by the time that an action takes, or as it is told."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Final

from fablewire.memory.rules import plot
from fablewire.memory.rules.plot import PlotMove
from fablewire.shared.api.turns import Action
from fablewire.shared.plot.expressions import Freedom, Unit, Variable
from fablewire.shared.plot.game import Game
from fablewire.shared.plot.interpreter import StoryFault
from fablewire.shared.plot.lines import folded
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.text.clock import DAY, HOUR, MINUTE

_SECONDS: Final[dict[Unit, int]] = {"minutes": MINUTE, "hours": HOUR, "days": DAY}
_SHORTEST: Final = 5 * MINUTE
"""A shorter action takes none of the story's time."""


def movable(playbook: Playbook, taken: PlotMove, action: Action) -> dict[str, Variable]:
    """None in a turn of the author's, whose own statements say what it costs."""
    if not action.is_free_play or action.means or taken.standing.unread:
        return {}
    return {name: each for name, each in playbook.state.items() if each.free}


def left_to_the_teller(playbook: Playbook, taken: PlotMove, action: Action) -> dict[str, Freedom]:
    """By label, or else by name."""
    free = movable(playbook, taken, action).items()
    return {each.show or name: each.free for name, each in free if each.free and not each.unit}


def moved(
    playbook: Playbook, taken: PlotMove, action: Action, seconds: int, told: Mapping[str, int]
) -> PlotMove:
    """`told` is what the telling adds to each, by name or by label. Whatever it says, a number
    moves only as its `free` allows."""
    before, clock = taken.standing.position, taken.standing.clock_seconds
    values, said = dict(before.values), {folded(name): by for name, by in told.items()}
    for name, variable in movable(playbook, taken, action).items():
        if variable.unit:
            unit = _SECONDS[variable.unit]
            by = ((clock + seconds) // unit - clock // unit) * _way_of_time(variable)
        else:
            by = said.get(folded(variable.show or name)) or said.get(folded(name), 0)
        values[name] = variable.moved_freely(int(values[name]), by)
    if values == before.values:
        return taken
    after = before.but(values=values)
    try:
        Game(playbook, after, taken.world).choices()
    except StoryFault:
        return taken  # Only a story that was accepted unproved can fail here.
    shown = plot.shown(playbook, before, after)
    return replace(taken, standing=taken.standing.but(position=after), shown=shown)


def time_allowed(playbook: Playbook, taken: PlotMove, after: PlotMove, seconds: int) -> int:
    """An action is cut short when its time runs a number out, if the plot then steps in. `after`
    is what its whole length would leave."""
    was, now = taken.standing, after.standing
    ends = [
        abs(int(value) - int(was.position.values[name])) * _SECONDS[each.unit]
        for name, each in playbook.state.items()
        if each.unit and (value := now.position.values[name]) != was.position.values[name]
        if value in (each.min, each.max)
    ]
    if ends and plot.offers(playbook, was, taken.world) != plot.offers(playbook, now, taken.world):
        return min(seconds, max(min(ends), _SHORTEST))
    return seconds


def _way_of_time(variable: Variable) -> int:
    """One that may move either way counts down only if it starts full."""
    is_full = variable.start == variable.max
    return -1 if variable.free == "down" or (variable.free == "both" and is_full) else 1
