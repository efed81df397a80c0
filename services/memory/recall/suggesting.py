"""Which offered choice an English line probably means, by recall's embedding model.

An embedding says what a line is about, and hardly whether it does, refuses or only mentions that.
So grammar first rules out the labels that the line cannot mean. The nearest of the rest must then
be near, and not much further from the line than its foils: other things to do with its object.
The answer is fit to suggest, and never to take.

The thresholds were chosen on `tests/cases/suggestions.yaml`, with the default model.
"""

import re
from collections.abc import Sequence
from itertools import dropwhile, pairwise, takewhile
from typing import Final, Literal, NamedTuple

from fablewire.memory.recall.embedding.embedder import Embedder
from fablewire.shared.text.english import (
    ADVERBS,
    AUXILIARIES,
    DENIALS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    QUESTION_WORDS,
    SUBORDINATORS,
)
from fablewire.shared.text.stemming import stem
from fablewire.shared.typed.words import bare_command

_NEAR: Final = 0.29
_MARGIN: Final = 0.06
_FOILS: Final = ("ignore {}", "avoid {}", "leave {} alone", "think about {}")
_UNRELATED: Final = ("sharpen the pencil", "Monsoon rains came late to the delta in 1974.")
"""Some models put any two texts close together, so nearness is counted from theirs."""
_LONGEST: Final = 300
_QUOTES: Final = "\"“”'‘’"
_CONTRACTED_NOT: Final = re.compile(r"n['’]t\b|(?<=\bcan)(?:no)?t\b|(?<=\b[dw]o)nt\b")
_PARTICLES: Final = PREPOSITIONS | ADVERBS
_NO_VERBS: Final = FUNCTION_WORDS - _PARTICLES - {"be", "do", "have"}


class _Sentence(NamedTuple):
    text: str
    words: list[str]
    form: Literal["command", "question", "speech", "statement"]

    @property
    def denies(self) -> bool:
        """Only a command's main clause counts: "bar it so that nothing gets in" is a deed."""
        ends = SUBORDINATORS if self.form == "command" else ()
        main = takewhile(lambda word: word not in ends, self.words)
        return not (DENIALS - PREPOSITIONS).isdisjoint(main)


async def nearest(embedder: Embedder, typed: str, labels: Sequence[str]) -> int | None:
    """The place of the label. None if none is near, or there is no embedding model."""
    if len(typed) > _LONGEST or not (line := _parsed(typed)).words:
        return None
    parsed = (_parsed(re.sub(r"\([^()]*\)", "", label[:_LONGEST])) for label in labels)
    fitting = {n: label for n, label in enumerate(parsed) if label.words and _may_mean(line, label)}
    if not fitting:
        return None
    await embedder.arrival()
    if embedder.space.model is None:
        return None
    # The author's words are embedded once for all players.
    one, other = [await embedder.query(text, hurried=True, common=True) for text in _UNRELATED]
    floor, said = max(0.0, float(one @ other)), await embedder.query(line.text, hurried=True)

    async def nearness(text: str) -> float:
        cosine = float(said @ await embedder.query(text, hurried=True, common=True))
        return (cosine - floor) / (1 - floor) if floor < 1 else 0

    # A short command is near to any other. In this second form its subject counts for more.
    scores = {
        n: (await nearness(label.text) + await nearness(f"how to {label.text}")) / 2
        for n, label in fitting.items()
    }
    best = max(scores, key=scores.__getitem__)
    if scores[best] < _NEAR or _only_speaks_of(line, fitting[best]):
        return None
    for foil, margin in _foils(line, fitting[best]).items():
        if await nearness(foil) > await nearness(fitting[best].text) + margin:
            return None
    return best


def _parsed(text: str) -> _Sentence:
    bare = bare_command(text.strip().strip(_QUOTES)).lower()
    words = re.findall(r"\w+", _CONTRACTED_NOT.sub(" not", bare))
    opening = "".join(words[:1])
    if "?" in text or opening in QUESTION_WORDS or (opening in AUXILIARIES and "not" not in words):
        return _Sentence(bare, words, "question")
    if text.lstrip().startswith(tuple(_QUOTES)):
        return _Sentence(bare, words, "speech")
    # A subject is one word, unless it is a gerund's phrase: "climbing the wall is madness".
    subject = words if opening.endswith("ing") else words[:2]
    is_pronoun = re.sub(r"(?<=.)(?:thing|one|body)$", "", opening) in _NO_VERBS
    has_subject = is_pronoun or not AUXILIARIES.isdisjoint(subject)
    return _Sentence(bare, words, "statement" if has_subject else "command")


def _may_mean(line: _Sentence, label: _Sentence) -> bool:
    if line.form == "question":
        return label.form == "question" or label.words[0] == "ask"
    if line.denies:
        return label.denies or label.words[0] == "refuse"
    return line.form != "statement" or label.form in ("speech", "statement")


def _only_speaks_of(line: _Sentence, label: _Sentence) -> bool:
    """Whether the label's verb hangs on another, as in "I decide against climbing"."""
    verb = stem(label.words[0])
    if label.form != "command" or line.form != "command" or stem(line.words[0]) == verb:
        return False
    return any(
        stem(word) == verb and (last == "to" or (word.endswith("ing") and last != "and"))
        for last, word in pairwise(line.words)
    )


def _foils(line: _Sentence, label: _Sentence) -> dict[str, float]:
    """Each with how much nearer to the line than the label it may be."""
    if label.denies:
        return {" ".join(word for word in label.words if word not in DENIALS | {"do"}): 0}
    # Of a label that does several things, the line may say a later one.
    pairs = enumerate(pairwise(label.words), 1)
    later = (n for n, pair in pairs if pair == ("and", line.words[0]))
    verb, *rest = label.words[next(later, 0) :]
    named = {stem(word) for word in line.words if word not in FUNCTION_WORDS}
    others = named - set(map(stem, rest))
    # A label may itself be a way of doing nothing.
    is_idle = any(foil.split()[0] == verb for foil in _FOILS)
    if {line.form, label.form} != {"command"} or others == named or is_idle:
        return {}
    thing = " ".join(dropwhile(_PARTICLES.__contains__, rest))
    foils = {foil.format(thing): _MARGIN for foil in _FOILS}
    # Naming the object makes any line near, so the label's verb must bring it nearer still. A
    # bare verb and name, as in "accuse Pruitt", are always nearest to the name.
    return foils | {thing: 0} if len(others) > 1 and stem(verb) not in named else foils
