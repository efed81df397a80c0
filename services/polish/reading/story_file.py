"""Fablewire's own story file, from its tree."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import get_args

from fablewire.polish.codes import Code, Fatal, Report, Where, line_in_words
from fablewire.polish.reading.cast import SECTIONS, claim, directory, read_cast
from fablewire.polish.reading.driving.decks import check_cards, claim_as_hubs, read_deck
from fablewire.polish.reading.driving.entries import check_onwards, met_in, read_entries
from fablewire.polish.reading.driving.goals import names_in_tests, read_goals, read_test
from fablewire.polish.reading.driving.leads import declared_leads, read_leads
from fablewire.polish.reading.driving.renames import read_renames
from fablewire.polish.reading.effects import Effects
from fablewire.polish.reading.expressions import Vocabulary
from fablewire.polish.reading.fields import Directory, Fields, canonical
from fablewire.polish.reading.format.including import Parse, with_includes
from fablewire.polish.reading.format.keys import (
    BEAT,
    CARD,
    DECK,
    DILEMMA,
    HUB,
    INJECTION,
    OPTION,
    PATH,
    STORY,
    Residue,
    Role,
    Salience,
)
from fablewire.polish.reading.format.shapes import Thing
from fablewire.polish.reading.manner import read_manner
from fablewire.polish.reading.scenes import (
    Known,
    Owner,
    default_untils,
    read_beat,
    read_hub,
    read_option,
)
from fablewire.polish.reading.scripting.joining import not_the_player, with_script
from fablewire.polish.reading.scripting.script import Knots, read_script, script_files
from fablewire.polish.reading.scripting.tags import Tagging
from fablewire.polish.reading.state import Rules, read_state
from fablewire.polish.reading.syntax.tree import Table
from fablewire.polish.story import (
    MOST_BEATS,
    MOST_DILEMMAS,
    MOST_ENTITIES,
    MOST_HUBS,
    MOST_PATHS,
    Story,
    distinct,
    no_script,
    starting_world,
    within_limit,
)
from fablewire.shared.api.sources import Sources
from fablewire.shared.plot.expressions import Expression, Variable
from fablewire.shared.plot.lowering import BACK, ONWARD
from fablewire.shared.plot.playbook import (
    Awareness,
    Dilemma,
    Injection,
    InputKind,
    Overlay,
    Path,
    Playbook,
    TypedChoices,
)
from fablewire.shared.text.clock import after_midnight
from fablewire.shared.text.naming import slug, spoken
from fablewire.shared.world.entities import Importance, World

KEYS = frozenset(
    (
        *("about", "advances", "after", "after_beat", "after_seconds", "aliases", "at"),
        *("atmosphere", "awareness", "beats", "beliefs", "carries", "characters", "choice"),
        *("commits", "complicates", "consequence", "content", "count", "dilemmas", "discloses"),
        *("effects", "ending", "essential", "exits", "factions", "facts", "features", "genre"),
        *("goals", "id", "input", "kind", "locations", "lore", "name", "objects", "opening"),
        *("overlays", "path", "paths", "player", "prompts", "public", "question", "requires"),
        *("residue", "reveals", "role", "same_scene_as", "schedule", "secrets", "splits"),
        *("starts_at", "summary", "tags", "text", "themes", "title", "tone", "urgency", "voice"),
        *("with",),
    )
)
"""The keys that the repair of YAML knows. A new one would change how released files are read."""

_Places = dict[tuple[str, str], Where]
_Made = set[tuple[str, str]]
"""The kind and id of each thing whose id was made from its words."""


def read_story_file(tree: Table, report: Report, sources: Sources, parse: Parse) -> Story:
    if "passages" in tree.entries and "format" in tree.entries:
        message = "this is a playbook, which has been polished already."
        raise Fatal(Code.NOT_A_STORY, tree.line, message, "Give the story that it came from.")
    top = with_includes(Fields(tree, "the story", STORY.keys, report), sources, parse)
    places: _Places = {}
    made: _Made = set()
    lead_lines: _Places = {}
    _check_counts(top)
    entities, cast = read_cast(top, places, made)
    leads = declared_leads(cast)
    dilemmas = _declared(top, "dilemmas", DILEMMA, places, made)
    for fields in dilemmas.values():
        within_limit(fields.count("paths"), MOST_PATHS, f"paths in {fields.what}", fields.line)
    paths = {
        key: _declared(fields, "paths", PATH, places, made) for key, fields in dilemmas.items()
    }
    every_path = {key: fields for own in paths.values() for key, fields in own.items()}
    beats = _declared(top, "beats", BEAT, places, made)
    schedule = _declared(top, "schedule", INJECTION, places, made)
    hubs = _declared(top, "hubs", HUB, places, made)
    decks = _declared(top, "decks", DECK, places, made)
    count = len(hubs) + sum(fields.count("cards") for fields in decks.values())
    within_limit(count, MOST_HUBS, "hubs and cards", top.line_of("decks"))
    cards = {k: _declared(each, "cards", CARD, places, made, f"{k}~") for k, each in decks.items()}
    every_card = {key: fields for own in cards.values() for key, fields in own.items()}
    claim_as_hubs(every_card, places, made)
    stops = hubs | every_card
    options = _options(top, beats, stops, places, made)
    named = _named_effects(top)

    asides = [*stops.values(), *(fields for fields, _ in options.values())]
    effects = Effects(entities, [*beats.values(), *asides, *schedule.values(), *named.values()])
    canon, mains = _canon(effects.world), script_files(top, sources)
    asked = names_in_tests(top, (fields for _, fields in leads))
    script = read_script(mains, sources, canon, report, asked) if mains else None
    if top.has("script") and not script:
        # Its variables and knots are not known, and all that names one would be reported too.
        report.stop()
    state, kindless, variables = read_state(top, places, script)
    vocabulary = _vocabulary(state, options, every_card, paths, canon, report)
    rules = Rules(vocabulary, report, kindless, fills_braces=bool(state or options or decks))
    known = Known(
        directory(effects.world.entities.values()),
        directory(effects.world.entities.values(), "location"),
        Directory("dilemma", dilemmas),
        Directory("path", every_path, ((f"{d}.{p}", p) for d in paths for p in paths[d])),
        Directory("beat", beats),
        Directory("hub", [*hubs, BACK, ONWARD]),
        effects,
        rules,
        Knots(script),
        Directory("deck", decks),
        every_card,
    )
    above = [None, *beats]
    read = {k: read_beat(k, each, above[n], known) for n, (k, each) in enumerate(beats.items())}
    read_hubs = tuple(read_hub(key, fields, known) for key, fields in stops.items())
    read_options = tuple(read_option(key, *each, known) for key, each in options.items())
    read_decks = tuple(read_deck(k, each, cards[k], rules, made) for k, each in decks.items())
    check_cards(read_decks, read_hubs, read_options, places, report)
    for key, until in default_untils(read_options, read_hubs, read_decks).items():
        read[key] = read[key]._replace(until=read[key].until or until)
    forks = tuple(_dilemma(key, fields, paths[key], known) for key, fields in dilemmas.items())
    whole = not (known.beats.missed or known.paths.missed) and not any(
        diagnostic.code == Code.DUPLICATE_ID.number for diagnostic in report.diagnostics
    )
    contested = {path.id for dilemma in forks if len(dilemma.paths) > 1 for path in dilemma.paths}
    injections = tuple(_injection(k, fields, contested, known) for k, fields in schedule.items())
    entries = read_entries(top, hubs, script)
    check_onwards(entries, read_options, places, report, has_beats=bool(beats), cards=every_card)
    if not (beats or script or top.text("opening") or top.has("entries")):
        fix = "Add `beats`, a `script` or `entries`, or for free play alone an `opening`."
        report.add(Code.MISSING, top.line, "the story has no beats and no opening.", fix)
    needs_a_stop = any(not (script and each.is_aside) for each in read_options)
    if not beats and (needs_a_stop or decks) and not entries.keys() & hubs.keys():
        key, done = ("decks", "drawn") if decks else ("options", "offered")
        message = f"{key} need a beat or an entry's hub to be {done} at, and there is none."
        fix = "Add a beat that has `run: KNOT`." if script else "Add `beats`, or `entries`."
        report.add(Code.MISSING, top.line_of(key), message, fix)
    path_conditions = _path_conditions(every_path, contested, rules)
    player = top.reference("player", directory(entities.values(), "character"), "is played as")
    changes = {name: effects.of(fields) for name, fields in named.items()}
    others = not_the_player(script, entities) if script and not (beats or player) else set()
    others |= met_in((*read_hubs, *read_options), entities) if entries and not beats else set()
    # Its parts are validated already, and `check` has no other need of its large schema.
    frame = Playbook.model_construct(
        title=top.required("title"),
        manner=read_manner(top),
        input=_input(top, has_plot=bool(beats or script)),
        public=top.switch("public"),
        opening=rules.text(top, "opening"),
        lore=top.sentences("lore"),
        leads=tuple(read_leads(leads, rules, partial(read_test, vocabulary, script), lead_lines)),
        world=starting_world(effects.withholding(), player, read.values(), others).but(
            starts_at=_starts_at(top)
        ),
        dilemmas=forks,
        overlays=_overlays(every_path, directory(entities.values())),
        schedule=injections,
        typed_choices=top.option("typed_choices", get_args(TypedChoices), "suggest"),
        state=state,
        hubs=read_hubs,
        options=read_options,
        decks=read_decks,
        words=rules.words,
        always_possible=read_goals(top, "always_possible", rules, vocabulary, script),
        never=read_goals(top, "never", rules, vocabulary, script),
        was=read_renames(
            variable=variables,
            beat=beats,
            hub=stops,
            option={key: fields for key, (fields, _) in options.items()},
        ),
    )
    if script:
        tagging = Tagging(script.program, known.entities, known.locations, changes, report)
        frame = with_script(frame.but(script=mains), tagging, places, has_beats=bool(beats))
    frame = frame.but(program=frame.program.with_entries(entries))
    written = {BACK, ONWARD, *known.ending_ids, *(key for _, key in places.keys() - made)}
    return Story(
        frame,
        read,
        intersections=_intersections(beats, known),
        accepted_splits=_accepted_splits(top, known),
        own_labels=frozenset(key for key, fields in every_path.items() if fields.has("choice")),
        unstated_roles=frozenset(key for key, d in dilemmas.items() if not d.has("role")),
        places=places | lead_lines,
        lore_at=top.line_of("lore"),
        made_ids=frozenset(key for _, key in made) - written,
        made_parts=frozenset(made),
        whole=whole,
        path_conditions=path_conditions,
        read_words=rules.read_words,
        read_translation=rules.read_words,
        place_of_words=rules.place_of_words,
        rewrite_line=script.rewrite_line if script else no_script,
    )


def _named_effects(top: Fields) -> dict[str, Fields]:
    within_limit(top.count("effects"), MOST_BEATS, "lists of effects", top.line_of("effects"))
    named = {}
    for name, node in top.table("effects").items():
        named[name] = Fields(None, f'"{name}"', ("effects",), top.report)
        named[name].put("effects", node)
    return named


def _starts_at(top: Fields) -> int | None:
    seconds = after_midnight(typed := top.text("starts_at"))
    if typed and seconds is None:
        top.wrong("starts_at", "a time of day, such as 21:30, 9:30 pm or dusk")
    return seconds


def _check_counts(top: Fields) -> None:
    limits = {"beats": MOST_BEATS, "schedule": MOST_BEATS, "dilemmas": MOST_DILEMMAS}
    limits["hubs"] = limits["decks"] = MOST_HUBS
    for key, most in (limits | dict.fromkeys(SECTIONS, MOST_ENTITIES)).items():
        within_limit(
            top.count(key), most, "injections" if key == "schedule" else key, top.line_of(key)
        )


def _declared(
    parent: Fields, section: str, thing: Thing, places: _Places, made: _Made, scope: str = ""
) -> dict[str, Fields]:
    declared: dict[str, Fields] = {}
    unnamed: dict[str, int] = {}
    members = list(parent.members(section, thing.name, thing.keys, thing.lone))
    taken = {"", *(key for key, _ in members)}
    for key, fields in members:
        if not key:
            words = map(fields.text, (thing.lone, "text", "run", "draw"))
            stem = scope + slug(next(filter(None, words), ""))
            # An id that was once made may since have been written.
            while key in taken:
                unnamed[stem] = unnamed.get(stem, 0) + 1
                key = stem if unnamed[stem] == 1 else f"{stem}-{unnamed[stem]}"
            made.add((thing.name, key))
        if claim(places, thing.name, key, fields):
            declared[key] = fields
    return declared


def _options(
    top: Fields,
    beats: Mapping[str, Fields],
    hubs: Mapping[str, Fields],
    places: _Places,
    made: _Made,
) -> dict[str, tuple[Fields, Owner]]:
    """An id that is made up starts with its owner's, so that no edit elsewhere can change it."""
    owners: list[tuple[Fields, Owner, str]] = [
        *((fields, (key, None), f"{key}~") for key, fields in beats.items()),
        *((fields, (None, key), f"{key}~~") for key, fields in hubs.items()),
        (top, (None, None), "~"),
    ]
    owners = [each for each in owners if each[0].has("options")]
    count = sum(fields.count("options") for fields, _, _ in owners)
    within_limit(count, MOST_BEATS, "options", top.line_of("beats"))
    options = {}
    for holder, owner, scope in owners:
        own = _declared(holder, "options", OPTION, places, made, scope)
        for key, fields in own.items():
            options[key] = fields, owner
            if line := places.get(("path", key)):
                there = line_in_words(line, fields.line)
                message = f'"{key}" is the id of an option, and of the path on {there}.'
                top.report.add(Code.DUPLICATE_ID, fields.line, message)
    return options


def _vocabulary(
    state: Mapping[str, Variable],
    options: Iterable[str],
    cards: Iterable[str],
    paths: Mapping[str, Mapping[str, Fields]],
    canon: Mapping[str, Directory],
    report: Report,
) -> Vocabulary:
    steps = [*options, *cards, *(key for own in paths.values() for key in own)]
    return Vocabulary(
        state,
        Directory("variable", state),
        Directory("word", (word for variable in state.values() for word in variable.of)),
        Directory("option or path", steps),
        {key for own in paths.values() if len(own) == 1 for key in own},
        canon,
        report.guess,
        frozenset(cards),
    )


def _canon(world: World) -> dict[str, Directory]:
    """What each test of canon may be asked about."""
    cast = world.entities.values()
    return {
        "carrying": directory(cast, "object"),
        "alive": directory(cast, "character"),
        "here": directory(cast),
        "at": directory(cast, "location"),
    }


def _path_conditions(
    paths: Mapping[str, Fields], contested: set[str], rules: Rules
) -> dict[str, Expression]:
    conditions = {k: test for k, fields in paths.items() if (test := rules.condition(fields, "if"))}
    for key in conditions.keys() - contested:
        message = f'path "{key}" has no rival, so it is never offered and its `if` does nothing.'
        fix = "Put the `if` on its beats."
        paths[key].report.add(Code.AT_ODDS, paths[key].line_of("if"), message, fix)
    return conditions


def _dilemma(key: str, fields: Fields, paths: Mapping[str, Fields], known: Known) -> Dilemma:
    if not paths:
        fields.report.add(Code.MISSING, fields.line, f"{fields.what} has no paths.", "Add `paths`.")
    return Dilemma(
        id=key,
        question=fields.text("question", spoken(key)),
        role=fields.option("role", get_args(Role), "soft"),
        residue=fields.option("residue", get_args(Residue), "light"),
        ending=fields.option("ending", get_args(Salience), "low"),
        about=fields.references("about", known.entities, "is about"),
        paths=tuple(
            Path(
                id=name,
                label=known.rules.text(path, "choice", spoken(name)),
                consequence=known.rules.text(path, "consequence"),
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


def _injection(key: str, fields: Fields, contested: set[str], known: Known) -> Injection:
    requires = fields.references("requires", known.paths, "requires")
    return Injection(
        id=key,
        text=known.rules.text(fields, "text") or fields.required("text"),
        awareness=fields.option("awareness", get_args(Awareness), "witnessed"),
        urgency=fields.option("urgency", get_args(Importance), "medium"),
        after_beat=fields.reference("after_beat", known.beats, "comes after"),
        after_seconds=fields.number("after_seconds"),
        location_id=fields.reference("at", known.locations, "is at"),
        # A path with no rival is everybody's, and is never granted.
        requires=tuple(path for path in requires if path in contested),
        effects=known.effects.of(fields),
    )


def _intersections(beats: Mapping[str, Fields], known: Known) -> tuple[tuple[str, ...], ...]:
    pairs: list[tuple[str, str]] = []
    for key, fields in beats.items():
        others = fields.references("same_scene_as", known.beats, "shares a scene with")
        pairs += ((other, key) for other in others if other != key)
    if not pairs:
        return ()
    import networkx as nx

    together: nx.Graph[str] = nx.Graph(pairs)
    in_file = {key: n for n, key in enumerate(beats)}
    scenes = nx.connected_components(together)
    return tuple(tuple(sorted(scene, key=in_file.__getitem__)) for scene in scenes)


def _accepted_splits(top: Fields, known: Known) -> frozenset[str]:
    decisions = top.pairs("splits")
    if any(decision.lower() != "accept" for decision in decisions.values()):
        top.wrong("splits", "`BEAT: accept` for each split")
    lines = ((name, node.line) for name, node in top.table("splits").items())
    found = (top.find(name, known.beats, "accepts a split at", line) for name, line in lines)
    return frozenset(filter(None, found))


def _input(top: Fields, *, has_plot: bool) -> tuple[InputKind, ...]:
    kinds: tuple[InputKind, ...] = get_args(InputKind)
    typed = distinct(map(canonical, top.words("input"))) or kinds
    if not set(typed) <= set(kinds):
        top.wrong("input", f"a list of {', '.join(kinds)}")
    elif has_plot and "choice" not in typed and "text" not in typed:
        top.wrong("input", "a list with choice or text in it, or no player could go on")
    return tuple(kind for kind in kinds if kind in typed)
