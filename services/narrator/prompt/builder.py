"""The narrator's prompts, each fitted to the window.

What seldom changes comes first, so that servers can cache it: the rules, the story and its lore,
then the summary, then past turns as they were sent. The last message has only what is new.
"""

from collections.abc import Sequence
from functools import partial
from typing import Final, NamedTuple

from fablewire.narrator.action.classify import classify_turn
from fablewire.narrator.action.intent import intent_of
from fablewire.narrator.action.outline import Cue, follows_the_plot
from fablewire.narrator.action.surroundings import company
from fablewire.narrator.action.wording import span, the
from fablewire.narrator.prompt.budget import Window, clip, cost, pick, squeezed
from fablewire.narrator.prompt.canon_lines import corrections, reminders, scene_news
from fablewire.narrator.prompt.conversation import Conversation
from fablewire.narrator.prompt.knowledge import guarded, knowable
from fablewire.narrator.prompt.thread import (
    action_line,
    as_data,
    due_for_summary,
    exchanges,
    latest,
)
from fablewire.narrator.reply.parser import as_script
from fablewire.narrator.reply.take import text_of
from fablewire.shared.api.context import PastTurn, Recollection, Thread, TurnContext
from fablewire.shared.api.turns import ChatMessage, Sequel
from fablewire.shared.language.tags import english_name
from fablewire.shared.messages.narration import Wanted
from fablewire.shared.plot.game import as_printed
from fablewire.shared.plot.playbook import Manner
from fablewire.shared.prompts import render
from fablewire.shared.text.tokens import estimate_tokens
from fablewire.shared.world.entities import Character, Entity, Item

# Shares of the prompt's tokens. The thread has whatever the rest leave.
_LORE: Final = 0.2
_SUMMARY: Final = 0.13
_SCENE: Final = 0.15
_SCENE_OF_A_PASSAGE: Final = 0.3
_RECALL: Final = 0.06
_NOTES: Final = 0.05
"""For each of the short lists: corrections, arcs, choices."""
_THIS_TURN: Final = 0.22
"""Kept free of the thread, for the last message and for turns told while a summary is written."""
_ONE_MORE_TURN: Final = 0.07
"""A conversation that leaves less than this is begun afresh."""
_RECOLLECTIONS: Final = 12


def wanted(window: Window, *, cached: bool) -> Wanted:
    """With no cache, going on from the last prompt would only pay for its old notes again."""
    return Wanted(thread_chars=window.prompt * 3, recollections=_RECOLLECTIONS, last_prompt=cached)


def _fill(manner: Manner, name: str, /, **values: object) -> str:
    return render("fablewire.narrator", name, manner.prompts, **values)


class Prompt(NamedTuple):
    messages: list[ChatMessage]
    sequel: Sequel | None
    """All but the reply. None if no later prompt may go on from this one."""

    @property
    def directions(self) -> str:
        """What a weak model may recite: all that it was told, in this turn and earlier ones."""
        return "\n".join(each.content for each in self.messages if each.role == "user")


def _message(scene: str, direction: str) -> ChatMessage:
    return ChatMessage(role="user", content=f"{scene}\n\n{direction}".strip())


class Prompter:
    """The prompts of one turn."""

    def __init__(self, context: TurnContext, window: Window) -> None:
        self._context = context = knowable(context)
        self._window = window
        self._lore = pick(context.lore, window.share(_LORE))
        self._system = self._system_message()
        self._usual_room = window.prompt - cost([self._system]) - window.share(_THIS_TURN)
        room = max(self._usual_room, window.share(_THIS_TURN))
        past = context.thread.turns
        past = tuple(map(self._with_data, past)) if context.plot.texts else past
        self._thread = exchanges(past, context.world, room, context.manner.language)

    @property
    def summarise_through(self) -> PastTurn | None:
        """An addressed turn sees only part of the thread, and cannot judge."""
        room = max(self._usual_room, self._window.share(_NOTES))
        return None if self._context.action.to else due_for_summary(self._thread, room)

    def ask(self, cues: Sequence[Cue], *, before: str, after: str, absent: bool) -> Prompt:
        context, window = self._context, self._window
        secrets = guarded(context.world, context.plot.leads)
        before, after = (self._told(text, window.share(_SCENE)) for text in (before, after))
        direct = partial(self._directions, cues, before, after, absent)
        subject = " ".join([context.action.text, *(cue.text for cue in cues)])
        last_prompt = context.thread.last_prompt
        so_far = Conversation.going_on_from(last_prompt, self._system, self._thread, secrets)
        messages = None
        if so_far and cost(so_far.messages) <= window.share(1 - _ONE_MORE_TURN):
            last = _message(self._scene(subject, window.prompt, so_far), direct(so_far))
            messages = [*so_far.messages, last]
        if not (so_far and messages) or cost(messages) > window.prompt:
            so_far = Conversation()
            messages = self._afresh(direct(so_far), subject, so_far)
        fitted = squeezed(messages, window.prompt)
        # A passage is given no leads, so the prompt can go on from it to another place.
        secrets = guarded(context.world) if context.plot.entering else secrets
        sequel = Sequel(
            reply="",
            since=so_far.since,
            number=context.number,
            audience=context.thread.audience,
            secrets=tuple(sorted(secrets.union(so_far.secrets))),
            notes=so_far.notes,
        )
        # A note is for this telling alone, and a prompt that was cut may lack what its notes say.
        return Prompt(fitted, sequel if fitted == messages and not context.action.note else None)

    def _afresh(self, direction: str, subject: str, begun: Conversation) -> list[ChatMessage]:
        window = self._window
        # The latest turn comes before any of canon's share.
        spare = window.prompt - cost([self._system]) - estimate_tokens(direction)
        spare -= sum(each.tokens for each in self._thread[-1:])
        last = _message(self._scene(subject, spare, begun), direction)
        shown = latest(self._thread, window.prompt - cost([self._system, last]))
        begun.since = shown[0].turn.number if shown else self._context.number
        return [self._system, *(message for each in shown for message in each.messages), last]

    def _directions(
        self, cues: Sequence[Cue], before: str, after: str, absent: bool, so_far: Conversation
    ) -> str:
        context = self._context
        if follows_the_plot(context):
            # A passage has numbered lines and bounds of its own, which would be taken for these.
            so_far.withdraw(["bounds", "triggers"])
            direction = self._passage(cues, before, after, so_far)
        else:
            told, judged = self._free_play(cues, absent, so_far), self._judge(so_far)
            # A weak model answers whatever it reads last. An author's judge is written to follow.
            parts = (told, judged) if "judge" in context.manner.prompts else (judged, told)
            direction = "\n".join(filter(None, parts))
        if note := context.action.note:
            direction += "\n\n" + _fill(context.manner, "note", note=as_data(note))
        return direction

    def invention(self, name: str, kind: str | None) -> list[ChatMessage]:
        """Asks what something is like. `kind` is None if canon does not have it at all."""
        context, window = self._context, self._window
        told = "\n\n".join(text_of(turn.dialogue_chunks) for turn in context.thread.turns[-2:])
        text = _fill(
            context.manner,
            "invention",
            **self._story(),
            scene=self._scene(name, window.prompt // 3, Conversation()),
            lately=self._told(told, window.share(_SCENE)),
            name=as_data(name),
            kind=kind,
            clicked=context.action.kind == "click",
        )
        return squeezed([ChatMessage(role="user", content=text)], window.prompt)

    def _story(self) -> dict[str, object]:
        manner = self._context.manner
        return {
            "title": self._context.title,
            "player": self._context.world.player.name,
            "language": english_name(manner.language),
            "voice": manner.voice.strip(),
            "genre": manner.genre,
            "tone": manner.tone,
            "themes": manner.themes,
            "guidance": manner.content.guidance,
            "avoid": pick(manner.content.avoid, self._window.share(_NOTES)),
        }

    def _system_message(self) -> ChatMessage:
        context, window = self._context, self._window
        text = _fill(
            context.manner,
            "narrator",
            **self._story(),
            about_player=clip(context.world.player.description, window.share(_NOTES)),
            lore=self._lore,
            summary=clip(context.thread.summary, window.share(_SUMMARY)),
        )
        return ChatMessage(role="system", content=text)

    def _scene(self, subject: str, spare: int, so_far: Conversation) -> str:
        context, window = self._context, self._window
        if "scene" in context.manner.prompts:
            # An author's template may take what it is given for the whole scene.
            so_far = Conversation()
        scene_share = _SCENE_OF_A_PASSAGE if follows_the_plot(context) else _SCENE
        wished = window.share(scene_share + _RECALL + 2 * _NOTES)
        scale = max(0, min(1, spare / wished))
        facts = scene_news(context, subject, window.share(scene_share * scale), so_far)
        said = "\n".join([*self._lore, so_far.text, *facts])
        shown = self._thread if so_far.messages else latest(self._thread, spare - wished)
        in_view = {each.turn.id for each in shown if each.turn.number >= so_far.since}
        recalled = [each for each in context.recalled if not _repeats(each, said, in_view)]
        reminded = map(self._as_data, reminders(recalled, subject, window.share(_RECALL * scale)))
        return _fill(
            context.manner,
            "scene",
            goes_on=bool(so_far.messages),
            facts=[self._as_data(line) for line in facts],
            recalled=[line for line in reminded if line not in said],
            corrections=pick(corrections(context), window.share(_NOTES * scale)),
            clock=span(context.clock_seconds),
        )

    def _passage(self, cues: Sequence[Cue], before: str, after: str, so_far: Conversation) -> str:
        context, plot = self._context, self._context.plot
        arcs = [
            f"{context.world.entities[arc.entity_id].name}, {stage}: {text}"
            for arc in plot.arcs
            if arc.entity_id in context.world.entities
            for stage, text in (
                ("as first met", arc.start),
                *(("who turns here", pivot) for pivot in arc.pivots),
                ("by the end", arc.end),
            )
            if text not in so_far.text
        ]
        return _fill(
            context.manner,
            "passage",
            **self._direction(cues),
            typed=context.action.kind == "text",
            before=before,
            after=after,
            arcs=self._notes(arcs),
            leave_alone=self._notes([d.question for d in plot.decisions[::-1] if not d.relevant]),
            ending=plot.ending is not None and not after,
            pace=[b.scene_type for each in plot.readings for b in each.beats if b.scene_type],
        )

    def _free_play(self, cues: Sequence[Cue], absent: bool, so_far: Conversation) -> str:
        context, world = self._context, self._context.world
        listener = next((c for c in company(context) if c.id == context.action.to), None)
        elapsed = classify_turn(context).time_elapsed
        needed = {item.id for item in world.items_at(world.player_id) if item.essential}
        needed.update(context.plot.protected)
        read = [beat.summary for reading in context.plot.readings for beat in reading.beats]
        direction = self._direction(cues)
        must_keep = self._notes([self._the(x) for x in world.every(Item) if x.id in needed])
        brink = next((c.label for c in context.plot.choices if c.id == context.action.means), "")
        free = {self._as_data(label): way for label, way in context.plot.free.items()}
        bounds = repr((brink or direction["choices"], direction["must_survive"], must_keep, free))
        return _fill(
            context.manner,
            "free_play",
            **direction,
            bounds_stand=not so_far.is_news("bounds", bounds),
            situation=self._told(read[-1], self._window.share(_NOTES / 2)) if read else "",
            listener=self._the(listener) if listener and listener.alive else "",
            private=context.action.private,
            looking=intent_of(context.action).verb == "look",
            absent=absent,
            brink=self._told(brink, self._window.share(_SCENE)),
            takes=span(elapsed) if elapsed else "",
            must_keep=must_keep,
            free=free,
        )

    def _judge(self, so_far: Conversation) -> str:
        triggers = self._context.plot.triggers
        longest = self._window.share(_SCENE) // max(1, len(triggers))
        shown = [each.but(words=self._told(each.words, max(longest, 12))) for each in triggers]
        if not shown:
            return ""
        stands = not so_far.is_news("triggers", repr([(t.number, t.words) for t in shown]))
        return _fill(self._context.manner, "judge", triggers=shown, list_stands=stands)

    def _direction(self, cues: Sequence[Cue]) -> dict[str, object]:
        context, world = self._context, self._context.world
        met = world.entities if context.met is None else context.met
        known = dict.fromkeys((*context.present, *sorted(met)))
        survivors = [k for k in known if k in context.plot.protected and world.find(Character, k)]
        # The judge's own list says what must not happen unless the player does it.
        choices = () if any(not t.is_deed for t in context.plot.triggers) else context.plot.choices
        # A beat may be pages long, but every one of them has to be there.
        longest = self._window.share(0.5) // len(cues)
        return {
            "action": action_line(context.action, world, context.manner.language),
            "cues": [
                {
                    "kind": cue.injection.awareness if cue.injection else cue.kind,
                    "urgency": cue.injection.urgency if cue.injection else "",
                    "text": self._told(cue.text, longest),
                }
                for cue in cues
                if cue.kind != "action"
            ],
            "choices": self._notes([offer.label for offer in choices]) if len(choices) > 1 else [],
            "must_survive": self._notes([self._the(world.entities[key]) for key in survivors]),
            "words": _words(cues, self._window),
        }

    def _the(self, entity: Entity) -> str:
        return the(entity, self._context.manner.language)

    def _notes(self, lines: Sequence[str]) -> list[str]:
        return pick(map(self._as_data, lines), self._window.share(_NOTES))

    def _told(self, text: str, tokens: int) -> str:
        return clip(self._as_data(text), tokens)

    def _with_data(self, turn: PastTurn) -> PastTurn:
        chunks = (each.but(text=self._as_data(each.text)) for each in turn.dialogue_chunks)
        return turn.but(dialogue_chunks=tuple(chunks))

    def _as_data(self, text: str) -> str:
        """The story's words may have a player's in them, which must start no line and no tag."""
        for own in self._context.plot.texts:
            text = own.join(as_printed(own).split(text))
        return as_data(text)


def _words(cues: Sequence[Cue], window: Window) -> int:
    """The length to ask for. It stays well under the token limit, since models overshoot."""
    if all(cue.kind == "bridge" for cue in cues):
        return 30
    briefed = sum(len(cue.text.split()) for cue in cues)
    words = max(window.reply * 0.4, min(briefed * 1.3, window.reply * 0.55))
    return max(10, int(words) // 10 * 10)


def _repeats(recollection: Recollection, said: str, turn_ids: set[str]) -> bool:
    """Whether the prompt holds it already."""
    if recollection.kind == "entity":
        name = recollection.text.partition(":")[0]
        return f"About {name}:" in said or f"About {name}, now:" in said
    return recollection.text in said or recollection.turn_id in turn_ids


def rest_prompt(context: TurnContext, window: Window) -> list[ChatMessage]:
    """Asks whether words that have taken an option go on to take another."""
    text = _fill(
        context.manner,
        "judge_rest",
        action=action_line(context.action, context.world, context.manner.language),
        done=[*map(as_data, context.action.chose)],
        triggers=[each.but(words=as_data(each.words)) for each in context.plot.triggers],
    )
    return squeezed([ChatMessage(role="user", content=text)], window.prompt)


def summary_tokens(window: Window) -> int:
    # A real token is longer than an estimated one.
    return min(window.reply, window.share(_SUMMARY) * 2 // 3)


def summary_prompt(
    thread: Thread, manner: Manner, window: Window
) -> tuple[list[ChatMessage], tuple[PastTurn, ...]]:
    """Asks to fold the oldest turns into the summary, and returns those that did not fit."""
    room = window.share(0.7)
    told: list[str] = []
    for turn in thread.turns:
        action = f"<action>{as_data(turn.action.text)}</action>\n" if turn.action.text else ""
        text = clip(action + as_data(as_script(turn.dialogue_chunks, {})), window.share(0.7))
        room -= estimate_tokens(text) + 1
        if told and room < 0:
            break
        told.append(text)
    text = _fill(
        manner,
        "summary",
        summary=clip(thread.summary, window.share(_SUMMARY)),
        turns=[each for each in told if each],
        words=summary_tokens(window) * 3 // 5,
        language=english_name(manner.language),
    )
    prompt = squeezed([ChatMessage(role="user", content=text)], window.prompt)
    return prompt, thread.turns[len(told) :]
