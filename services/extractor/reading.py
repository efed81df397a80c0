"""Reading a scene by rule."""

from fablewire.extractor.clauses import clauses_of
from fablewire.extractor.ledger import Ledger
from fablewire.extractor.narration import number_sentences
from fablewire.extractor.rules import RuleReader
from fablewire.shared.changes import Add
from fablewire.shared.messages.extraction import Scene


def read_by_rule(scene: Scene) -> Ledger:
    ledger = Ledger(scene)
    reader = RuleReader(ledger)
    for sentence in number_sentences(scene.prose, scene.world):
        for proposal in reader.read(clauses_of(sentence.told, ledger.world, ledger.names)):
            ledger.enter(sentence, proposal)
        for speech in sentence.speeches:
            if speech.speaker_id and not speech.words.endswith("?"):
                ledger.enter(
                    sentence, Add(entity_id=speech.speaker_id, field="claims", value=speech.words)
                )
    return ledger
