"""The second look: asking the model, yes or no, whether the prose says what was read from it.

A weak model says yes to anything, so a model is first given a test, whose answers are known.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from typing import Final, NamedTuple

import structlog
from pydantic import ConfigDict

from fablewire.extractor.model.sharing import Asker
from fablewire.extractor.prose.sentences import Sentence
from fablewire.shared.api.turns import ChatMessage
from fablewire.shared.messages.extraction import SceneToRead
from fablewire.shared.model.base import Bill, Model, ModelError
from fablewire.shared.model.exams import Exam
from fablewire.shared.prompts import composed, render
from fablewire.shared.schema import Record
from fablewire.shared.settings import Settings
from fablewire.shared.text.tokens import estimate_tokens
from fablewire.shared.world.entities import Character
from fablewire.shared.world.names import Names

log = structlog.get_logger()

_MOST_STATEMENTS: Final = 100
_REACH: Final = 4
"""In sentences: what is shown before each one that is asked about, if not all can be."""
_TEST_PROSE: Final = (
    "Greta slides the brass compass across the table, and it goes into Yusuf's pocket.",
    "He eyes her flask too, and thinks better of it.",
    "“The miller drowned last night,” she says, “or so they tell me.”",
    "The heat is killing her.",
    "Upstairs, old Mr. Fenn lets out one more breath, and no other follows it.",
    "His wife feeds his letter to the stove.",
)
TEST: Final = (
    (2, "Yusuf takes the flask.", False),
    (1, "Greta gives the compass to Yusuf.", True),
    (5, "Mr. Fenn dies, or is found to be dead.", True),
    (4, "Greta dies, or is found to be dead.", False),
    (3, "The miller dies, or is found to be dead.", False),
    (6, "The letter is used up or destroyed.", True),
    (5, "Mrs. Fenn dies, or is found to be dead.", False),
    (1, "The compass is used up or destroyed.", False),
)


class YesNoQuestion(NamedTuple):
    sentence: int
    statement: str


class SecondLook(Record):
    """A boolean for each statement, under its key."""

    model_config = ConfigDict(extra="allow")


async def _sit(model: Model, settings: Settings, bill: Bill) -> str:
    lines = [f"{number}. {text}" for number, text in enumerate(_TEST_PROSE, 1)]
    messages = _messages(lines, [YesNoQuestion(number, text) for number, text, _ in TEST], [], {})
    given = await _ask(Asker(model, bill), messages, len(TEST), settings)
    right = sum(said == answer for said, (*_, answer) in zip(given, TEST, strict=True))
    return "" if right == len(TEST) else f"It got {right} of {len(TEST)} right."


READER: Final = Exam("second_look", _sit)


async def look_again(
    asker: Asker,
    scene: SceneToRead,
    sentences: Sequence[Sentence],
    questions: Mapping[Hashable, YesNoQuestion],
    settings: Settings,
) -> dict[Hashable, bool]:
    """One call, unless the window is too small for that. One that fails leaves out its answers."""
    room = asker.model.window_within(settings.context_tokens) - _reply_tokens(settings) - 100
    answers: dict[Hashable, bool] = {}
    batches = [sorted(questions, key=lambda key: questions[key].sentence)]
    while batches:
        keys = batches.pop()
        asked = [questions[key] for key in keys]
        near = {n for each in asked for n in range(each.sentence - _REACH, each.sentence + 2)}
        prompts = (
            _about(scene, shown, asked)
            for shown in (sentences, [each for each in sentences if each.number in near])
        )
        fitting = (p for p in prompts if sum(estimate_tokens(m.content) for m in p) <= room)
        most = min(_MOST_STATEMENTS, _reply_tokens(settings) // 10)
        first = partial(next, fitting, None)
        if len(keys) <= most and (prompt := await composed(scene.manner.prompts, first)):
            try:
                given = await _ask(asker, prompt, len(keys), settings)
            except ModelError as error:
                log.warning("a second look failed", reason=str(error))
                break
            answers.update(zip(keys, given, strict=True))
        elif len(keys) > 1:
            batches += [keys[len(keys) // 2 :], keys[: len(keys) // 2]]
    return answers


def _reply_tokens(settings: Settings) -> int:
    return min(settings.extractor_max_tokens, settings.context_tokens // 3)


def _about(
    scene: SceneToRead, shown: Sequence[Sentence], asked: Sequence[YesNoQuestion]
) -> list[ChatMessage]:
    """With who is who, since a statement names someone whom the prose may only describe."""
    world = scene.world
    named = Names(world).mentions(" ".join(each.statement for each in asked))
    cast = []
    for key in dict.fromkeys([world.player_id, *(mention.entity_id for mention in named)]):
        if each := world.find(Character, key):
            also = ["the narration's “you” or “I”"] * (key == world.player_id) + [*each.aliases[:4]]
            about = "; ".join(filter(None, [*also, " ".join(each.description.split())[:120]]))
            cast += [f"{each.name}: {about}"] if about else []
    lines = [f"{each.number}. {each.text}" for each in shown]
    return _messages(lines, asked, cast, scene.manner.prompts)


def _messages(
    lines: list[str], asked: Sequence[YesNoQuestion], cast: list[str], templates: Mapping[str, str]
) -> list[ChatMessage]:
    statements = [f"s{n} (sentence {q.sentence}): {q.statement}" for n, q in enumerate(asked, 1)]
    text = render(
        "fablewire.extractor",
        "second_look",
        templates,
        cast=cast,
        sentences=lines,
        statements=statements,
    )
    return [ChatMessage(role="user", content=text)]


async def _ask(
    asker: Asker, messages: Sequence[ChatMessage], count: int, settings: Settings
) -> list[bool]:
    keys = [f"s{n}" for n in range(1, count + 1)]

    def answers(reply: SecondLook) -> list[bool]:
        given = [(reply.model_extra or {}).get(key) for key in keys]
        if not all(isinstance(each, bool) for each in given):
            raise ValueError(f"It needs true or false for each of s1 to s{count}.")
        return list(map(bool, given))

    def check(reply: SecondLook) -> None:
        answers(reply)

    properties = {key: {"type": "boolean"} for key in keys}
    reply = await asker.ask(
        messages,
        SecondLook,
        max_tokens=_reply_tokens(settings),
        schema={
            "type": "object",
            "properties": properties,
            "required": keys,
            "additionalProperties": False,
        },
        check=check,
    )
    return answers(reply)
