"""Reading one scene, by rule or with a model, a sentence at a time."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Final

from pydantic import JsonValue

from fablewire.extractor import reply
from fablewire.extractor.briefing import brief
from fablewire.extractor.clauses import Clause, clauses_of
from fablewire.extractor.deeds import Deed
from fablewire.extractor.english import SAYING, is_english, verbs_in
from fablewire.extractor.entries import EntryReader, Unfounded
from fablewire.extractor.grounding import Citation
from fablewire.extractor.ledger import Ledger
from fablewire.extractor.narration import Sentence, number_sentences
from fablewire.extractor.rules import RuleReader
from fablewire.extractor.speech import Recall, Utterance, unwitnessed, utterances
from fablewire.extractor.traits import contrary_traits
from fablewire.shared.domain.changes import Add
from fablewire.shared.domain.world import Character
from fablewire.shared.errors import Unavailable
from fablewire.shared.messages.extraction import Scene
from fablewire.shared.model.base import Bill, Model
from fablewire.shared.settings import Settings

UTTERANCES_CHECKED: Final = 12
"""Each costs a recall or two, so only a scene's longest are checked for unwitnessed knowledge."""
LOOPS_CLOSED_BY_A_SENTENCE: Final = 3
_PRONOUN_REACH: Final = 4
"""In sentences."""


async def read_scene(
    scene: Scene, model: Model | None, settings: Settings, recall: Recall
) -> Ledger:
    """Raises `ModelError` if any part of the scene could not be read."""
    # A scene of 100,000 characters is a second's work, which other turns should not wait for.
    reading = await asyncio.to_thread(Reading, scene)
    if model is None:
        await asyncio.to_thread(reading.by_rule)
    else:
        await _read_with(model, scene, reading, settings)
    # A finding is not worth the reading that a failure would throw away.
    with suppress(Unavailable):
        await _check_knowledge(scene, reading, recall)
    return reading.ledger


async def _check_knowledge(scene: Scene, reading: "Reading", recall: Recall) -> None:
    longest = sorted(reading.spoken, key=lambda each: -len(each.words))[:UTTERANCES_CHECKED]
    for utterance in sorted(longest, key=lambda each: each.sentence.number):
        heard = [each.text for each in reading.sentences[: utterance.sentence.number - 1]]
        if scene.action.kind in ("text", "choice", "click"):
            heard.append(scene.action.text)
        conflict = await unwitnessed(utterance, heard, scene.world, recall)
        reading.ledger.report(utterance.sentence, conflict)


async def _read_with(model: Model, scene: Scene, reading: "Reading", settings: Settings) -> None:
    bill, done = Bill(scene.account), 0
    while done < len(reading.sentences):
        window = {"context_tokens": model.window_within(settings.context_tokens)}
        fitted = settings.model_copy(update=window)
        part = brief(scene, reading.ledger.world, reading.sentences, done, fitted)
        answer = await model.ask(
            part.messages,
            reply.SceneChanges,
            purpose="extraction",
            bill=bill,
            max_tokens=part.reply_tokens,
            schema=part.schema,
            check=_has_a_usable_entry,
        )
        await asyncio.to_thread(reading.by_reply, part.sentences, answer.changes)
        done += len(part.sentences)


def _has_a_usable_entry(answer: reply.SceneChanges) -> None:
    if answer.changes and not any(map(reply.parse_entry, answer.changes)):
        raise ValueError("None of its changes has the keys that were asked for.")


class Reading:
    """The sentences of a scene, and the ledger of what they have changed so far."""

    def __init__(self, scene: Scene) -> None:
        self.sentences = number_sentences(scene.prose, scene.world)
        self.ledger = Ledger(scene)
        self.spoken: list[Utterance] = []
        self._rules = RuleReader(self.ledger)
        named = " ".join(entity.name for entity in scene.world.entities.values())
        self._english = is_english(" ".join(each.text for each in self.sentences), named)
        self._present = {scene.world.player_id, *scene.witnesses, scene.action.target_id or ""}
        self._recent: deque[set[str]] = deque(maxlen=_PRONOUN_REACH)

    def by_rule(self) -> None:
        for sentence in self.sentences:
            clauses = self._clauses(sentence)
            self._check(sentence, clauses)
            for proposal in self._rules.read(clauses):
                self.ledger.enter(sentence, proposal)

    def by_reply(self, part: Sequence[Sentence], changes: Sequence[JsonValue]) -> None:
        cited = self._by_sentence(part, changes)
        reader = EntryReader(self.ledger)
        for sentence in part:
            clauses = self._clauses(sentence)
            # Whether the dead act does not depend on the model's noticing.
            for proposal in self._rules.read(clauses):
                if isinstance(proposal, Deed) and proposal.verb == "act":
                    self.ledger.enter(sentence, proposal)
            self._check(sentence, clauses)
            self._recent.append({each.speaker_id or "" for each in sentence.speeches})
            for entry in sorted(cited[sentence.number], key=lambda entry: entry.kind != "new"):
                try:
                    self._enter(reader, entry, self._citation(sentence))
                except Unfounded as unfounded:
                    self.ledger.dropped[unfounded.reason] += 1
            self._recent[-1].update(m.entity_id for m in self.ledger.names.mentions(sentence.text))

    def _by_sentence(
        self, part: Sequence[Sentence], changes: Sequence[JsonValue]
    ) -> dict[int, list[reply.Entry]]:
        cited: dict[int, list[reply.Entry]] = defaultdict(list)
        for entry in map(reply.parse_entry, changes):
            if entry and part[0].number <= entry.sentence <= part[-1].number:
                cited[entry.sentence].append(entry)
            else:
                self.ledger.dropped["no_sentence" if entry else "malformed"] += 1
        for number, entries in cited.items():
            others: list[reply.Entry] = [entry for entry in entries if entry.kind != "resolve_loop"]
            if (closed := len(entries) - len(others)) > LOOPS_CLOSED_BY_A_SENTENCE:
                cited[number] = others
                self.ledger.dropped["no_bearing"] += closed
        return cited

    def _enter(self, reader: EntryReader, entry: reply.Entry, citation: Citation) -> None:
        if not isinstance(entry, reply.Saying):
            reader.enter(entry, citation)
            return
        utterance = reader.utterance(entry, citation)
        said = (utterance.sentence, utterance.speaker_id)
        if all((each.sentence, each.speaker_id) != said for each in self.spoken[-4:]):
            self._hear(utterance)

    def _citation(self, sentence: Sentence) -> Citation:
        clauses = self._clauses(sentence)
        recent = set[str]().union(*self._recent, *(clause.ids() for clause in clauses))
        if not any(self.ledger.world.find(Character, key) for key in recent):
            recent |= self._present
        return Citation(sentence, clauses, self.ledger.world, recent, self._english)

    def _clauses(self, sentence: Sentence) -> list[Clause]:
        return clauses_of(sentence.told, self.ledger.world, self.ledger.names)

    def _check(self, sentence: Sentence, clauses: Sequence[Clause]) -> None:
        """What code can tell for itself, whoever reads the rest."""
        for contrary in contrary_traits(sentence.told, clauses, self.ledger.world):
            self.ledger.enter(sentence, contrary)
        # The dead may be quoted, and anyone may be imagined to speak.
        tags = (clause for clause in clauses if verbs_in(clause.shape) & SAYING)
        if all(tag.mood in ("told", "reported") for tag in tags):
            for utterance in utterances(sentence, self.ledger.names, self.ledger.world):
                self._hear(utterance)

    def _hear(self, utterance: Utterance) -> None:
        speaker, sentence = utterance.speaker_id, utterance.sentence
        self.spoken.append(utterance)
        if utterance.aloud:
            self.ledger.enter(sentence, Deed("act", speaker))
        if utterance.is_claim and self.ledger.lives(speaker):
            self.ledger.enter(
                sentence, Add(entity_id=speaker, field="claims", value=utterance.words)
            )
