"""Reading one scene, by rule or with a model, a sentence at a time."""

import asyncio
import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, takewhile
from typing import Final, TypeVar

from pydantic import JsonValue

from fablewire.extractor.checks.ledger import Ledger
from fablewire.extractor.checks.speech import Recall, Utterance, unwitnessed, utterances
from fablewire.extractor.checks.traits import contrary_traits
from fablewire.extractor.deeds import Deed, Proposal
from fablewire.extractor.model import reply
from fablewire.extractor.model.doubts import Doubts
from fablewire.extractor.model.entries import EntryReader, Unfounded
from fablewire.extractor.model.grounding import Citation
from fablewire.extractor.model.prompt import next_prompt
from fablewire.extractor.model.schema import reply_schema
from fablewire.extractor.model.second_look import READER, look_again
from fablewire.extractor.model.sharing import Asker
from fablewire.extractor.prose.clauses import Clause, clauses_of
from fablewire.extractor.prose.lexicon import SAYING, is_english, stems, verbs_in
from fablewire.extractor.prose.sentences import Sentence, number_sentences
from fablewire.extractor.rules.phrases import seconds_passing
from fablewire.extractor.rules.reader import RuleReader
from fablewire.shared.api.turns import DropReason
from fablewire.shared.errors import Unavailable
from fablewire.shared.language import tags as language_tags
from fablewire.shared.messages.extraction import SceneToRead
from fablewire.shared.model.base import Bill, Model, ModelError
from fablewire.shared.prompts import composed
from fablewire.shared.settings import Settings
from fablewire.shared.text.prose import sentences
from fablewire.shared.world.changes import Add
from fablewire.shared.world.entities import Character
from fablewire.shared.world.names import Names

UTTERANCES_CHECKED: Final = 12
"""Each costs a recall or two, so only a scene's longest are checked for unwitnessed knowledge."""
LOOPS_CLOSED_BY_A_SENTENCE: Final = 3
_PRONOUN_REACH: Final = 4
"""In sentences."""
_SHORT_SCENE: Final = 1500
_SMALL_WORLD: Final = 300
_Result = TypeVar("_Result")
_LONGEST_EVENT: Final = 300
_UNSURE: Final = {"not_told", "no_bearing", "unconfirmed", "denied"}


async def read_scene(
    scene: SceneToRead, model: Model | None, settings: Settings, recall: Recall
) -> Ledger:
    """Raises `ModelError` if any part of the scene could not be read."""
    if model is None:
        reading = await _aside(scene, SceneReading, scene)
        await _aside(scene, reading.by_rule)
    else:
        reading = await _read_with(model, scene, settings)
    # A finding is not worth the reading that a failure would throw away.
    with suppress(Unavailable):
        if model is None:
            await _keep_sure_findings(scene, reading, recall)
        await _check_knowledge(scene, reading, recall)
    return reading.ledger


async def _aside(scene: SceneToRead, work: Callable[..., _Result], *arguments: object) -> _Result:
    """A scene of 100,000 characters is a second's work, which other turns should not wait for.

    A usual one takes less than the way to a thread and back.
    """
    length = sum(len(chunk.text) for chunk in scene.prose)
    if length < _SHORT_SCENE and len(scene.world.entities) < _SMALL_WORLD:
        return work(*arguments)
    return await asyncio.to_thread(work, *arguments)


async def _keep_sure_findings(scene: SceneToRead, reading: "SceneReading", recall: Recall) -> None:
    """The rules miss most of what happens. So it is not sure that someone lacks a thing, once a
    sentence that the rules cannot read has named the two together.
    """
    ledger = reading.ledger

    def named(text: str) -> set[str]:
        return {mention.entity_id for mention in ledger.names.mentions(text)}

    def is_unread(text: str) -> bool:
        clauses = clauses_of(text, ledger.world, ledger.names)
        deeds = RuleReader(Ledger(scene)).read(clauses)
        handled = any(isinstance(each, Deed) and each.item_id for each in deeds)
        return not handled and all(clause.mood != "denied" for clause in clauses)

    lacking = [each for each in ledger.findings if each.code == "item_not_held"]
    for finding in lacking[:UTTERANCES_CHECKED]:
        people = named(finding.message) - {finding.entity_id}
        past = (each.text for each in await recall(finding.message, None) if each.kind == "prose")
        here = takewhile(finding.sentence.__ne__, (each.text for each in reading.sentences))
        earlier = chain(here, *map(sentences, past))
        if any(named(text) >= {finding.entity_id, *people} and is_unread(text) for text in earlier):
            ledger.findings.remove(finding)


async def _check_knowledge(scene: SceneToRead, reading: "SceneReading", recall: Recall) -> None:
    longest = sorted(reading.spoken, key=lambda each: -len(each.words))[:UTTERANCES_CHECKED]
    for utterance in sorted(longest, key=lambda each: each.sentence.number):
        heard = [each.text for each in reading.sentences[: utterance.sentence.number - 1]]
        if scene.action.kind in ("text", "choice", "click"):
            heard.append(scene.action.text)
        conflict = await unwitnessed(utterance, [*heard, *scene.authored], scene.world, recall)
        reading.ledger.report(utterance.sentence, conflict)


async def _read_with(model: Model, scene: SceneToRead, settings: Settings) -> "SceneReading":
    doubts = Doubts() if READER.verdict(model, settings) is False else Doubts("noting")
    reading = await _aside(scene, SceneReading, scene, doubts)
    asker, done, replies = Asker(model, Bill(scene.account), shares=scene.is_fixed), 0, []
    while done < len(reading.sentences):
        window = {"context_tokens": model.window_within(settings.context_tokens)}
        fitted = settings.model_copy(update=window)
        briefing = partial(
            next_prompt, scene, reading.ledger.world, reading.sentences, done, fitted
        )
        part = await composed(scene.manner.prompts, briefing)
        answer = await asker.ask(
            part.messages,
            reply.SceneChanges,
            max_tokens=part.reply_tokens,
            schema=reply_schema(part.bounds if model.takes_bounds else None),
            check=_has_a_usable_entry,
        )
        replies.append((part.sentences, answer.changes, answer.event))
        await _aside(scene, reading.by_reply, *replies[-1])
        done += len(part.sentences)
    if not doubts.questions:
        return reading

    try:
        if await READER.passed(model, settings, asker.bill):
            asked = (asker, scene, reading.sentences, doubts.questions, settings)
            doubts = Doubts("answered", await look_again(*asked))
        else:
            doubts = Doubts()
    except ModelError:
        doubts = Doubts("answered")
    reading = await _aside(scene, SceneReading, scene, doubts)
    for each in replies:
        await _aside(scene, reading.by_reply, *each)
    return reading


def _has_a_usable_entry(answer: reply.SceneChanges) -> None:
    if answer.changes and not any(map(reply.parse_entry, answer.changes)):
        raise ValueError("None of its changes has the keys that were asked for.")


class SceneReading:
    """The sentences of a scene, and the ledger of what they have changed so far."""

    def __init__(self, scene: SceneToRead, doubts: Doubts | None = None) -> None:
        self.sentences = number_sentences(scene.prose, scene.world)
        self.ledger = Ledger(scene)
        self.spoken: list[Utterance] = []
        self._doubts = doubts or Doubts()
        self._rules = RuleReader(self.ledger)
        named = " ".join(entity.name for entity in scene.world.entities.values())
        self._is_foreign = not language_tags.is_english(scene.manner.language)
        prose = " ".join(each.text for each in self.sentences)
        self._english = not self._is_foreign and is_english(prose, named)
        self._narrated = stems(" ".join(each.told for each in self.sentences))
        self._present = {scene.world.player_id, *scene.witnesses, scene.action.target_id or ""}
        self._recent: deque[set[str]] = deque(maxlen=_PRONOUN_REACH)
        self._subject = scene.action.to

    def by_rule(self) -> None:
        for sentence in self.sentences:
            clauses = self._clauses(sentence)
            for said in self._check(sentence, clauses):
                if said.is_claim and self.ledger.lives(said.speaker_id):
                    claim = Add(entity_id=said.speaker_id, field="claims", value=said.words)
                    self.ledger.enter(sentence, claim)
            if self._is_foreign:
                continue  # The rules are English ones, and "die" is German for "the".
            self.ledger.pass_time(sentence, sum(map(seconds_passing, clauses)))
            for proposal in self._rules.read(clauses):
                self.ledger.enter(sentence, proposal)
            self._recent.append({key for clause in clauses for key in clause.ids()})

    def by_reply(
        self, part: Sequence[Sentence], changes: Sequence[JsonValue], event: JsonValue
    ) -> None:
        cited = self._by_sentence(part, changes)
        reader = EntryReader(self.ledger, doubts=self._doubts)
        timed = any(each.kind == "time" for own in cited.values() for each in own)
        for sentence in part:
            clauses = self._clauses(sentence)
            plain = list(self._rules.read(clauses))
            # Whether the dead act, or days pass, does not depend on the model's noticing.
            for proposal in plain:
                if isinstance(proposal, Deed) and proposal.verb == "act":
                    self.ledger.enter(sentence, proposal)
            self.ledger.pass_time(sentence, 0 if timed else sum(map(seconds_passing, clauses)))
            self._check(sentence, clauses)
            self._recent.append({each.speaker_id or "" for each in sentence.speeches})
            self._enter_all(reader, cited[sentence.number], sentence, plain)
            self._recent[-1].update(m.entity_id for m in self._names().mentions(sentence.text))
        if isinstance(event, str) and event.strip():
            self._note_event(part, " ".join(event.split())[:_LONGEST_EVENT])

    def _by_sentence(
        self, part: Sequence[Sentence], changes: Sequence[JsonValue]
    ) -> dict[int, list[reply.Entry]]:
        """A model that repeats itself has said a thing once."""
        cited: dict[int, list[reply.Entry]] = defaultdict(list)
        for raw in changes:
            entry = reply.parse_entry(raw)
            if not (entry and part[0].number <= entry.sentence <= part[-1].number):
                number = raw.get("sentence") if isinstance(raw, dict) else None
                sentence = next((each for each in part if each.number == number), None)
                written = json.dumps(raw, ensure_ascii=False).encode(errors="replace").decode()
                self.ledger.drop(sentence, written, "no_sentence" if entry else "malformed")
            elif entry not in cited[entry.sentence]:
                cited[entry.sentence].append(entry)
        return cited

    def _enter_all(
        self,
        reader: EntryReader,
        entries: list[reply.Entry],
        sentence: Sentence,
        plain: list[Proposal],
    ) -> None:
        crowded = sum(each.kind == "resolve_loop" for each in entries) > LOOPS_CLOSED_BY_A_SENTENCE
        newcomers = [each for each in entries if isinstance(each, reply.Newcomer)]
        others = [each for each in entries if not isinstance(each, reply.Newcomer)]
        # Newcomers come first, and then their places, which may be new too.
        for place, entry in enumerate([*newcomers, *newcomers, *others]):
            citation = self._citation(sentence, plain)
            try:
                if isinstance(entry, reply.Newcomer) and place >= len(newcomers):
                    reader.place(entry, citation)
                elif isinstance(entry, reply.Saying):
                    self._hear(reader.utterance(entry, citation))
                else:
                    doubted = crowded and entry.kind == "resolve_loop"
                    reader.enter(entry, citation, "no_bearing" if doubted else None)
            except Unfounded as fault:
                written = fault.change or entry.model_dump_json(exclude_none=True)
                self.ledger.drop(sentence, written, fault.reason)

    def _note_event(self, part: Sequence[Sentence], event: str) -> None:
        """It is dropped if few of its words are the prose's, or beside a doubted change."""
        prose = " ".join(each.text for each in part)
        own = stems(event) - stems(self.ledger.world.player.name)
        fault: DropReason | None = None
        if self.ledger.avoids(event, prose):
            fault = "avoided"
        elif 2 * len(own & stems(prose)) < len(own) or self.ledger.dropped.keys() & _UNSURE:
            fault = "no_bearing"
        if fault:
            why = "It may tell of more than the prose does." if fault in _UNSURE else ""
            self.ledger.drop(None, f"The event: {event}", fault, why)
        else:
            self.ledger.event = f"{self.ledger.event} {event}".strip()

    def _citation(self, sentence: Sentence, plain: Sequence[Proposal]) -> Citation:
        clauses, world = self._clauses(sentence), self.ledger.world
        recent = set[str]().union(*self._recent, *(clause.ids() for clause in clauses))
        if not any(world.find(Character, key) for key in recent):
            recent |= self._present
        made = (each for each in self.ledger.facts[-20:] if each.op == "create")
        fresh = {each.entity_id for each in made if each.evidence == sentence.text}
        setting = (recent, self._english, plain, self._narrated, self._subject, fresh)
        return Citation(sentence, clauses, world, *setting)

    def _names(self) -> Names:
        return self.ledger.names.favouring(set[str]().union(*self._recent))

    def _clauses(self, sentence: Sentence) -> list[Clause]:
        return clauses_of(sentence.told, self.ledger.world, self._names())

    def _check(self, sentence: Sentence, clauses: Sequence[Clause]) -> list[Utterance]:
        """What code can tell for itself. Gives what it has heard said."""
        for contrary in contrary_traits(sentence.told, clauses, self.ledger.world):
            self.ledger.enter(sentence, contrary)
        for first in (each for each in clauses[:1] if not re.match(r"s?he\b", each.shape)):
            subject = re.match(r"(?:the )?@c\d+", first.shape)
            if subject or not sentence.speeches:
                self._subject = first.ids(subject[0])[0] if subject else None
        # The dead may be quoted, and anyone may be imagined to speak.
        tags = (clause for clause in clauses if verbs_in(clause.shape) & SAYING)
        if not all(tag.mood in ("told", "reported") for tag in tags):
            return []
        return [*map(self._hear, utterances(sentence, self.ledger.names, self.ledger.world))]

    def _hear(self, utterance: Utterance) -> Utterance:
        speaker, sentence = utterance.speaker_id, utterance.sentence
        if all(
            (each.sentence, each.speaker_id) != (sentence, speaker) for each in self.spoken[-4:]
        ):
            self.spoken.append(utterance)
        if utterance.aloud:
            self.ledger.enter(sentence, Deed("act", speaker))
        return utterance
