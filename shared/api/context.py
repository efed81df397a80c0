"""All that the narrator is told about a turn. It holds no beat that the player has yet to reach."""

from typing import Literal, Self

from fablewire.shared.api.turns import Action, DialogueChunk, Finding, Offer, SentPrompt, Shown
from fablewire.shared.api.usage import Account
from fablewire.shared.plot.expressions import Freedom
from fablewire.shared.plot.playbook import Beat, Ending, Injection, Lead, Manner, Passage
from fablewire.shared.schema import Record, optional
from fablewire.shared.world.changes import Change
from fablewire.shared.world.entities import World


class Reading(Record):
    """A residue passage, a variant or a plain passage, with its beats in order."""

    passage: Passage
    beats: tuple[Beat, ...]


class ArcSoFar(Record):
    """A character's arc, cut off at the passage being told."""

    entity_id: str
    start: str = ""
    pivots: tuple[str, ...] = ()
    """Those that fall in this passage."""
    end: str = ""
    """Given only at an ending."""


class Decision(Record):
    """A path that the player has taken."""

    path_id: str
    question: str
    label: str
    consequence: str = ""
    relevant: bool = True
    """False if polish found that this passage should leave it alone."""


class Trigger(Record):
    """Something open that the player's words may turn out to do."""

    number: int
    id: str
    words: str
    """A choice's label, or an option's `when_player`."""
    is_deed: bool = False
    is_guess: bool = optional(False)
    """It was found by likeness alone, so it may be suggested and never taken."""
    after: int = optional(0)
    """How many options the action had taken when this was listed."""


class Plot(Record):
    """The passage that this turn enters, or else the one that it plays out in."""

    entering: bool = False
    readings: tuple[Reading, ...] = ()
    changes: tuple[Change, ...] = ()
    """What entering commits. The context's world already has them."""
    picked: dict[str, int] = optional({})
    """Each thing that the player picks up on the way, with the number of readings before it."""
    dropped: dict[str, int] = optional({})
    """Likewise, each thing that they put down."""
    arcs: tuple[ArcSoFar, ...] = ()
    decisions: tuple[Decision, ...] = ()
    choices: tuple[Offer, ...] = ()
    """On offer once this turn is told."""
    ending: Ending | None = None
    protected: tuple[str, ...] = ()
    """Whom the plot needs alive, and what it needs of the things at hand."""
    staying: tuple[str, ...] = optional(())
    """Those of them who cannot leave the scene."""
    overruled: dict[str, str] = optional({})
    """By name, the state in which free play left someone whom this turn has take part."""
    shown: tuple[Shown, ...] = ()
    free: dict[str, Freedom] = optional({})
    """By label, which way the telling may move each number that it may."""
    texts: tuple[str, ...] = optional(())
    """What text variables hold that may be a player's own words, and may stand in the readings."""
    triggers: tuple[Trigger, ...] = ()
    reserved: tuple[str, ...] = ()
    """The entities that the plot has yet to use, which free play should leave unexplored."""
    leads: tuple[Lead, ...] = optional(())
    """What may be learnt here and now: from the company, or the listener, and from the place."""
    stay: bool = False
    returns_to: str | None = None
    """The scene's place, if the player had wandered from it and this turn brings them back."""


class PastTurn(Record):
    id: str
    number: int
    action: Action
    dialogue_chunks: tuple[DialogueChunk, ...]
    witnesses: tuple[str, ...] = ()


class Thread(Record):
    """The latest summary on the branch, and the turns after it, oldest first."""

    summary: str = ""
    summary_through: int = 0
    """The number of the last turn that the summary covers."""
    turns: tuple[PastTurn, ...] = ()
    audience: str = ""
    """Stands for who is listening and what is kept from them."""
    last_prompt: SentPrompt | None = None
    """The latest on the branch that was for this audience, and can be gone on from."""


class Recollection(Record):
    text: str
    kind: Literal["entity", "lore", "fact", "prose"]
    turn_id: str | None = None
    score: float


class TurnContext(Record):
    title: str
    manner: Manner
    opening: str = ""
    lore: tuple[str, ...] = ()
    action: Action
    number: int
    replaces_a_telling: bool = False
    """It is another take of the head, and the head was not `degraded`."""
    world: World
    clock_seconds: int = 0
    present: tuple[str, ...] = ()
    """The living characters in the scene, the player among them."""
    most_seconds: int | None = optional(None)
    """If the plot will cut the action short, how long it lasts."""
    met: frozenset[str] | None = None
    """What the player had come across before this turn. None: all of it."""
    named: dict[str, bool] = optional({})
    """False for each stranger, whose name the player had not read before this turn."""
    plot: Plot = Plot()
    thread: Thread = Thread()
    """For a turn addressed to a character: no summary, and only the turns that they witnessed."""
    recalled: tuple[Recollection, ...] = ()
    """Best first. For an addressed turn, only what that character witnessed."""
    findings: tuple[Finding, ...] = ()
    injections: tuple[Injection, ...] = ()
    """Due in this turn, most urgent first."""
    account: Account = Account()
    may_spend: bool = True
    """False once a token budget has run out."""
    revision: int = 0

    def unjudged(self) -> Self:
        """For a model that is not to be asked what the action does."""
        return self.but(plot=self.plot.but(triggers=())) if self.plot.triggers else self
