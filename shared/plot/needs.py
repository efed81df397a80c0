"""Whom and what the rest of a story needs, so that free play cannot take them from it.

A part needs whatever it has in `with`, gives a line to or has an effect on. It does not if canon is
asked about that on every way there, since its author has then provided for the loss. An author who
never asks about something has provided for nothing, so to name it is also to need it.
"""

from collections.abc import Iterator
from typing import Final

from fablewire.shared.plot.expressions import BREAK, CANON_TESTS, Words
from fablewire.shared.plot.lines import LABEL, folded
from fablewire.shared.plot.lookahead import Answers, guarded_steps, implied, told_by
from fablewire.shared.plot.playbook import Beat, Injection, Option, Playbook
from fablewire.shared.plot.position import Position
from fablewire.shared.plot.program import SayLine, Write
from fablewire.shared.plot.staging import scene_at
from fablewire.shared.text.english import ARTICLES, words
from fablewire.shared.text.words import folded_words
from fablewire.shared.world.changes import Move, Set, UseUp
from fablewire.shared.world.entities import Character, Location, World
from fablewire.shared.world.names import Names

_PRONOUNS: Final = words("he him his she her they them their")


class Needs:
    """From one position on."""

    def __init__(self, playbook: Playbook, position: Position) -> None:
        self._playbook, self._position = playbook, position
        self._people = {each.id for each in playbook.world.every(Character)}
        self._tested = self._guarded(frozenset((*test, True) for test in playbook.canon_tests))
        self._may_leave = {key for test, key in playbook.canon_tests if test == "here"}
        self._cast = self._people.intersection(scene_at(playbook, position).cast)
        self._beats = playbook.passage(position.passage).beats if position.passage else ()
        self.needed: dict[str, str] = {}
        """Each with the nearest part that needs it."""
        self.told: list[Beat] = []
        """The beats, options, hubs and tags that lie ahead."""
        self.staying: set[str] = set()
        """Those of the scene's cast who are needed where they are."""

    def find(self) -> "Needs":
        playbook = self._playbook
        # The story's own `auto` options come before anything else, wherever the player is.
        ends = (o for o in playbook.options_by_place.get((None, None), ()) if o.auto and o.ending)
        always = Answers().union(*(implied(playbook, option.if_, False) for option in ends))
        for step, answers in guarded_steps(playbook, self._position):
            if part := told_by(playbook, step):
                self.told.append(part)
                self._note(part.id, self._of_part(part), answers | always | self._home(part))
            elif isinstance(step, Write | SayLine):
                self._note(step.id, self._of_words(step.words), answers | always)
        if self._position.offers:
            self._note(self._position.offers[0].id, self._cast - self._tested, always)
        if self._position.offers or any(map(self._is_here, self.told)):
            self.staying = (self._cast & self.needed.keys()) - self._may_leave
        if not playbook.is_open_world and playbook.world.player_id not in self._tested:
            self.needed.setdefault(playbook.world.player_id, playbook.title)
        return self

    def of_event(self, event: Injection) -> set[str]:
        return {*_changed(event), *self._of_words(self._playbook.words_of(event.text))}

    def _note(self, where: str, keys: set[str], answers: Answers) -> None:
        for key in sorted(keys - self.needed.keys() - self._guarded(answers)):
            if not self._playbook.world.find(Location, key):
                self.needed.setdefault(key, where)

    def _guarded(self, answers: Answers) -> set[str]:
        """The dead are still `here`, so only `alive` provides for the loss of a person."""
        return {key for test, key, _ in answers if test == "alive" or key not in self._people}

    def _home(self, part: Beat) -> Answers:
        """An option is open only if its beat was told."""
        beat = part.beat if isinstance(part, Option) and part.beat not in self._beats else None
        return implied(self._playbook, self._playbook.beat(beat).if_) if beat else Answers()

    def _of_part(self, part: Beat) -> set[str]:
        playbook, at = self._playbook, self._position
        label = part.label if isinstance(part, Option) else ""
        said = (*playbook.words_of(part.text or part.summary), "\n", *playbook.words_of(label))
        needs = {*part.entities, *_changed(part), *self._of_words(said)}
        if self._is_here(part):
            needs |= self._of_the_cast(_unguarded(said), self._cast)
        elif isinstance(part, Option) and part.beat in self._beats and at.beat_scene:
            needs |= self._of_the_cast(_unguarded(said), self._people & {*at.beat_scene.cast})
        return needs

    def _is_here(self, part: Beat) -> bool:
        """Whether it is an option of the hub or the beat where the player is."""
        hub = self._position.hub
        return isinstance(part, Option) and (part.hub == hub if hub else part.beat in self._beats)

    def _of_words(self, said: Words) -> set[str]:
        speaking, named = self._in(_unguarded(said))
        return {*speaking, *named - self._tested}

    def _of_the_cast(self, text: str, cast: set[str]) -> set[str]:
        """Whom an option here speaks of, though it may never say their name."""
        is_english = self._playbook.language.partition("-")[0] == "en"
        is_unsure = not is_english or _PRONOUNS & {*folded_words(text)}
        return (cast - self._tested) | (cast & self._in(text)[1] or (cast if is_unsure else set()))

    def _in(self, text: str) -> tuple[frozenset[str], frozenset[str]]:
        """Who speaks in it, and whom and what it names."""
        world, known = self._playbook.world, self._playbook.named_in
        if text not in known:
            labels = filter(None, map(LABEL.match, BREAK.split(text)))
            speaking = (self._playbook.speakers.get(folded(label[1])) for label in labels)
            named = singled_out(text, Names(world), world)
            known[text] = frozenset(filter(None, speaking)), frozenset(named)
        return known[text]


def singled_out(text: str, names: Names, world: World) -> Iterator[str]:
    """Part of a thing's name is a common word: "the watch" is Sam's watch, and "watch" is not."""
    for each in names.mentions(text):
        key, before = each.entity_id, folded_words(text[max(0, each.start - 20) : each.start])
        is_whole = key in names.bearers(text[each.start : each.end])
        if is_whole or world.find(Character, key) or ARTICLES.intersection(before[-1:]):
            yield key


def _changed(told: Beat | Injection) -> Iterator[str]:
    for effect in (each for each in told.effects if isinstance(each, Move | UseUp | Set)):
        yield effect.entity_id
        if isinstance(effect, Move) and effect.value:
            yield effect.value


def _unguarded(said: Words) -> str:
    """All that they can come to, but for what braces tell only after asking canon."""
    parts = []
    for part in said:
        if isinstance(part, str):
            parts.append(part)
        elif part.either and not any(each.op in CANON_TESTS for each in part.value.parts()):
            parts.append("\n".join(map(_unguarded, part.either)))
    return "".join(parts)
