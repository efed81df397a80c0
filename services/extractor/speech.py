"""What characters say: their claims, and whether they could have known it."""

import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Final

from fablewire.extractor import english as en
from fablewire.extractor.continuity import Conflict
from fablewire.extractor.english import stems, words
from fablewire.extractor.narration import Sentence
from fablewire.shared.api.context import Recollection
from fablewire.shared.domain.names import Names, name_words
from fablewire.shared.domain.prose import sentences
from fablewire.shared.domain.world import Character, World

Recall = Callable[[str, str | None], Awaitable[Sequence[Recollection]]]
"""What came before the scene and bears on a query; with a witness, only what they witnessed."""

_MOST: Final = 0.6
_FILLER: Final = "know think say tell yes well oh please thank good like thing really go get come"


@dataclass(frozen=True, slots=True)
class Utterance:
    sentence: Sentence
    speaker_id: str
    words: str
    aloud: bool = True
    """False for what the narration says that they know."""

    @property
    def is_claim(self) -> bool:
        """Questions, orders and cries of a word or two assert nothing."""
        said = name_words(self.words)
        if (
            not self.aloud
            or self.words.endswith(("?", "？"))
            or len(self.words.split()) < 3 > len(said)
        ):
            return False
        verb = en.verbs().get(self.words.split()[0].lower().rstrip(","))
        return not (verb and "base" in verb.forms) and said[:1] not in [("don't",), ("please",)]


@cache
def _indirect() -> re.Pattern[str]:
    says = en.spellings(
        words("say claim insist swear admit declare explain announce confess whisper")
    )
    finite = frozenset(
        word for word, verb in en.verbs().items() if verb.forms & {"present", "past"}
    ) | {"are"}
    return re.compile(
        rf" (?:(?P<knows>knows|knew)|{says}(?: to \w+)?|(?:tells?|told) \w+)"
        # Without "that", only a verb shows that a statement follows, and not just "goodbye".
        rf"(?: that |: | (?!to |if |whether )(?=(?:(?!and |but |as )[^\s,]+ )+{en.any_of(finite)}))"
        r'(?P<words>[^"]+?)(?:$|[,;] | and \w+s )'
    )


def utterances(sentence: Sentence, names: Names, world: World) -> Iterator[Utterance]:
    """Its speeches whose speakers are known, or its report of one: "Bram says that it is late"."""
    by_speaker: dict[str, list[str]] = {}
    for speech in sentence.speeches:
        if speech.speaker_id:
            by_speaker.setdefault(speech.speaker_id, []).append(speech.words)
    for speaker, parts in by_speaker.items():
        yield Utterance(sentence, speaker, re.sub(",$", ".", " ".join(parts)))
    for first in names.mentions(sentence.told)[:1]:
        leads = sentence.told[: first.start].lower() in ("", "the ", "then ")
        found = leads and _indirect().match(sentence.told, first.end)
        if found and world.find(Character, first.entity_id):
            yield Utterance(sentence, first.entity_id, found["words"], aloud=not found["knows"])


async def unwitnessed(
    utterance: Utterance, heard: Sequence[str], world: World, recall: Recall
) -> Conflict | None:
    """Whether it repeats a secret, or a past turn, that the speaker has had no way to learn.

    `world` is as the scene found it, and `heard` is what the scene has told so far.
    """
    speaker = world.find(Character, utterance.speaker_id)
    cast = world.every(Character)
    common = stems(" ".join([_FILLER, *(each.name for each in cast)]))
    said = stems(utterance.words) - common
    if speaker is None or len(said) < 2:
        return None
    secrets = [secret.text for each in cast for secret in each.secrets if not secret.disclosed]
    past = [
        each.text for each in await recall(utterance.words, None) if each.kind in ("prose", "fact")
    ]
    echoes = [
        (source, shared)
        for text in (*secrets, *past)
        for source in sentences(text)
        if len(shared := said & (own := stems(source) - common)) >= 2
        and len(shared) >= _MOST * min(len(said), len(own))
    ]
    if not echoes:
        return None
    source, shared = max(echoes, key=lambda echo: len(echo[1]))
    known = (
        *heard,
        *(speaker.description, *speaker.goals, *speaker.beliefs, *speaker.claims),
        *(secret.text for secret in speaker.secrets),
        *(each.text for each in await recall(utterance.words, speaker.id)),
    )
    if any(len(shared & stems(text)) > _MOST * len(shared) for text in known):
        return None
    message = f"{speaker.name} knows of something that they did not witness."
    return Conflict("unwitnessed_knowledge", message, source, speaker.id)
