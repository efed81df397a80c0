"""Turns a model's streamed reply into prose with speakers, and turns such prose back into a reply.

Speech is written `Ilse: "Three coins," she says.` The label is taken off, and what is quoted is
hers; if no quotation opens it, the rest of the line is, except for an *action*. A quotation that is
left open may go on in the next line. A line labelled as the player's is dropped,
and so is one of someone who is dead, or whom the prose has not fetched from elsewhere.

It reads one character at a time, so how the reply is split cannot change the result. It holds back
only what may yet be a label or the rest of a speech, and white space until a word follows it.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Final

import regex

from fablewire.narrator.reply.markup import EMPHASIS, Markup
from fablewire.narrator.reply.quotes import STOPS, Quotes, continues
from fablewire.narrator.reply.take import merged, text_of
from fablewire.shared.api.turns import DialogueChunk
from fablewire.shared.plot.lines import NARRATOR
from fablewire.shared.text.prose import sentence_ends
from fablewire.shared.world.entities import Character, Entity, World
from fablewire.shared.world.names import IN_FULL, TITLES, Names

_LABEL: Final = re.compile(r"(?P<name>[^(:：]+?) ?(?P<aside>\([^)]{0,40}\)? ?)?(?P<colon>[:：])?")
_MORE_WORDS: Final = re.compile(r"(?<=[\w,;-])(?: ?[\w,;-]++)++")
"""With no stop, quotation mark or gap among them, they change neither the speaker nor the line."""
_RULE: Final = re.compile(r"[-=~]+")
_PREAMBLE: Final = regex.compile(
    r"(?:(?:sure|certainly|of course|okay)[,.!] )?here(?: is|['’]s) [^.:]{1,60}: *"
)
"""A first line that only hands the reply over."""
_NUMBERED: Final = re.compile(r"\d+\. ")
_HEADING: Final = re.compile(r"#\s|##")
_UNEMPHASISED: Final = str.maketrans("", "", "".join(EMPHASIS))
_ROLES: Final = ("user", "human")
_SHORTEST_ECHO: Final = 20
_NOBODY: Final = ""
"""The speaker of a line that is not shown."""


class _Labels:
    """Whom a label means. Only a word of the cast's names can start one, so no other waits."""

    def __init__(self, world: World) -> None:
        self._names, player = Names(world, ["character"]), world.player
        own = (player.name, *player.aliases, "you", "player", *_ROLES)
        self._others = {"narrator": NARRATOR, "assistant": NARRATOR, "ooc": _NOBODY}
        self._others |= dict.fromkeys(map(str.casefold, own), player.id)
        cast = world.every(Character)
        names = [name for each in cast for name in (each.name, *each.aliases)]
        names += [*self._others, *(each.id for each in cast), "the" * any(map(str.islower, names))]
        words = {word.rstrip(".") for word in " ".join(names).casefold().split()}
        words |= {word for pair in IN_FULL.items() if words.intersection(pair) for word in pair}
        self._words = words | {f"{word}." for word in words if word in TITLES or len(word) == 1}
        self._sorted = sorted(self._words)

    def speaker(self, label: str) -> str | None:
        is_spelt = self._words.issuperset(label.split())
        return self._others.get(label, self._names.resolve(label) if is_spelt else None)

    def one_begins(self, text: str) -> bool:
        *before, last = text.split(" ")
        at = bisect_left(self._sorted, last)
        goes_on = any(word.startswith(last) for word in self._sorted[at : at + 1])
        return bool(text) and goes_on and len(before) < 6 and self._words.issuperset(before)


class ScriptParser:
    def __init__(self, world: World, cast: Collection[str]) -> None:
        """The `cast` are those whom the author has in this turn, who speak wherever they are."""
        self._world, self._cast, self._told = world, {NARRATOR, _NOBODY, *cast}, ""
        self._markup = Markup(keep_emphasis=True)
        self.marks, self.moved = self._markup.marks, self._markup.moved
        self._labels = _Labels(world)
        self._said: list[tuple[str, list[str]]] = []
        self._last_char = self._word = ""
        self._last_speaker = NARRATOR
        self._gap = ""
        self._unfinished: tuple[str, str] | None = None
        """The speaker and the mark of a quotation that the last line left open."""
        self._next_line = ""
        self._new_paragraph = self._over = False
        self._begin_line(NARRATOR)

    def feed(self, text: str) -> tuple[DialogueChunk, ...]:
        """The prose that is now certain."""
        return self._parse(self._markup.feed(text))

    def finish(self) -> tuple[DialogueChunk, ...]:
        return self._parse(self._markup.finish() + "\n")

    def _parse(self, text: str) -> tuple[DialogueChunk, ...]:
        at = 0
        while at < len(text):
            self._read(text[at])
            at += 1
            is_saying = self._head is None and not (self._unfinished or self._over)
            if is_saying and self._speaker != _NOBODY and (run := _MORE_WORDS.match(text, at)):
                self._go_on(run[0])
                at = run.end()
        said, self._said = self._said, []
        return tuple(DialogueChunk(speaker=who, text="".join(chars)) for who, chars in said)

    def _go_on(self, words: str) -> None:
        """What reading them one character at a time would do."""
        self._add(self._last_speaker, words)
        self._quotes.read(words[-1])
        self._word, self._last_char = (self._word + words).rpartition(" ")[2][-9:], words[-1]

    def _begin_line(self, speaker: str) -> None:
        self._speaker = speaker
        self._blank = True
        self._only_quotes: bool | None = None
        self._acting = False
        self._quotes = Quotes()
        self._head: str | None = ""
        """What may be the start of a label. None where no label can start."""

    def _read(self, char: str) -> None:
        if self._unfinished and (self._next_line or not char.isspace()):
            self._await_the_rest(*self._unfinished, char)
        elif char == "\n":
            self._end_line()
        elif self._head is None or (not self._head and (char.isspace() or char in EMPHASIS)):
            self._voice(char)
        else:
            self._judge(self._head + char)

    def _end_line(self) -> None:
        head = (self._head or "").casefold()
        if self._blank and len(head) > 2 and (_RULE.fullmatch(head) or _PREAMBLE.fullmatch(head)):
            self._head = ""
        while self._head:
            self._release(self._head)
        if self._quotes.opener and self._speaker != NARRATOR:
            self._unfinished = (self._speaker, self._quotes.opener)
        self._new_paragraph = self._blank
        self._gap += "\n"
        # A label on a line of its own belongs to the next.
        self._begin_line(self._speaker if self._blank else NARRATOR)

    def _await_the_rest(self, speaker: str, opener: str, char: str) -> None:
        self._next_line = line = self._next_line + char
        goes_on = continues(opener, line, ended=char == "\n", new_paragraph=self._new_paragraph)
        if goes_on is None:
            return
        self._unfinished, self._next_line = None, ""
        if goes_on:
            self._speaker, self._only_quotes = speaker, True
            self._quotes = Quotes("" if line.startswith(opener) else opener)
        for each in line:
            self._read(each)

    def _judge(self, head: str) -> None:
        bare = head.translate(_UNEMPHASISED).casefold()
        label = _LABEL.fullmatch(bare)
        speaker = self._labels.speaker(label["name"]) if label else None
        if label and speaker is not None and label["colon"]:
            # The model has gone on to write the conversation's next turn.
            if speaker == self._world.player_id and label["name"] in _ROLES and self._last_char:
                self._over = True
            self._begin_line(speaker if self._may_speak(speaker) else _NOBODY)
        elif self._blank and _HEADING.match(bare):
            self._speaker, self._head, self._blank = _NOBODY, None, False
        elif self._blank and head == ">":
            self._head = ""
        elif (
            speaker is not None
            or self._labels.one_begins(bare)
            or (not self._last_char and _PREAMBLE.fullmatch(bare, partial=True))
            or (self._blank and (bare == "#" or _RULE.fullmatch(bare)))
        ):
            self._head = head
        else:
            self._release(head)

    def _may_speak(self, key: str) -> bool:
        world = self._world
        if key == world.player_id or key in self._cast:
            return key != world.player_id
        if world.are_apart(key, world.player_id):
            named = {each.entity_id for each in Names(world).mentions(self._told)}
            if named.isdisjoint((key, world.location_of(key))):
                return False
        return any(each.id == key and each.alive for each in world.every(Character))

    def _release(self, head: str) -> None:
        self._head = None
        self._voice(head[0])
        for char in head[1:]:
            self._read(char)

    def _voice(self, char: str) -> None:
        if char in EMPHASIS:
            # Within a sentence, asterisks only stress a word.
            between_sentences = self._only_quotes is None or self._last_char in STOPS
            self._acting = char == EMPHASIS[0] and between_sentences
            return
        quoted = self._quotes.read(char)
        if char.isspace():
            self._gap += char
            if self._after_a_stop() and not quoted and self._speaker != _NOBODY:
                self._head = ""
            return
        self._blank = False
        if self._only_quotes is None and (quoted or not self._acting):
            self._only_quotes = quoted
        if self._speaker != _NOBODY and not self._over:
            spoken = quoted or not (self._only_quotes or self._acting)
            self._say(self._speaker if spoken else NARRATOR, char)

    def _after_a_stop(self) -> bool:
        """Not the stop in "Mrs. Ash:", which would make it Mr. Ash's label."""
        if self._last_char == ".":
            return bool(sentence_ends(self._word))
        return self._last_char in STOPS

    def _say(self, speaker: str, char: str) -> None:
        if self._gap and self._last_char:
            # The gap stays with what it follows, so that a speech starts with its first word.
            self._add(self._last_speaker, "\n" * min(self._gap.count("\n"), 2) or " ")
        self._add(speaker, char)
        self._word = char if self._gap else self._word[-8:] + char
        self._gap, self._last_char, self._last_speaker = "", char, speaker

    def _add(self, speaker: str, text: str) -> None:
        if not self._said or self._said[-1][0] != speaker:
            self._said.append((speaker, []))
        self._said[-1][1].append(text)
        self._told += text


def without_echoes(chunks: Sequence[DialogueChunk], prompt: str) -> tuple[DialogueChunk, ...]:
    """Less any line that only repeats lines of the prompt, unless that would leave nothing."""
    lines = re.findall(r"[^\n]+\n*", text_of(chunks))
    echoes = [is_echo(line, prompt) for line in lines]
    if all(echoes) or not any(echoes):
        return tuple(chunks)
    is_own = (not echo for line, echo in zip(lines, echoes, strict=True) for _ in line)
    own = (chunk.but(text="".join(c for c in chunk.text if next(is_own))) for chunk in chunks)
    *earlier, last = merged(own)
    return merged([*earlier, last.but(text=last.text.rstrip())])


def is_echo(text: str, prompt: str) -> bool:
    """Whether it is made of nothing but whole lines of the prompt."""
    for line in _recitable(prompt):
        text = text.replace(line, "")
    return not text.strip()


@lru_cache(maxsize=1)
def _recitable(prompt: str) -> list[str]:
    """The longest first. Each line of a reply is set against the same ones."""
    lines = set(map(str.strip, prompt.splitlines()))
    given = (line for line in lines if len(line) > _SHORTEST_ECHO or _NUMBERED.match(line))
    return sorted(given, key=len, reverse=True)


def as_script(chunks: Iterable[DialogueChunk], cast: Mapping[str, Entity]) -> str:
    """Prose as the model is asked to write it, so that the thread teaches the form."""
    script, labelled = "", NARRATOR
    for chunk in merged(chunks):
        if chunk.speaker not in (NARRATOR, labelled):
            speaker = cast.get(chunk.speaker)
            if script and not script.endswith("\n"):
                script = script.rstrip() + "\n"
            script += f"{speaker.name if speaker else chunk.speaker}: "
            labelled = chunk.speaker
        script += chunk.text
        if "\n" in chunk.text:
            labelled = NARRATOR
    return script.strip()
