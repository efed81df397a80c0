"""The interpreter: it runs a story's program for one turn, and does no I/O.

A turn starts with one move: the opening, a choice, or the game starting an entry or setting its
variables. It runs until a step stops it or ends the story. One that cannot go on raises
`StoryFault`, and since nothing that it was given has been changed, there is nothing to undo.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Final, NamedTuple, Self

from fablewire.shared.errors import Refusal
from fablewire.shared.plot.decks.dealing import dealt
from fablewire.shared.plot.expressions import Words
from fablewire.shared.plot.lines import OPENING, GameCommand, Said, line_id
from fablewire.shared.plot.lowering import SCRIPT_GOES_ON, STOP
from fablewire.shared.plot.playbook import Beat, Ending, Playbook
from fablewire.shared.plot.position import Frame, Offered, Position
from fablewire.shared.plot.program import (
    START,
    ApplyEffects,
    Assign,
    Branch,
    Call,
    Count,
    Draw,
    Drawable,
    End,
    Fail,
    Gather,
    GiveCommand,
    Instruction,
    Jump,
    Keep,
    Mark,
    OfferChoice,
    Reseed,
    Return,
    SayLine,
    Source,
    Stage,
    Stop,
    Target,
    Tell,
    Write,
    WriteTag,
)
from fablewire.shared.plot.running.machine import WORK_OF_KEEPING, WORK_OF_TELLING, Machine
from fablewire.shared.plot.running.machine import Canon as Canon
from fablewire.shared.plot.running.machine import Dice as Dice
from fablewire.shared.plot.running.offers import Offers
from fablewire.shared.plot.running.output import Output, tidy
from fablewire.shared.plot.telling import Telling, Told, as_read
from fablewire.shared.plot.values.data import Datum, Value, spell
from fablewire.shared.text.naming import title_from
from fablewire.shared.world.changes import Change
from fablewire.shared.world.entities import World

DEEPEST: Final = 200
_DONE: Final = Stop(empty="end")


class StoryFault(Refusal):
    """The story cannot go on. It is the story's fault, and not the player's."""

    def __init__(self, reason: str, at: Source | None) -> None:
        place = f" at line {at[1]}{at[0] and f' of {at[0]}'}" if at else ""
        super().__init__(422, "story_fault", f"The story failed{place}: {reason}.")
        self.reason, self.at = reason, at


class Outlook(NamedTuple):
    """What a player finds at a position."""

    offers: Sequence[Offered] = ()
    ending: Ending | None = None
    is_due: bool = False
    """Canon has opened something that is told without being chosen."""


class Outcome(Machine):
    """One turn. Make one move on it, and then read what came of that."""

    def __init__(
        self,
        playbook: Playbook,
        position: Position,
        world: World,
        dice: Dice | None = None,
        canon: Canon | None = None,
    ) -> None:
        super().__init__(playbook, position, world, dice, canon)
        self._before = position
        self.opening = ""
        self.script: list[Said | GameCommand] = []
        """All that it has told or commanded, in order, for `lines.py` to cut into lines."""
        self.performed: list[Instruction] = []
        """Each step that told, staged or commanded something, even if it had no words."""
        self._telling, self._output = Telling(), Output(self._spend)
        self._routine, self._step = position.routine, position.step
        self._label_tags: tuple[str, ...] = ()
        self._gatherers: list[tuple[Frame, tuple[Frame, ...]]] = []
        self._ending: Ending | None = None
        self._is_entering = False
        """The entry in hand began in this turn."""
        self._at: Source | None = None
        """Of the latest step."""

    # What came of it

    @property
    def position(self) -> Position:
        return self._before.but(
            routine=self._routine,
            step=self._step,
            locals=self._locals,
            stack=self._stack,
            offers=tuple(self._offers.made),
            values=self._values,
            variables=self._variables,
            counts=self._counts,
            turns=self._turns,
            dates=self._dates,
            seed=self._seed,
            flags=tuple(sorted(self._flags)),
            dice=self._dice,
            loaded=self._loaded,
            **self._staging.place,
        )

    @property
    def world(self) -> World:
        return self._staging.world

    @property
    def changes(self) -> tuple[Change, ...]:
        return tuple(self._staging.changes)

    @property
    def told(self) -> list[Told]:
        return self._telling.told()

    # The moves

    def begin(self) -> Self:
        self._routine, self._step, self._locals = START, 0, {}
        self._staging.begin()
        return self._run()

    def take(self, key: str) -> Self:
        """Whether it is on offer is for the caller to check."""
        if aside := self._asides().get(key):
            self._gatherers.append((self._frame(self._step), self._stack))
            self._routine, self._step, self._locals = aside.to, 0, {STOP: SCRIPT_GOES_ON}
        elif self._choose(key, self._offers.find(key)):
            self._turns += self.playbook.program.counts_turns
        return self._run()

    def enter(self, entry: str) -> Self:
        """Whether there is such an entry is for the caller to check."""
        if self._ending:
            return self
        self._staging.set_aside(self.position.in_hand, entry)
        self._routine, self._step = self.playbook.program.entries[entry], 0
        self._locals, self._stack, self._offers = {}, (), Offers()
        self._turns += self.playbook.program.counts_turns
        self._is_entering = True
        return self._run()

    def set(self, values: Mapping[str, Value]) -> Self:
        """One at a time, as they are declared, since that is how the proof sets them."""
        for name in (name for name in self.playbook.state if name in values):
            if not self._run()._ending:
                self._values[name] = self.playbook.state[name].clamp(values[name])
        return self._run()

    def go_on(self) -> Self:
        """Tells whatever is due."""
        return self._run()

    def look(self) -> Outlook:
        """Runs for as long as nothing happens."""
        if asides := self._asides():
            with self._faults():
                keys = [key for key, step in asides.items() if self.holds(step.if_)]
            return Outlook(
                [*self._offers.made, *(Offered(id=k, label="", hidden=True) for k in keys)]
            )
        stop = None if self._offers.made else self._run_until(_is_quiet)
        if stop is None or isinstance(stop, Stop | End):
            return Outlook(self._offers.made, self._ending)
        return Outlook(is_due=True)

    def fill(self, text: str, read: list[Datum] | None = None) -> str:
        """A text of the outline. What each leaf of its braces gives is added to `read`."""
        words = self.playbook.words.get(text)
        with self._faults():
            return self._counted(text) if words is None else self._filled(words, read)

    def said(self, key: str, text: str) -> Said:
        """A text of the outline, filled in, whose first line has the id `key`."""
        read: list[Datum] = []
        return Said(key, self.fill(text, read).strip(), self.playbook.words_of(text), read)

    # Control

    def _run(self) -> Self:
        stop = self._run_until(None)
        if isinstance(stop, Stop) and stop.resume:
            self._routine, self._step, self._offers = stop.resume, 0, Offers()
        self._staging.replace_entry()
        self._is_entering = False
        return self

    def _run_until(self, allows: Callable[[Instruction], bool] | None) -> Instruction | None:
        """Gives the step at which it halted, and stays at it."""
        step, code_of = None, self.playbook.program.code
        with self._faults():
            while self._routine is not None:
                code = code_of(self._routine)
                if self._step >= len(code):
                    self._finish_gathering()
                    continue
                step, following, otherwise = code[self._step]
                self._at = step.at
                self._spend(1)
                if allows and not allows(step):
                    break
                if type(step) is Branch:
                    self._step = following if self.holds(step.if_) else otherwise
                elif not self._do(step, following):
                    break
            self._hand_over(whole=True)
        return step

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except ArithmeticError as error:
            raise StoryFault(str(error), self._at) from None
        except (LookupError, TypeError, ValueError) as error:
            if isinstance(error, TypeError) and self.playbook.program.has_script:
                raise StoryFault("it used a value of the wrong kind", self._at) from None
            raise StoryFault("its playbook is damaged", self._at) from None

    def _do(self, step: Instruction, following: int) -> bool:
        """Whether the turn goes on."""
        match step:
            case OfferChoice():
                self._offer(step)
            case Jump(to=target):
                self._routine, following = self._named(target), 0
                self._stack = () if step.unwind else self._stack
            case Assign():
                self._assign(step)
            case Write() | Mark() | WriteTag() | Keep():
                self._put_out(step)
            case Count(name=name):
                self._counts[name] = self._counts.get(name, 0) + 1
                if step.dated:
                    self._dates[name] = self._turns
            case Stop() if not self._gatherers:
                return self._stop(step)
            case Stop():
                self._finish_gathering()
                return True
            case End():
                self._ending, self._offers = self._ending_of(step), Offers()
                return False
            case Draw():
                if onward := self._draw(step):
                    self._routine, following = onward, 0
            case Gather(to=routine):
                self._gatherers.append((self._frame(following), self._stack))
                self._routine, following = routine, 0
            case Call(to=target):
                routine, caller = self._named(target), self._frame(self._step)
                self._locals = {name: self._value(each) for name, each in step.args.items()}
                self._routine, self._stack, following = routine, (*self._stack, caller), 0
                if step.function:
                    self._output.enter_function(len(self._stack))
            case Return(to=None) if self._staging.entry and not self._stack:
                return self._do(_DONE, following)
            case Return():
                following = self._return(step)
            case GiveCommand():
                self._spend(WORK_OF_TELLING)
                args = map(self._value, step.args)
                self._output.command(GameCommand.of(step.id, step.name, args))
            case Reseed():
                if type(seed := self._value(step.value)) is not int:
                    raise TypeError
                self._seed, self._dice = str(seed), {}
            case Fail():
                raise StoryFault(step.reason, step.at)
            case _:
                self._perform(step)
                self.performed.append(step)
                self._spend(WORK_OF_TELLING + self._staging.take_work())
        self._step = following
        return True

    def _choose(self, key: str, made: Offered | None) -> bool:
        """Whether the program has such an offer."""
        offer = self.playbook.program.offers.get((made and made.offer) or key)
        if offer is None:
            return False
        if made:
            self._locals, self._stack = made.locals, made.stack
        if granted := tuple(flag for flag in offer.grants if flag not in self._flags):
            self._flags.update(granted)
            self._staging.overlay(tuple(self._flags), granted)
        self._routine, self._step, self._offers = offer.to, 0, Offers()
        return True

    def _asides(self) -> Mapping[str, OfferChoice]:
        """The story's own hidden options, if a script's choices stand here."""
        asides = self.playbook.program.asides
        return asides if asides and self._offers.made and not self._hand_of() else {}

    def _stop(self, step: Stop) -> bool:
        """Whether the turn goes on, by a fallback or from beneath an entry."""
        if self._offers.made:
            if self._hand_of():
                self._offers = Offers(map(self._relabelled, self._offers.made))
            return False
        if fallback := next(iter(self._offers.fallbacks), None):
            return self._choose(fallback.id, fallback)
        if step.empty == "fail":
            raise StoryFault("it ran out of content", step.at)
        if self._staging.entry and (step.empty or self._is_entering):
            self._leave_entry()
            return True
        if step.empty and not self.playbook.program.entries:
            self._ending = self._staging.ending or Ending(id=step.id, title=self.playbook.title)
        return False

    def _leave_entry(self) -> None:
        self._hand_over(whole=True)
        self._telling.pause()
        waiting, self._is_entering = self._staging.take_up(), False
        self._routine, self._step = waiting.routine, waiting.step
        self._locals, self._stack = waiting.locals, waiting.stack
        self._offers = Offers(waiting.offers)
        if waiting.offers and self._is_spent([offer.id for offer in waiting.offers]):
            self._step, self._offers = 0, Offers()

    def _is_spent(self, offered: Sequence[str]) -> bool:
        """They are a hand, of which a card has been used up since it was dealt."""
        return any(c.once and c.id in offered and self._counts.get(c.id) for c in self._hand_of())

    def _hand_of(self) -> Sequence[Drawable]:
        """The deck's cards, if the offers that wait here are a hand."""
        draw = self.playbook.program.code(self._routine or START)[0][0]
        return draw.cards if isinstance(draw, Draw) else ()

    def _relabelled(self, card: Offered) -> Offered:
        """The game or an entry may have changed what its label prints, which no proof covers."""
        try:
            return card.but(label=self.fill(self.playbook.label(card.id)) or card.label)
        except StoryFault:
            return card

    def _frame(self, number: int) -> Frame:
        if len(self._stack) + len(self._gatherers) >= DEEPEST:
            raise StoryFault(f"its calls are nested over {DEEPEST} deep", self._at)
        self._spend(WORK_OF_KEEPING)
        return Frame.model_construct(routine=self._routine or "", step=number, locals=self._locals)

    def _return(self, step: Return) -> int:
        if not (self._stack or self._staging.entry):
            raise StoryFault("it returned, with no call to return from", step.at)
        value = self._value(step.value) if step.value else False
        caller = self._stack[-1] if self._stack else Frame(routine="", step=0)
        onward = step.to and self._named(step.to)
        args = {name: self._value(each) for name, each in step.args.items()}
        self._output.leave(len(self._stack))
        self._routine, self._locals, self._stack = caller.routine, caller.locals, self._stack[:-1]
        if onward:
            for name, each in args.items():
                self._bind(name, each)
            self._routine = onward
            return 0
        call, following, _ = self.playbook.program.code(caller.routine)[caller.step]
        if isinstance(call, Call) and call.into:
            self._set_local(call.into, value)
        return following

    def _finish_gathering(self) -> None:
        if not self._gatherers:
            raise StoryFault("it ran out of content", self._at)
        frame, self._stack = self._gatherers.pop()
        self._routine, self._step, self._locals = frame.routine, frame.step, frame.locals

    def _named(self, target: Target) -> str:
        if isinstance(target, str):
            return target
        program, name = self.playbook.program, str(self._value(target))
        if name not in program.routines and program.has_script:
            raise StoryFault("it diverted to something that is no place in the story", self._at)
        return name

    # Steps

    def _offer(self, step: OfferChoice) -> None:
        kept, self._label_tags = self._label_tags, ()
        if self.holds(step.if_):
            self._spend(WORK_OF_KEEPING)
            own = step.label
            label = self.fill(self.playbook.label(step.id)) if own is None else self._filled(own)
            offer = Offered(
                id=step.id,
                label=label,
                hidden=step.hidden,
                tags=(*kept, *filter(None, (tidy(self._filled(tag)) for tag in step.tags))),
            ).but(locals=self._locals, stack=self._stack)
            (self._offers.fallbacks.append if step.fallback else self._offers.add)(offer)

    def _draw(self, step: Draw) -> str | None:
        """The routine to go to, unless it has offered a hand."""
        self._spend(len(step.cards))
        open_cards = [card for card in step.cards if self.holds(card.if_)]
        cards = dealt(open_cards, step.hand or 1, partial(self._rolled_among, step))
        if not (cards and step.hand):
            return cards[0].to if cards else step.empty
        for card in cards:
            self._offer(OfferChoice(id=card.id, to=card.to))
        return None

    def _put_out(self, step: Write | WriteTag | Mark | Keep) -> None:
        output, depth = self._output, len(self._stack)
        match step:
            case Write():
                self._write_step(step)
                if step.newline:
                    output.newline(depth)
            case WriteTag():
                self._write_tag(step.words)
            case Keep():
                text, tags = output.keep()
                self._set_local(step.into, text)
                self._label_tags = tags if step.label else self._label_tags
            case Mark(mark="newline"):
                output.newline(depth)
            case Mark(mark="glue"):
                output.glue()
            case Mark(mark="open_tag" | "close_tag" as mark):
                output.mark_tag(mark)
            case Mark():
                output.capture(is_string=step.string)

    def _write_step(self, step: Write) -> None:
        key = step.line or step.id
        if step.verbatim is not None and self._output.is_verbatim:
            return self._write_words(step.verbatim, key)
        if step.keep:
            text, tags = self._output.keep()
            self._set_local(step.keep, text)
            for tag in tags:
                self._write_tag((tag,))
        if not step.words:
            self._output.claim(key)
        self._write_words(step.words, key)
        return self._output.capture() if step.capture else None

    def _write_tag(self, words: Words) -> None:
        self._output.mark_tag("open_tag")
        self._write_words(words, "")
        self._output.mark_tag("close_tag")

    def _write_words(self, words: Words, key: str) -> None:
        for part in words:
            if isinstance(part, str):
                self._output.write(self._counted(part), key, len(self._stack))
            elif part.either:
                self._write_words(part.either[not self.holds(part.value)], key)
            else:
                text = self._counted(spell(self._value(part.value)))
                self._output.write(text, key, len(self._stack), is_printed=True)

    def _hand_over(self, *, whole: bool) -> None:
        for told in self._output.hand_over(whole=whole):
            self.script.append(told)
            if isinstance(told, GameCommand):
                beat = Beat(id=told.id, role="command", summary="")
            else:
                self._spend(WORK_OF_TELLING)
                is_summary = any(tag in self.playbook.retold for tag in told.tags)
                text = None if is_summary else told.text
                beat = Beat(id=told.id, role="line", summary=told.text, text=text, tags=told.tags)
            self._telling.add(beat, self._staging)

    def _ending_of(self, step: End) -> Ending:
        if not step.part:
            return self._staging.ending or Ending(
                id=step.id, title=step.title or self.playbook.title
            )
        told = self.playbook.part(step.part, step.id)
        ending = told.ending or Ending(id=step.id, title="")
        words = "" if ending.title or step.untold else self.fill(told.text or told.summary)
        return ending.but(title=ending.title or title_from(words) or self.playbook.title)

    def _perform(self, step: Instruction) -> None:
        is_told = isinstance(step, Tell | SayLine)
        self._hand_over(whole=is_told or not self.playbook.program.has_script)
        staging = self._staging
        match step:
            case Stage():
                staging.move(step)
                self._telling.pause()
            case ApplyEffects(changes=changes):
                staging.apply_own(changes, step.id or self._routine or "")
            case Tell(part="opening"):
                self.opening = self._write(self.said(OPENING, self.playbook.opening))
            case Tell(part="passage"):
                passage = self.playbook.passage(step.id)
                colour = self._write(self.said(passage.id, passage.colour))
                self._telling.open(passage.but(colour=colour))
            case Tell(part=part):
                beat = self.playbook.part(part, step.id)
                if part != "residue":
                    staging.tell(beat)
                read: list[Datum] = []
                words = self.playbook.words_of(beat.text or beat.summary)
                self._say(as_read(beat, partial(self.fill, read=read)), words, read)
            case SayLine(words=words):
                tags, read = tuple(filter(None, map(self._filled, step.tags))), []
                text = self._filled(words, read)
                line = Beat(id=step.id, role="line", summary=text, text=text, tags=tags)
                self._say(line, words, read)

    def _say(self, beat: Beat, words: Words = (), read: Sequence[Datum] = ()) -> None:
        text, key = (beat.text or beat.summary).strip(), line_id(beat.role, beat.id)
        self._write(Said(key, text, words if text else (), read, beat.tags))
        self._telling.add(beat, self._staging)

    def _write(self, said: Said) -> str:
        if said.text or said.tags:
            self.script.append(said)
        return said.text


def _is_quiet(step: Instruction) -> bool:
    is_local = isinstance(step, Assign) and step.local
    return is_local or step.step in ("offer", "branch", "jump", "gather", "stop", "end")
