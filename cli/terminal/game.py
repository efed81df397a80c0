"""The loop of play: show a turn, read a line, do what it asks."""

import re
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from typing import Final

from fablewire.cli.terminal import panel
from fablewire.cli.terminal.saves import SaveList
from fablewire.cli.terminal.screen import Screen
from fablewire.cli.terminal.speech import with_speakers
from fablewire.cli.terminal.state import gauges, present_choices, read_setting, when_settled
from fablewire.cli.terminal.words import ENGLISH, TerminalWords
from fablewire.client import Client, Playthrough, Refusal, Telling
from fablewire.shared.api.turns import Clickable, Offer, Turn
from fablewire.shared.api.views import Ticket
from fablewire.shared.plot.lines import NARRATOR
from fablewire.shared.plot.values.data import Value, spell

_HELP: Final = {
    "1, 2, ...": "help_number",
    "a, b, ...": "help_letter",
    "words": "help_words",
    "/world": "help_world",
    "/undo": "help_undo",
    "/retry": "help_retry",
    "/rewrite": "help_rewrite",
    "/fork": "help_fork",
    "/games": "help_games",
    "/language": "help_language",
    "/enter": "help_enter",
    "/set": "help_set",
    "Ctrl-C": "help_cancel",
    "/quit": "help_quit",
}
# They stop short of "i" and "l", which are inventory and look to anyone who has played before.
_LETTERS: Final = "abcdefgh"
_RECALLED: Final = 20
_SYNONYMS: Final = {"?": "help", "exit": "quit", "q": "quit"}
_COMMAND: Final = re.compile(r"/?(\S+)(?:\s+(\d{1,9}))?")


class _Quit(Exception):
    """The player is leaving."""


class TerminalGame:
    def __init__(
        self,
        client: Client,
        author: Client,
        save_list: SaveList,
        screen: Screen,
        playing: Playthrough,
    ) -> None:
        self._client = client
        self._author = author
        self._save_list = save_list
        self._screen = screen
        self._playing = playing
        self._world = playing.world()
        self._say = ENGLISH
        self._commands: dict[str, Callable[[], None]] = {
            "help": self._help,
            "world": self._show_world,
            "undo": self._undo,
            "retry": self._retry,
            "fork": self._fork,
            "games": self._list_games,
            "quit": self._quit,
        }
        self._has_model = client.about().model is not None
        self._turn: Turn
        self._choices: tuple[Offer, ...] = ()
        """As they were last shown, so that a number means what the player saw."""
        self._is_settled = True
        self._phrases: dict[str, Clickable] = {}

    def play(self) -> None:
        try:
            self._enter(self._playing)
        except KeyboardInterrupt:
            self._playing.cancel()
            raise
        with suppress(_Quit):
            while (typed := self._ask()) is not None:
                before = self._turn
                try:
                    self._obey(typed)
                except Refusal as refusal:
                    self._screen.gap()
                    self._screen.line(str(refusal))
                except KeyboardInterrupt:
                    self._playing.cancel()
                    if not self._screen.interactive:
                        raise
                    self._go_on_after_cancelling(before)

    def _go_on_after_cancelling(self, before: Turn) -> None:
        if self._playing.info().head_id == before.id:
            self._aside(self._say("cancelled"))
            self._offer()
        else:
            self._aside(self._say("too_late"))
            self._enter(self._playing)

    def _ask(self) -> str | None:
        """While a model reads the last turn for facts, canon may yet open or shut a choice."""
        may_change = self._screen.interactive and not (self._is_settled or self._turn.ending)
        with when_settled(self._playing, self._offer_anew) if may_change else nullcontext():
            return self._screen.ask()

    def _obey(self, typed: str) -> None:
        command = _COMMAND.fullmatch(typed.lower())
        word, number = command.groups() if command else ("", None)
        word = _SYNONYMS.get(word, word)
        verb, _, words = typed.partition(" ")
        if verb.lower() == "/retry":
            self._retry(words.strip())
        elif verb.lower() == "/rewrite":
            self._rewrite(words.strip())
        elif verb.lower() == "/enter":
            self._start_entry(words.strip())
        elif verb.lower() == "/language":
            self._change_language(words.strip())
        elif word == "games" and number:
            self._go_to_game(int(number))
        elif word in self._commands and not number:
            self._commands[word]()
        elif typed.lower().split()[:1] == ["/set"]:
            self._set(typed[len("/set") :].strip())
        elif typed.startswith("/"):
            self._screen.line(self._say("no_such_command", command=typed))
        elif self._turn.ending:
            self._quit()
        else:
            self._act(typed)

    def _act(self, typed: str) -> None:
        choices = {str(n): choice for n, choice in enumerate(self._choices, 1)}
        lone = self._choices[0] if len(choices) == 1 else None
        if choice := choices.get(typed.rstrip(".")) if typed else self._suggested or lone:
            self._tell(self._playing.choose(choice))
        elif phrase := self._phrases.get(typed.lower()):
            # Only the last turn's phrases can be clicked, but an earlier one can still be spoken.
            live = phrase in self._turn.clickables
            self._tell(self._playing.click(phrase) if live else self._playing.say(phrase.speaks))
        elif typed and not (choices and typed.isdecimal()):
            self._tell(self._playing.say(typed))
        else:
            self._screen.line(self._say("no_such_choice") if typed else self._say("what_now"))
            self._offer()
        if self._turn.ending and not self._screen.interactive:
            self._quit()

    # Showing

    def _tell(self, telling: Telling, *, recalling: bool = False) -> None:
        self._screen.gap()
        for piece in telling.with_lead_in():
            if piece.pending:
                self._screen.status(piece.text)
            elif piece.restart:
                self._aside(self._say("restarted"))
            elif self._has_model:
                if piece.speaker != NARRATOR and self._screen.at_line_start and piece.text.strip():
                    self._screen.write(f"{self._name(piece.speaker)}: ", "bold")
                self._screen.write(piece.text)
        if not self._has_model:
            # Such a turn comes all at once, and only its lines say which words are labels.
            self._write(telling.turn)
        if recalling and not telling.turn.prose:
            # Some turns tell nothing. A player who comes back to one needs the last words there.
            told = [turn for turn in self._playing.turns(last=_RECALLED) if turn.prose]
            here = [turn for turn in told if turn.hub == telling.turn.hub] or told
            self._write(here[-1] if here else telling.turn)
        if telling.turn.degraded:
            self._aside(self._say("degraded"))
        self._screen.gap()
        before, self._world = self._world, self._playing.world()
        for change in panel.changes(before, self._world, self._say):
            self._screen.line(change, "dim", label="  · ")
        self._turn = telling.turn
        for deed in _deeds(self._turn, self._say):
            self._screen.line(deed, "dim", label="  · ")
        self._letter_phrases()
        self._offer()

    def _write(self, turn: Turn) -> None:
        for text, style in with_speakers(turn, self._name):
            self._screen.write(text, style)

    def _letter_phrases(self) -> None:
        """Looking at one thing leaves the others in sight on offer, under the same letters."""
        fresh = {phrase.entity_id or phrase.text: phrase for phrase in self._turn.clickables}
        turn = self._turn
        moved_on = turn.beats or (turn.action.choice_id and not turn.options)
        lasting = set() if moved_on else {*fresh, *panel.in_sight(self._world)}
        kept = {
            letter: fresh.pop(key, phrase)
            for letter, phrase in self._phrases.items()
            if (key := phrase.entity_id or phrase.text) in lasting
        }
        free = (letter for letter in _LETTERS if letter not in kept)
        self._phrases = dict(sorted((kept | dict(zip(free, fresh.values(), strict=False))).items()))

    def _offer(self) -> None:
        waiting = not (self._has_model or self._turn.ending)
        self._choices, self._is_settled = present_choices(self._playing, waiting=waiting)
        self._screen.gap()
        if self._turn.shown:
            self._screen.line(
                " · ".join(_unbroken(gauges(self._turn.shown, self._say))), "dim", label="  "
            )
        self._list_choices()

    def _offer_anew(self, choices: tuple[Offer, ...]) -> None:
        self._is_settled = True
        if choices != self._choices:
            self._choices = choices
            with self._screen.above_the_prompt():
                self._aside(self._say("choices_changed"))
                self._list_choices()

    def _list_choices(self) -> None:
        turn = self._turn
        self._screen.gap()
        if turn.ending:
            self._screen.line(self._say("ending", title=turn.ending.title), "bold")
            if self._screen.interactive:
                self._aside(self._say("leave"))
            return
        for number, choice in enumerate(self._choices, 1):
            self._screen.line(choice.label, label=f"{number:3}. ")
        phrases = _unbroken(f"[{letter}] {each.text}" for letter, each in self._phrases.items())
        if self._phrases:
            self._screen.line(" ".join(phrases), "dim", label="     ")
        if self._suggested:
            self._screen.gap()
            self._screen.line(self._suggested.label, label=f"  {self._say('enter_key')} ")

    @property
    def _suggested(self) -> Offer | None:
        """The choice that the player's last words meant, while it is still on offer."""
        meant = self._turn.suggested
        return next((each for each in self._choices if meant and each.id == meant.id), None)

    def _aside(self, text: str) -> None:
        self._screen.gap()
        self._screen.line(text, "dim")
        self._screen.gap()

    def _name(self, speaker: str) -> str:
        return panel.names(self._world).get(speaker) or speaker.replace("_", " ").title()

    def _enter(self, playing: Playthrough) -> None:
        telling = playing.current()
        self._playing, self._world, self._phrases = playing, playing.world(), {}
        self._say = TerminalWords.of(playing)
        self._save_list.put_first(Ticket(id=playing.id, token=playing.token or ""))
        self._tell(telling, recalling=True)

    # Commands

    def _help(self) -> None:
        for keys, meaning in _HELP.items():
            typed = self._say("any_words") if keys == "words" else keys
            self._screen.line(self._say(meaning), label=f"{typed:10} ")

    def _show_world(self) -> None:
        before, self._world = self._world, self._playing.world()
        lately = panel.changes(before, self._world, self._say)
        for heading, rows in [
            *panel.standing(self._world, self._say),
            (self._say("just_now"), lately),
        ]:
            for n, row in enumerate(rows):
                self._screen.line(row, label=f"{'' if n else heading:9} ")
        self._offer()

    def _undo(self) -> None:
        self._playing.undo()
        self._aside(self._say("undone"))
        self._enter(self._playing)

    def _retry(self, note: str = "") -> None:
        has_failed = not note and self._playing.info().failed_turn
        self._tell(self._playing.resend() if has_failed else self._playing.retry(note))

    def _rewrite(self, text: str) -> None:
        if not text:
            self._screen.line(self._say("rewrite_what"))
            return
        self._author.resume(self._playing.id).rewrite(text)
        self._aside(self._say("rewritten"))
        self._enter(self._playing)

    def _fork(self) -> None:
        self._playing = self._playing.fork()
        self._save_list.put_first(Ticket(id=self._playing.id, token=self._playing.token or ""))
        self._aside(self._say("forked"))
        self._offer()

    def _list_games(self) -> None:
        for number, ticket in enumerate(self._save_list.read().games, 1):
            try:
                where = _whereabouts(
                    self._client.resume(ticket.id, ticket.token).info().head, self._say
                )
            except Refusal as refusal:
                where = str(refusal)
            here = f" {self._say('this_game')}" if ticket.id == self._playing.id else ""
            self._screen.line(f"{where}{here}", label=f"{number:3}. ")
        self._aside(self._say("pick_game"))

    def _go_to_game(self, number: int) -> None:
        if ticket := dict(enumerate(self._save_list.read().games, 1)).get(number):
            self._enter(self._client.resume(ticket.id, ticket.token))
        else:
            self._screen.line(self._say("no_such_game", number=number))

    def _set(self, typed: str) -> None:
        if values := read_setting(typed):
            self._tell(self._setting(values))
        else:
            self._screen.line(self._say("set_what"))

    def _setting(self, values: dict[str, Value]) -> Telling:
        """What the token may not set, the author's key may."""
        try:
            return self._playing.set(values)
        except Refusal as refusal:
            if refusal.problem.code != "forbidden":
                raise
        self._author.resume(self._playing.id).set(values)
        return self._playing.current()

    def _start_entry(self, name: str) -> None:
        if name:
            self._tell(self._playing.enter(name))
        else:
            self._screen.line(self._say("enter_what"))

    def _change_language(self, tag: str) -> None:
        if tag:
            self._playing.change_language(tag)
            self._enter(self._playing)
        else:
            tags = ", ".join(self._playing.info().languages)
            self._screen.line(self._say("language_what", languages=tags))

    def _quit(self) -> None:
        raise _Quit


def _deeds(turn: Turn, say: TerminalWords) -> list[str]:
    """What a line came to, where the prose may not say."""
    action = turn.action
    return [
        *(say("chose", choice=label) for label in action.chose),
        *(say("not_done", action=words) for words in turn.undone),
        *(say("set", name=name, value=spell(value)) for name, value in action.values.items()),
    ]


def _unbroken(texts: Iterable[str]) -> list[str]:
    """No-break spaces keep each on one line."""
    return [text.replace(" ", "\N{NO-BREAK SPACE}") for text in texts]


def _whereabouts(head: Turn | None, say: TerminalWords) -> str:
    if head is None:
        return say("not_begun")
    start = head.prose if len(head.prose) <= 50 else f"{head.prose[:50].strip()}…"
    last = say("ending", title=head.ending.title) if head.ending else start
    return say("at_turn", number=head.number, excerpt=" ".join(last.split()))
