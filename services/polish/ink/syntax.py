"""An ink story as it is written."""

from dataclasses import dataclass, field
from typing import Literal

from fablewire.shared.plot.program import Source

Path = tuple[str, ...]


@dataclass(eq=False, slots=True)
class Node:
    at: Source
    end: int = field(default=0, kw_only=True)
    """For text or braces, how much of its file, less comments, has been read by its end."""


# Expressions


@dataclass(eq=False, slots=True)
class Constant(Node):
    value: bool | int | float | str


@dataclass(eq=False, slots=True)
class Template(Node):
    """A string that has logic in it."""

    content: list[Node]


@dataclass(eq=False, slots=True)
class Name(Node):
    path: Path


@dataclass(eq=False, slots=True)
class ListOf(Node):
    items: list[Name]


@dataclass(eq=False, slots=True)
class Address(Node):
    """`-> place`, as a value."""

    path: Path


@dataclass(eq=False, slots=True)
class Apply(Node):
    name: str
    args: list[Node]


@dataclass(eq=False, slots=True)
class Prefixed(Node):
    op: Literal["not", "minus"]
    operand: Node


@dataclass(eq=False, slots=True)
class Chain(Node):
    """Each operator is applied to all that comes before it, and to its own operand."""

    first: Node
    rest: list[tuple[str, Node]]


# Content


@dataclass(eq=False, slots=True)
class Text(Node):
    text: str


@dataclass(eq=False, slots=True)
class Sign(Node):
    mark: Literal["newline", "glue", "open_tag", "close_tag"]


@dataclass(eq=False, slots=True)
class Print(Node):
    value: Node
    source: str = ""


@dataclass(eq=False, slots=True)
class Arm(Node):
    test: Node | None
    content: list[Node]


@dataclass(eq=False, slots=True)
class Conditional(Node):
    subject: Node | None
    """If there is one, each arm's test is a value that it may equal."""
    arms: list[Arm]
    source: str = ""
    """Its test, unless its arms have lines of their own."""


@dataclass(eq=False, slots=True)
class Alternatives(Node):
    after: Literal["stopping", "cycle", "once"]
    is_shuffled: bool
    elements: list[list[Node]]
    source: str
    head: str = ""
    """The sign or the words that say which kind it is."""


@dataclass(eq=False, slots=True)
class Divert(Node):
    kind: Literal["jump", "tunnel", "thread", "onwards"]
    path: Path
    """Empty for a plain `->->`."""
    args: list[Node]


@dataclass(eq=False, slots=True)
class Assignment(Node):
    name: str
    value: Node
    declares: bool = False


@dataclass(eq=False, slots=True)
class Perform(Node):
    call: Apply


@dataclass(eq=False, slots=True)
class Result(Node):
    value: Node | None


@dataclass(eq=False, slots=True)
class Aside(Node):
    """A declaration or a TODO. It does nothing where it stands, but it is content."""


@dataclass(eq=False, slots=True)
class Misread(Aside):
    """What the parser passed over after a mistake, from the start of its line to `end`."""


@dataclass(eq=False, slots=True)
class Included(Node):
    """What another file has before its first knot."""

    content: list[Node]


@dataclass(eq=False, slots=True)
class Point(Node):
    """A gather, unless it is a choice."""

    depth: int
    label: str
    source: str


@dataclass(eq=False, slots=True)
class Choice(Point):
    is_once: bool
    conditions: list[Node]
    start: list[Node]
    """What comes before the square brackets."""
    offered: list[Node]
    chosen: list[Node]
    is_fallback: bool


# Declarations


@dataclass(eq=False, slots=True)
class Parameter:
    name: str
    is_ref: bool


@dataclass(eq=False, slots=True)
class Flow(Node):
    """A knot, a stitch, a function, or the top of the story."""

    name: str
    parameters: list[Parameter] = field(default_factory=list)
    is_function: bool = False
    content: list[Node] = field(default_factory=list)
    parts: list["Flow"] = field(default_factory=list)
    temporaries: dict[str, Source] = field(default_factory=dict)
    diverts: set[str] = field(default_factory=set)
    """The names that it diverts to, gives a divert, or takes as a `->` parameter."""
    end_line: int = 0


@dataclass(eq=False, slots=True)
class Global(Node):
    name: str
    value: Node
    is_constant: bool


@dataclass(eq=False, slots=True)
class ListDeclaration(Node):
    name: str
    items: dict[str, int]
    start: list[str]


@dataclass(eq=False, slots=True)
class ExternalDeclaration(Node):
    name: str
    parameters: int


@dataclass
class Tree:
    top: Flow
    globals: list[Global] = field(default_factory=list)
    lists: list[ListDeclaration] = field(default_factory=list)
    externals: list[ExternalDeclaration] = field(default_factory=list)
    is_seeded: bool = False
    """It may call SEED_RANDOM."""
    has_glue: bool = False
    written_ids: set[str] = field(default_factory=set)
