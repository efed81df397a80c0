"""Telling a turn with a model. It knows nothing of the bus: prose goes to whoever is listening."""

from collections.abc import Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import Final

import structlog

from fablewire.narrator.action.intent import is_about_the_game
from fablewire.narrator.action.outline import Cue, follows_the_plot, outline
from fablewire.narrator.action.surroundings import authors_cast
from fablewire.narrator.action.wording import key_words
from fablewire.narrator.offline.plain import tell_plainly
from fablewire.narrator.prompt.budget import Window
from fablewire.narrator.prompt.builder import (
    Prompt,
    Prompter,
    rest_prompt,
    summary_prompt,
    summary_tokens,
)
from fablewire.narrator.prompt.invention import Invention, gap_in_canon, invention_of
from fablewire.narrator.reply.clickables import MarkedPhrase
from fablewire.narrator.reply.judging import Judge
from fablewire.narrator.reply.parser import is_echo, without_echoes
from fablewire.narrator.reply.reader import ReplyReader
from fablewire.narrator.reply.screening import Chunks, ContentScreen
from fablewire.narrator.reply.take import PARAGRAPH, Narration, text_of, verbatim
from fablewire.shared.api.context import PastTurn, TurnContext
from fablewire.shared.api.turns import DialogueChunk, Placement
from fablewire.shared.api.usage import Purpose
from fablewire.shared.messages.narration import ThreadToSummarise
from fablewire.shared.model import Bill, Model, ModelError
from fablewire.shared.model.base import ReplyPiece, whole_reply
from fablewire.shared.model.moderation import Moderator
from fablewire.shared.prompts import composed
from fablewire.shared.text.prose import sentence_ends
from fablewire.shared.world import canon

_INVENTION_TOKENS: Final = 250
_TOLD_SHARE: Final = 0.25
"""Prose with less than this share of an injection's key words has not told it."""

log = structlog.get_logger()


@dataclass
class _Draft:
    """The prose of one try, passed on as it grows."""

    listener: Callable[[Chunks], None]
    chunks: list[DialogueChunk] = field(default_factory=list)
    marks: list[MarkedPhrase] = field(default_factory=list)
    placed: list[Placement] = field(default_factory=list)
    moved: dict[str, int] = field(default_factory=dict)

    def add(self, text: str) -> None:
        chunk = DialogueChunk(text=text)
        self.chunks.append(chunk)
        self.listener((chunk,))

    def quote(self, cues: Sequence[Cue]) -> None:
        text, placed = verbatim(cues, len(text_of(self.chunks)))
        self.placed += placed
        if text:
            self.add(text)

    def start_writing(self) -> int:
        """Gives the place at which the model's prose will start."""
        if self.chunks:
            self.add(PARAGRAPH)
        return len(text_of(self.chunks))


class Teller:
    """Tells one turn, as many times as it is asked. What it invents is kept between tries."""

    def __init__(
        self,
        model: Model,
        moderator: Moderator | None,
        window: Window,
        context: TurnContext,
        *,
        ahead: bool = False,
    ) -> None:
        self.bill = Bill(context.account)
        self.window = window
        self.summarise_through: PastTurn | None = None
        """Once it has told the turn: how much of the thread is due to be summarised."""
        self._model = model
        self._moderator = moderator
        self._context = context
        self._ahead = ahead
        self._invention: Invention | None = None

    def follow(self, context: TurnContext) -> None:
        """Goes on with the turn as it now stands, having judged its action. If that has taken one
        more option, the rest of it is judged too."""
        has_taken = context.action.taken != self._context.action.taken
        self._context, self._invention = context if has_taken else context.unjudged(), None

    def stop_judging(self) -> None:
        self._context = self._context.unjudged()

    async def tell(self, listener: Callable[[Chunks], None]) -> Narration:
        """Raises `ModelError`, `Blocked`, or `Unavailable` if moderation is down, and `Meant`
        if the model finds that the action does something that the author left open.

        The listener is given the telling's text, and may be given more: a sentence that the token
        limit cut, a line of the prompt, or reasoning that had no opening tag.
        """
        if is_about_the_game(self._context.action):
            return tell_plainly(self._context)
        if self._context.plot.triggers and follows_the_plot(self._context):
            await self._judge_the_rest()
        if self._invention is None:
            self._invention = await self._invent()
        invention, context = self._invention, self._context
        world = canon.fold(context.world, invention.changes)
        templates = context.manner.prompts
        prompter = await composed(
            templates, partial(Prompter, context.but(world=world), self.window)
        )
        self.summarise_through = prompter.summarise_through
        parts = [list(run) for _, run in groupby(outline(context), lambda cue: cue.kind == "fixed")]
        draft, sequel, replied = _Draft(listener), None, 0
        for number, cues in enumerate(parts, 1):
            if not needs_writing(cues):
                draft.quote(cues)
                continue
            start = draft.start_writing()
            before, after = text_of(draft.chunks).strip(), _next_words(parts[number:])
            prompt = await composed(
                templates,
                partial(prompter.ask, cues, before=before, after=after, absent=invention.absent),
            )
            try:
                prose, reply = await self._write(prompt, draft)
            except ModelError as error:
                # A weak model copies out the judge's mark and no more, whenever it is asked.
                if error.fault == "empty":
                    self.stop_judging()
                raise
            sequel, replied = prompt.sequel and prompt.sequel.but(reply=reply), len(draft.chunks)
            missed = [cue for cue in cues if cue.injection and not _tells(prose, cue.text)]
            told = (cue for cue in cues if cue.id and cue not in missed)
            draft.placed += (Placement(id=cue.id, start=start, verbatim=False) for cue in told)
            draft.quote(missed)
        if sequel:
            sequel = sequel.but(reply=sequel.reply + text_of(draft.chunks[replied:]))
        return Narration(
            tuple(draft.chunks),
            invention.changes,
            invention.audit_tags,
            tuple(draft.marks),
            sequel=sequel,
            quoted=tuple(cue.text for cues in parts for cue in cues if cue.text),
            placed=tuple(draft.placed),
            undone=context.action.rest if context.action.choice_id or context.action.means else (),
            moved=draft.moved,
        )

    async def _judge_the_rest(self) -> None:
        """In a small call of its own, since the passage may be the author's fixed words."""
        context = self._context
        self.stop_judging()
        prompt = await composed(context.manner.prompts, partial(rest_prompt, context, self.window))
        purpose = self._purpose("narration")
        with suppress(ModelError):
            pieces = self._model.stream(
                prompt, purpose=purpose, bill=self.bill, max_tokens=self.window.reply
            )
            Judge(context.plot.triggers).feed((await whole_reply(pieces)).text + "\n")

    def _purpose(self, live: Purpose) -> Purpose:
        return "prepared_reply" if self._ahead else live

    def _screen(self) -> ContentScreen:
        return ContentScreen(self._context.manner.content, self._moderator)

    async def _invent(self) -> Invention:
        gap = gap_in_canon(self._context)
        if gap is None:
            return Invention()
        kind = gap.entity.kind if gap.entity else None
        prompt = await composed(
            self._context.manner.prompts,
            lambda: Prompter(self._context, self.window).invention(gap.name, kind),
        )
        try:
            reply = await self._model.ask(
                prompt,
                gap.shape,
                purpose=self._purpose("invention"),
                bill=self.bill,
                max_tokens=min(_INVENTION_TOKENS, self.window.reply),
            )
        except ModelError as error:
            if error.fault != "invalid":
                raise
            # A model that cannot write JSON may still write prose, which the extractor will read.
            log.warning("the model's invention was of no use", reason=str(error))
            return Invention()
        invention = invention_of(gap, reply, self._context)
        await self._screen().check(*invention.texts)
        return invention

    async def _write(self, prompt: Prompt, draft: _Draft) -> tuple[str, str]:
        """The prose, and the reply as later prompts are to have it."""
        limit, has_spoken = self.window.reply, False
        reply = self._model.stream(
            prompt.messages,
            purpose=self._purpose("narration"),
            bill=self.bill,
            max_tokens=limit,
            in_a_hurry=lambda: not (has_spoken or self._ahead),
        )
        context, triggers = self._context, self._context.plot.triggers
        cast = authors_cast(context, "\n".join(cue.text for cue in outline(context)))
        new_reader = partial(ReplyReader, context.world, cast, max_tokens=limit, triggers=triggers)
        reader, judge = new_reader(self._screen(), at_once=self._ahead), Judge(triggers)
        async with aclosing(reply) as pieces:
            async for piece in pieces:
                if piece.retracts:
                    # The listener's text is spoilt, so it will be sent the whole turn afresh.
                    reader = new_reader(self._screen(), at_once=True)
                prose = await reader.read(replace(piece, text=judge.feed(piece.text)))
                has_spoken |= bool(prose)
                draft.listener(prose)
                if reader.looping:
                    break
        if held := judge.finish():
            draft.listener(await reader.read(ReplyPiece(held, piece.truncated)))
        rest, whole = await reader.finish()
        if is_echo(text_of(whole), prompt.directions):
            raise ModelError("empty", "The model's reply only recited its directions.")
        draft.listener(rest)
        # A weak model may recite its directions. That is known only once a line is whole.
        whole = without_echoes(whole, prompt.directions)
        draft.chunks += whole
        draft.marks += reader.marks
        draft.moved |= reader.moved
        return text_of(whole), reader.as_written(whole)


def needs_writing(cues: Sequence[Cue]) -> bool:
    """A variant's colour, with no beat for it to colour, is told as it stands."""
    return any(cue.kind not in ("fixed", "colour") for cue in cues)


def _next_words(parts: Sequence[Sequence[Cue]]) -> str:
    """Those of the first part that has any. A part may be only commands and tags."""
    return next(filter(None, (verbatim(cues)[0] for cues in parts)), "")


def _tells(prose: str, news: str) -> bool:
    wanted = key_words(news)
    return len(wanted & key_words(prose)) >= len(wanted) * _TOLD_SHARE


async def summarise(model: Model, job: ThreadToSummarise, window: Window) -> str:
    """Folds a thread's turns into its summary, in as many calls as the window needs."""
    thread, bill = job.thread, Bill(job.account)
    while thread.turns:
        prompt, left = await composed(
            job.manner.prompts, partial(summary_prompt, thread, job.manner, window)
        )
        reply = model.stream(
            prompt, purpose="summary", bill=bill, max_tokens=summary_tokens(window)
        )
        whole = await whole_reply(reply)
        text = whole.text
        if whole.truncated:
            text = text[: max(sentence_ends(text), default=len(text))]
        thread = thread.but(summary=text.strip(), turns=left)
    return thread.summary
