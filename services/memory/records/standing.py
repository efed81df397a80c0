"""What memory keeps about a turn, beside what clients are shown."""

from pydantic import Field

from fablewire.shared.api.turns import Turn
from fablewire.shared.plot.lines import LineSpan
from fablewire.shared.plot.position import Position
from fablewire.shared.schema import Record, optional
from fablewire.shared.world.changes import Change
from fablewire.shared.world.entities import World


class Standing(Record):
    """Where things stand after a turn. While the turn is open: where they stood before it."""

    story_version: int
    player_id: str
    language: str = optional("")
    """The translation that is being played, if it is not the story's own language."""
    position: Position = Position()
    unread: tuple[str, ...] = ()
    """Beats that an upgrade added to the end of the current passage. They are told next."""
    renamed: dict[str, dict[str, str]] = optional({})
    """Of an upgrade alone: by kind, what it made of the ids in the turns before it."""
    unsure: tuple[str, ...] = optional(())
    """Counts that an upgrade could not tell from some that this game had. None lay ahead then."""
    answers: tuple[bool, ...] = optional(())
    """What canon said to the turn's conditions when it opened, so that late facts cannot change
    its move between the telling and the commit."""
    retold: bool = optional(False)
    """The open turn is another take, so what its typed words mean has been judged already."""
    clock_seconds: int = 0
    """The time that the actions have taken. `clock` adds what prose and effects have let pass."""
    timers: dict[str, int] = Field(default_factory=dict)
    """The story's injections that have been set going, each with the time that it falls due."""
    witnesses: tuple[str, ...] = ()
    confidential: bool = False
    """Its witnesses were chosen, rather than being whoever was there."""
    met: tuple[str, ...] = ()
    """The entities that the player came across for the first time in this turn."""
    named: dict[str, bool] = optional({})
    """Those whose names it gave the player (true), or brought in without their names (false)."""
    habit: str = optional("")
    """How the player has lately acted on this branch: see `habit.py`."""
    needs_reading: bool = False
    quoted: tuple[tuple[int, int], ...] = optional(())
    """Where its prose is the story's own words."""
    spans: tuple[LineSpan, ...] = optional(())
    """What its chunks do not say of its lines."""
    since_snapshot: int = 0
    """Settled turns since the last snapshot on the branch. 0 if this turn has one."""
    restated: tuple[tuple[str, ...], ...] = Field(default=(), exclude_if=lambda said: not said)
    """What its prose spoke of without changing it, which no late reading may change either."""

    def quotations(self, prose: str) -> list[str]:
        return [prose[start:end] for start, end in self.quoted]

    def clock(self, world: World) -> int:
        return self.clock_seconds + world.seconds_skipped


class Confidence(Record):
    witnesses: tuple[str, ...]
    changes: tuple[Change, ...]


class Snapshot(Record):
    """The fold of a branch."""

    world: World
    met: frozenset[str] = frozenset()
    named: dict[str, bool] = optional({})
    confidences: dict[str, Confidence] = Field(default_factory=dict)
    """By turn."""
    altered: frozenset[str] = optional(frozenset())
    """Those whose physical state is free play's doing, which no author's words can know of."""

    def after(self, turn: Turn, standing: Standing, world: World) -> "Snapshot":
        """Takes the world that the turn leaves. What has not changed is shared, not copied."""
        met, confidences = self.met, self.confidences
        if standing.confidential:
            told = Confidence(witnesses=standing.witnesses, changes=turn.changes)
            confidences = confidences | {turn.id: told}
        met = met.union(standing.met) if standing.met else met
        changed = {each.entity_id for each in turn.changes if each.field == "physical_state"}
        altered = self.altered | changed if turn.action.is_free_play else self.altered - changed
        named = self.named | standing.named if standing.named else self.named
        return self.but(world=world, met=met, named=named, confidences=confidences, altered=altered)
