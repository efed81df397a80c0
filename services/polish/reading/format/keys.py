"""Every key of a story file, with its form and its meaning.

The readers take no key that is not here, and the JSON Schema is made of the same tables.
"""

from typing import Final, Literal, get_args

from fablewire.polish.reading.format.shapes import (
    COUNT,
    PAIRS,
    SWITCH,
    TEXT,
    TEXTS,
    WHOLE,
    Shape,
    Thing,
    by_name,
    key,
    members,
    needs_any,
    one_of,
    some,
)
from fablewire.polish.story import IMPACTS
from fablewire.shared.plot.expressions import Freedom, Setter, Unit
from fablewire.shared.plot.playbook import Awareness, InputKind, TypedChoices
from fablewire.shared.world.entities import Importance

Role = Literal["hard", "soft"]
Residue = Literal["heavy", "light", "cosmetic", "none"]
Salience = Literal["high", "low", "none"]
SceneType = Literal["scene", "sequel"]

_ID: Final = {"id": key(TEXT, "What the rest of the file, saved games and your game call it.")}
_WAS: Final = {"was": key(TEXTS, "Its earlier ids, which saved games follow. [] if it is new.")}
_EFFECTS: Final = key(
    some({"$ref": "#/definitions/effect"}), "Changes to the world, such as {give: key, to: wren}."
)

SECRET: Final = Thing(
    "secret",
    {
        **_ID,
        "text": key(TEXT, "What is kept secret."),
        "cover": key(TEXT, "What the model is given in its place, until a beat discloses it."),
    },
    lone="text",
    rules=needs_any("text"),
)
LEAD: Final = Thing(
    "lead",
    {
        "text": key(TEXT, "What the player may learn. With no model, it is told as written."),
        "if": key(TEXTS, "It can be learnt only while this holds."),
    },
    lone="text",
    rules=needs_any("text"),
)
_ENTITY: Final = {
    "name": key(TEXT, "What it is called. By default, its id."),
    "about": key(TEXT, "Its description."),
    "aliases": key(TEXTS, "Its other names."),
    "facts": key(PAIRS, "What is fixed about it. Prose that changes one is a contradiction."),
    "hidden": key(SWITCH, "It is kept back until the plot shows it."),
    **_ID,
}
CHARACTER: Final = Thing(
    "character",
    {
        **_ENTITY,
        "at": key(TEXT, "The location where they start."),
        "carries": key(TEXTS, "The objects that they start with."),
        "goals": key(TEXTS, "What they want."),
        "beliefs": key(TEXTS, "What they take to be so."),
        "secrets": key(some(SECRET.shape), "Each is a text, or {id, text, cover}."),
        "knows": key(some(LEAD.shape), "What they may volunteer. Each is a text, or {text, if}."),
    },
    lone="name",
)
LOCATION: Final = Thing(
    "location",
    {
        **_ENTITY,
        "exits": key(TEXTS, "The locations next to it. Exits run both ways."),
        "atmosphere": key(TEXT, "How it feels to be there."),
        "features": key(TEXTS, "What there is to notice."),
        "finds": key(some(LEAD.shape), "What a search may turn up. Each is a text, or {text, if}."),
    },
    lone="name",
)
OBJECT: Final = Thing(
    "object",
    {
        **_ENTITY,
        "at": key(TEXT, "The location, character or object where it starts."),
        "essential": key(SWITCH, "Only an effect can take it from the player."),
        "count": key(COUNT, "How many there are, which makes it a pile."),
        "fixed": key(SWITCH, "It cannot be carried off."),
    },
    lone="name",
)
FACTION: Final = Thing("faction", _ENTITY, lone="name")

VARIABLE: Final = Thing(
    "variable",
    {
        "start": key(TEXT, "Its first value."),
        "min": key(WHOLE, "The least that a number may be. By default 0."),
        "max": key(WHOLE, "The most that it may be. Every number needs one."),
        "of": key(TEXTS, "The words that it may be. It starts as the first."),
        "text": key(TEXT, "It holds any text of up to 200 characters, and starts as this one."),
        "show": key(TEXT, "Its label. Players see only the variables that have one."),
        "set_by": key(
            one_of(get_args(Setter)), "Who else may set it: the game, or only its server."
        ),
        "free": key(one_of(get_args(Freedom)), "Which way free play may move this number."),
        "unit": key(one_of(get_args(Unit)), "It counts time, and moves by what actions take."),
        **_WAS,
    },
    lone="start",
    rules={
        "dependencies": {
            "min": ["max"],
            "unit": ["free"],
            "of": {"not": needs_any("min", "max")},
            "text": {"not": needs_any("start", "of", "min", "max")},
        }
    },
)
PATH: Final = Thing(
    "path",
    {
        "choice": key(TEXT, "What the player is offered."),
        "consequence": key(TEXT, "What came of it. It is read where the paths rejoin."),
        "overlays": key(by_name(PAIRS), "{ENTITY: {TRAIT: VALUE}}, set when it is taken."),
        "requires": key(TEXTS, "Paths that the player must have taken to be offered it."),
        "if": key(TEXTS, "It is offered only if this condition holds."),
        **_ID,
    },
    lone="choice",
)
DILEMMA: Final = Thing(
    "dilemma",
    {
        "question": key(TEXT, "What is being decided."),
        "role": key(one_of(get_args(Role)), "soft: its paths rejoin. hard: they never do."),
        "residue": key(one_of(get_args(Residue)), "How much is said of it where its paths rejoin."),
        "ending": key(one_of(get_args(Salience)), "high: every ending answers it. none: none may."),
        "about": key(TEXTS, "The entities that it turns on."),
        "paths": key(members(PATH), "Its answers, by id."),
        **_ID,
    },
    lone="question",
    rules=needs_any("paths"),
)

ENDING: Final = Thing("ending", {**_ID, "title": key(TEXT, "What the player sees.")}, lone="title")
_ENDS: Final = key(ENDING.shape, "The story ends here. A title, or {id, title}.")
_TOLD: Final = {
    "summary": key(TEXT, "What happens. A model writes from it; with none, the player reads it."),
    "text": key(TEXT, "Told word for word, never by the model."),
    "at": key(TEXT, "The location. The player and the cast move there."),
    "with": key(TEXTS, "Who is in it."),
    "tags": key(TEXTS, "Passed to your game, for music and the like."),
    "effects": _EFFECTS,
    "discloses": key(TEXTS, "Secrets, by id, that the player knows from here on."),
    "do": key(TEXTS, "Statements, such as gold -= 6, run as it is told."),
    "run": key(TEXT, "A knot of the script, called as a tunnel once this has been told."),
    "draw": key(TEXT, "A deck. One of its cards is told once this has been."),
    **_ID,
    **_WAS,
}
OPTION: Final = Thing(
    "option",
    {
        "choice": key(TEXT, "Its label. With none, it is hidden."),
        "if": key(TEXTS, "It is open only while this holds, such as gold >= 6."),
        "again": key(SWITCH, "It stays open once it has been taken."),
        "go": key(TEXT, "A hub, or back, or onward. With none, the player stays."),
        "auto": key(SWITCH, "It is taken by itself, once, as soon as it is open."),
        "says": key(TEXTS, "Typed words that set it off."),
        "when_player": key(TEXT, "A deed that sets it off, if a model sees it in typed words."),
        "ending": _ENDS,
        **_TOLD,
    },
    lone="choice",
    rules=needs_any("choice", "says", "when_player", "auto"),
)
_STOP: Final = {
    **_TOLD,
    "options": key(members(OPTION), "Things to do here, in any order."),
    "stay": key(SWITCH, "The player cannot walk out of its place."),
}
HUB: Final = Thing("hub", _STOP, lone="summary")
CARD: Final = Thing(
    "card",
    {
        **_STOP,
        "options": key(members(OPTION), "Its answers. Taking one ends it."),
        "if": key(TEXTS, "It can be drawn only while this holds."),
        "weight": key(COUNT, "How likely it is, beside the others. By default 1."),
        "again": key(SWITCH, "It can be drawn more than once."),
        "cooldown": key(COUNT, "How many draws it sits out, each time that it has been drawn."),
        "choice": key(TEXT, "Its label, in a hand."),
    },
    lone="summary",
)
DECK: Final = Thing(
    "deck",
    {
        "cards": key(members(CARD), "What may be drawn."),
        "hand": key(COUNT, "So many cards are offered, and the player picks one."),
        **_ID,
    },
    rules=needs_any("cards"),
)
BEAT: Final = Thing(
    "beat",
    {
        **_STOP,
        "choice": key(TEXT, 'The label of the step into it, in place of "Continue".'),
        "after": key(TEXTS, "The beats that it follows. By default the one above; [] for none."),
        "path": key(TEXTS, "The path that it lies on, or several of one dilemma."),
        "requires": key(TEXTS, "Paths. Players who lack one skip it."),
        "kind": key(one_of(get_args(SceneType)), "scene: action. sequel: reflection."),
        **{impact: key(TEXTS, f"The dilemmas that it {impact}.") for impact in IMPACTS},
        "same_scene_as": key(TEXTS, "Beats to be told in one passage with it."),
        "ending": _ENDS,
        "until": key(TEXTS, "The ways on are offered only while this holds."),
        "if": key(TEXTS, "It is told only if this holds. It never forks."),
    },
    lone="summary",
    rules=needs_any("summary", "text", "run", "draw"),
)
INJECTION: Final = Thing(
    "injection",
    {
        "text": key(TEXT, "What happens."),
        "awareness": key(one_of(get_args(Awareness)), "How the player learns of it."),
        "urgency": key(one_of(get_args(Importance)), "By default, medium."),
        "after_beat": key(TEXT, "Not before this beat."),
        "after_seconds": key(COUNT, "Not before this much time has passed in the world."),
        "at": key(TEXT, "The location where a will_hear reaches the player."),
        "requires": key(TEXTS, "Paths that the player must have taken."),
        "effects": _EFFECTS,
        **_ID,
    },
    lone="text",
    rules=needs_any("text"),
)
CONTENT: Final = Thing(
    "content",
    {
        "guidance": key(TEXT, "What the model is told about the audience and the limits."),
        "avoid": key(TEXTS, "Words that neither the model nor the player may use."),
    },
    lone="guidance",
)
_INPUT: Final[Shape] = {**TEXTS, "items": one_of(get_args(InputKind))}
STORY: Final = Thing(
    "story",
    {
        "title": key(TEXT, "Its name."),
        "include": key(TEXTS, "Other story files. Their beats follow this one's, in order."),
        "language": key(TEXT, "The language that it is written in, such as en or pt-BR."),
        "player": key(TEXT, "The player's character. By default, the one in most beats."),
        "opening": key(TEXT, "Told before the first beat."),
        "starts_at": key(TEXT, "The time of day, such as 21:30, 9:30 pm or dusk."),
        "voice": key(TEXT, "How a model should tell it: person, tense and manner."),
        "genre": key(TEXT, "For the model."),
        "tone": key(TEXTS, "A few words, for the model."),
        "themes": key(TEXTS, "What it is about, for the model."),
        "lore": key(TEXTS, "Things that are true of the world."),
        "characters": key(members(CHARACTER), "Its people, by id."),
        "locations": key(members(LOCATION), "Its places, by id."),
        "objects": key(members(OBJECT), "Its things, by id."),
        "factions": key(members(FACTION), "Its groups, by id."),
        "state": key(
            by_name({"if": {"type": "array"}, "then": TEXTS, "else": VARIABLE.shape}),
            "Variables, by name: true or false, a number with a max, a word of an of, or text.",
        ),
        "script": key(TEXTS, "An ink file, or several. With no beats, it is the plot."),
        "effects": key(by_name(_EFFECTS), "Lists of effects by name, for a script's effect tags."),
        "dilemmas": key(members(DILEMMA), "The questions that fork the plot, by id."),
        "beats": key(members(BEAT), "What happens. Each follows the one above, or its after."),
        "hubs": key(members(HUB), "Places that options go to and come back from, by id."),
        "decks": key(members(DECK), "Cards that a beat, a hub or an option may draw, by id."),
        "options": key(members(OPTION), "Things to do anywhere, until the ending."),
        "entries": key(TEXTS, "The knots and hubs that the game may start, at any time."),
        "always_possible": key(TEXTS, "Conditions that no player may be shut out of for good."),
        "never": key(TEXTS, "Conditions that must be false whenever a turn ends."),
        "schedule": key(members(INJECTION), "Things that happen whatever the player does."),
        "splits": key(by_name({"enum": ["accept"]}), "BEAT: accept, to keep its passage whole."),
        "input": key(_INPUT, "What a player may send. By default, all three kinds."),
        "typed_choices": key(one_of(get_args(TypedChoices)), "For typed words that mean a choice."),
        "content": key(CONTENT.shape, "Guidance for the model, and words to avoid."),
        "public": key(SWITCH, "Anyone may start it, with no API key."),
        "prompts": key({"$ref": "#/definitions/prompts"}, "Templates, in place of built-in ones."),
    },
    rules={"required": ["title"], **needs_any("beats", "opening", "script", "entries", "include")},
)
THINGS: Final = (
    *(CHARACTER, LOCATION, OBJECT, FACTION, SECRET, LEAD, VARIABLE, DILEMMA, PATH),
    *(BEAT, HUB, DECK, CARD, OPTION, ENDING, INJECTION, CONTENT),
)
"""All that a story is made of."""

PROSE: Final = frozenset(
    (
        *("title", "opening", "voice", "genre", "tone", "themes", "lore", "prompts", "guidance"),
        *("avoid", "name", "about", "aliases", "facts", "goals", "beliefs", "atmosphere"),
        *("features", "cover", "show", "question", "choice", "consequence", "overlays"),
        *("summary", "text", "says", "when_player"),
    )
)
"""The keys whose values are the author's words, and no ids, numbers or expressions."""

ALSO_CALLED: Final = {
    "if": ("when", "condition", "conditions", "only_if", "requires"),
    "do": ("set", "sets", "then", "action", "actions"),
    "go": ("goto", "go_to", "next", "to", "target", "jump", "divert"),
    "choice": ("label", "option", "prompt"),
    "options": ("choices",),
    "again": ("repeat", "repeatable", "sticky"),
    "text": ("say", "body", "prose", "content"),
    "about": ("description", "desc"),
    "at": ("location", "place", "where"),
    "with": ("cast", "who"),
    "carries": ("inventory", "items"),
    "knows": ("knowledge", "rumours", "rumors", "topics"),
    "finds": ("clues", "search"),
    "objects": ("items", "things"),
    "state": ("variables", "vars"),
    "start": ("default", "initial", "value"),
    "ending": ("end",),
    "decks": ("storylets",),
    "weight": ("chance", "frequency", "probability"),
    "script": ("ink",),
    "include": ("import", "imports", "files", "chapters"),
    "was": ("formerly", "renamed", "renamed_from", "old_id", "previously"),
    "run": ("knot", "tunnel", "call"),
}
"""What other story tools call a key, where no likeness of spelling would suggest it."""
