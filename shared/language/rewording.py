"""One walk over every line of a playbook that a player can meet.

The walk both lists the lines for a translator and puts their translations in place, so the two
cannot disagree. It touches no id, condition or statement. wording.py has its part for the
world, script.py for ink, and engine.py for the engine's own words.
"""

from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import TypeVar

from fablewire.shared.language.engine import engine_lines
from fablewire.shared.language.phrases import Phrase
from fablewire.shared.language.script import ScriptWalk
from fablewire.shared.language.wording import OTHERS, Line, Translator
from fablewire.shared.plot.expressions import Expression, Slot, Words, constant, joined
from fablewire.shared.plot.lines import OPENING, line_id
from fablewire.shared.plot.playbook import (
    Beat,
    Card,
    CharacterArc,
    Choice,
    Dilemma,
    Injection,
    Lead,
    Manner,
    Option,
    Passage,
    Path,
    Playbook,
    Translation,
)
from fablewire.shared.plot.values.data import Value, spell
from fablewire.shared.world.entities import Character

_Told = TypeVar("_Told", bound=Beat)


def lines_of(playbook: Playbook) -> list[Line]:
    """In reading order, with the engine's last, and once for each time that a line is met."""
    found: list[Line] = []
    reworded(playbook, found.append, Translation())
    return sorted(found, key=lambda line: line.is_the_engines)


def reworded(playbook: Playbook, translated: Translator, table: Translation) -> Playbook:
    """The table has the meaning of the braces in each translated line that has any."""
    return _Walk(playbook, translated, table).playbook()


class _Walk(ScriptWalk):
    def __init__(self, book: Playbook, translated: Translator, table: Translation) -> None:
        super().__init__(book, translated, table.script)
        self._trees = table.words
        self._words: dict[str, Words] = {}
        # What the author's texts have become.
        self._said: dict[str, str] = {}
        self._recalled: dict[str, str] = {}
        # By id.
        self._labels: dict[str, tuple[str, str]] = {}
        self._recollections: dict[str, tuple[str, str]] = {}
        self._beats: dict[str, Beat] = {}
        self._options: dict[str, Option] = {}
        self._cards: dict[str, Card] = {}
        self._ways: dict[str, Choice] = {}

    def playbook(self) -> Playbook:
        book, world = self._book, self._book.world
        title = self._line("title", book.title, "The story's title.")
        entities = {key: self._entity(each) for key, each in world.entities.items()}
        leads = tuple(map(self._lead, book.leads))
        state = {name: self._variable(name, each) for name, each in book.state.items()}
        opening = self._prose(book.opening, "The opening.", OPENING)
        dilemmas = tuple(each.but(paths=tuple(self._paths(each))) for each in book.dilemmas)
        passages = tuple(map(self._passage, book.passages))
        return book.but(
            title=title,
            world=world.but(entities=entities),
            leads=leads,
            state=state,
            opening=opening,
            dilemmas=dilemmas,
            passages=passages,
            choices=tuple(self._ways[each.id] for each in book.choices),
            beats=tuple(map(self._beat, book.beats)),
            hubs=tuple(map(self._hub, book.hubs)),
            options=tuple(self._option(each, "anywhere") for each in book.options),
            decks=tuple(x.but(cards=tuple(map(self._card, x.cards))) for x in book.decks),
            program=self._program(),
            overlays=tuple(
                x.but(details=self._traits(x.details, x.entity_id)) for x in book.overlays
            ),
            schedule=tuple(map(self._injection, book.schedule)),
            lore=tuple(self._line("canon", x, "Lore, which a model is told.") for x in book.lore),
            character_arcs=tuple(map(self._arc, book.character_arcs)),
            manner=self._manner(book.manner),
            words=self._words,
            original_names={
                each.id: (each.name, *each.aliases)
                for each in world.every(Character)
                if (each.name, each.aliases) != (entities[each.id].name, entities[each.id].aliases)
            },
        )

    # Lines

    def _prose(self, text: str, note: str, place: str, kind: str = "prose") -> str:
        note = self._spoken(text, note) if kind == "prose" else note
        new = self._said[text] = self._line(kind, text, note, place)
        tree = (self._book.words if new == text else self._trees).get(new)
        if tree is not None:
            self._words[new] = self._spelt_out(tree)
        return new

    def _spelt_out(self, words: Words) -> Words:
        parts: list[str | Slot] = []
        for part in words:
            if isinstance(part, str):
                parts.append(part)
            elif part.either:
                parts.append(part.but(either=tuple(map(self._spelt_out, part.either))))
            else:
                parts += self._printed(part)
        return tuple(parts)

    def _printed(self, slot: Slot) -> Iterator[Slot]:
        """`{mood}` prints a word of the story's state, and so becomes a condition for each word."""
        name = str(slot.value.value)
        variable = self._book.state[name] if slot.value.op == "var" else None
        values: tuple[Value, ...] = ()
        if variable:
            values = (True, False) if type(variable.start) is bool else self._words_of(name)
        said = {value: self._value(name, spell(value)) for value in values}
        if all(spell(value) == text for value, text in said.items()):
            yield slot
            return
        tests = [Expression(op="==", args=(slot.value, constant(value))) for value in said]
        for test, text in zip(tests, said.values(), strict=True):
            yield Slot(value=test, either=((text,), ()), printed=True)
        if variable and variable.text:
            is_known = Expression(op="or", args=(constant(False), *tests))
            yield Slot(value=is_known, either=((), (slot,)), printed=True)

    # The plot. Each beat is followed by its options and its ways on, as a player meets them.

    def _passage(self, passage: Passage) -> Passage:
        colour = self._rejoined(passage.colour, " ", self._recalled_by(passage.requires))
        note = f"Told to some players before the beat {passage.beats[0]}."
        colour = colour or self._prose(passage.colour, note, passage.id)
        told = [colour, *(self._beat(self._book.beat(key)).summary for key in passage.beats)]
        for way in self._book.exits(passage.id):
            self._ways[way.id] = way.but(label=self._way_on(way, passage.beats[-1]))
        return passage.but(colour=colour, summary=" ".join(filter(None, told)))

    def _beat(self, beat: Beat) -> Beat:
        if beat.id not in self._beats:
            self._beats[beat.id] = self._told(beat, f"the beat {beat.id}")
            for option in self._book.options_by_place.get((beat.id, None), ()):
                self._option(option, f"at the beat {beat.id}")
        return self._beats[beat.id]

    def _hub(self, hub: Beat) -> Beat:
        card = self._book.cards.get(hub.id)
        what = f"the {'card' if card else 'hub'} {hub.id}"
        if card:
            self._card(card)
        told = self._told(hub, what)
        for option in self._book.options_by_place.get((None, hub.id), ()):
            self._option(option, f"in {what}")
        return told

    def _card(self, card: Card) -> Card:
        if card.id not in self._cards:
            note, place = f"The card {card.id}, in a hand to pick from.", line_id("hub", card.id)
            self._cards[card.id] = card.but(label=self._prose(card.label, note, place, "label"))
        return self._cards[card.id]

    def _option(self, option: Option, where: str) -> Option:
        if option.id not in self._options:
            what = f"the option “{option.label}”" if option.label else f"the option {option.id}"
            place, note = line_id("option", option.id), f"What the player does to take {what}."
            label = self._prose(option.label, f"An option {where}.", place, "label")
            says = self._several("says", option.says, f"Typed to take {what}. {OTHERS}", place)
            deed = self._line("canon", option.when_player, note, place)
            told = self._told(option, what)
            self._options[option.id] = told.but(label=label, says=says, when_player=deed)
        return self._options[option.id]

    def _told(self, beat: _Told, what: str) -> _Told:
        cast = ", ".join(map(self._name_of, beat.entities))
        note = f"Told in {what}{f', with {cast}' if cast else ''}."
        place = line_id(beat.role, beat.id)
        text = beat.text and self._prose(beat.text, note, place)
        if beat.text and beat.summary != beat.text:
            note = f"A summary of {what}, which a model is told."
        recalled = self._recalled_by(beat.paths) if beat.role == "residue_beat" else {}
        summary = recalled.get(beat.summary) or self._prose(beat.summary, note, place)
        ending = beat.ending and beat.ending.but(
            title=self._line("title", beat.ending.title, "The title of an ending.", beat.ending.id)
        )
        effects = self._effects(beat.effects)
        tags = tuple(map(self._tag, beat.tags))
        return beat.but(text=text, summary=summary, ending=ending, effects=effects, tags=tags)

    def _tag(self, tag: str) -> str:
        """A game reads a tag, so `{mood}` there prints the word untranslated. Prose that is spelt
        the same does not, so the tag's tree is kept under a key that no prose has."""
        if tag not in self._book.words:
            return tag
        self._words[f"{tag} "] = self._book.words[tag]
        return f"{tag} "

    def _paths(self, dilemma: Dilemma) -> Iterator[Path]:
        for path in dilemma.paths:
            if len(dilemma.paths) == 1:
                # With no rival, it is never offered or recalled.
                self._words |= self._trees_of(path)
                yield path
                continue
            place, note = f"path::{path.id}", f"Told later to those who chose “{path.label}”."
            label = self._prose(path.label, f"An answer to: {dilemma.question}", place, "label")
            came = self._prose(path.consequence, note, place)
            new = path.but(label=label, consequence=came)
            phrase = Phrase.RECALLED if came else self._engine(Phrase.RECALLED)
            recalled = recollection(path, Phrase.RECALLED, self._trees_of(path))
            self._recalled[recalled] = recollection(new, phrase, self._words)
            for flag in (path.id, *path.flags):
                self._labels[flag] = path.label, label
                self._recollections[flag] = recalled, self._recalled[recalled]
            yield new

    def _recalled_by(self, flags: Iterable[str]) -> Mapping[str, str]:
        """Where two paths are recalled in the same words, by that of these flags."""
        return ChainMap(dict(filter(None, map(self._recollections.get, flags))), self._recalled)

    def _trees_of(self, path: Path) -> dict[str, Words]:
        words = self._book.words
        return {text: words[text] for text in (path.label, path.consequence) if text in words}

    def _way_on(self, way: Choice, beat_id: str) -> str:
        labels = dict(filter(None, map(self._labels.get, way.grants)))
        if together := self._rejoined(way.label, "; ", labels):
            return together
        if way.label == Phrase.CONTINUE:
            return self._engine(Phrase.CONTINUE)
        place = self._book.passage(way.to).beats[0]
        return self._prose(way.label, f"A way on from the beat {beat_id}.", place, "label")

    def _rejoined(self, text: str, between: str, known: Mapping[str, str]) -> str | None:
        """Polish joins the lines of several paths into one, which needs no translating itself."""
        pieces = _pieces(text, between, known) if text else None
        return joined(between, [known[each] for each in pieces], self._words) if pieces else None

    def _lead(self, lead: Lead) -> Lead:
        note = f"Told to a player who questions or searches {self._name_of(lead.entity_id)}."
        return lead.but(text=self._prose(lead.text, note, lead.entity_id))

    def _injection(self, injection: Injection) -> Injection:
        note = "Something that happens, whatever the player does."
        text = self._prose(injection.text, note, line_id("event", injection.id))
        return injection.but(text=text, effects=self._effects(injection.effects))

    def _arc(self, arc: CharacterArc) -> CharacterArc:
        """Only a model reads an arc. Where it quotes the story, it quotes the translation."""

        def quoted(text: str) -> str:
            return text if text in self._book.words else self._said.get(text, text)

        return arc.but(
            start=quoted(arc.start),
            pivots=tuple(each.but(description=quoted(each.description)) for each in arc.pivots),
            end_per_path={path: quoted(end) for path, end in arc.end_per_path.items()},
        )

    # The engine

    def _manner(self, manner: Manner) -> Manner:
        note = f"A word that the story does not allow. {OTHERS}"
        # The author's stay too: a player or a model may slip into the original's language.
        avoid = (*manner.content.avoid, *self._several("avoid", manner.content.avoid, note))
        content = manner.content.but(avoid=tuple(dict.fromkeys(avoid)))
        for key, line in engine_lines(self._book):
            if said := self._translated(line):
                self._phrases[key] = said
        return manner.but(content=content, phrases=self._phrases)


def recollection(path: Path, phrase: str, words: dict[str, Words]) -> str:
    """What reminds a player of a path. If it has braces, their meaning is added to `words`."""
    label = path.label if path.label in words else path.label.rstrip(".")
    around = phrase.split("{choice}")
    pieces = [piece for text in around for piece in (label, text)][1:]
    return path.consequence or joined("", pieces, words)


def _pieces(text: str, between: str, known: Collection[str]) -> list[str] | None:
    """Known texts that give this one when they are joined."""
    if text in known:
        return [text]
    parts = text.split(between)
    reached: dict[int, list[str]] = {0: []}
    for start in (n for n in range(len(parts)) if n in reached):
        piece = ""
        for end in range(start, len(parts)):
            piece += (between if end > start else "") + parts[end]
            if piece in known:
                reached.setdefault(end + 1, [*reached[start], piece])
    return reached.get(len(parts))
