"""Trying each service's model on the example story, by the code that the service itself runs.

So the prompts, schemas and token limits are the real ones. Each trial gives a sentence on what went
well, or raises `ModelError`.
"""

import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Final, Literal

from fablewire.examples import bundled_stories
from fablewire.extractor.model.second_look import READER
from fablewire.extractor.reading import read_scene
from fablewire.narrator.exam import JUDGE
from fablewire.narrator.prompt.budget import Window
from fablewire.narrator.teller import Teller
from fablewire.polish.compiler import compile_story, enter
from fablewire.polish.llm.asking import Asker, Brief
from fablewire.polish.llm.questions import Answers, AnyQuestion
from fablewire.polish.passes.passages.plan import Options
from fablewire.polish.phases import PHASES
from fablewire.shared.api.context import Recollection, TurnContext
from fablewire.shared.api.turns import Action, DialogueChunk
from fablewire.shared.messages.extraction import SceneToRead
from fablewire.shared.model import Bill, Model, ModelError
from fablewire.shared.model.exams import Exam
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.settings import Settings

ModelUser = Literal["narrator", "extractor", "polish"]
_STORY: Final = "eleven-minutes-slow"


def _source() -> bytes:
    return bundled_stories()[_STORY].read_bytes()


@cache
def _playbook() -> Playbook:
    return compile_story(_source())


async def _narrate(model: Model, settings: Settings) -> str:
    story = _playbook()
    context = TurnContext(
        title=story.title,
        manner=story.manner,
        lore=story.lore,
        action=Action(kind="click", text="Look at the puddle.", phrase="puddle"),
        number=2,
        world=story.world,
        present=(story.world.player_id,),
    )
    window = Window(settings.context_tokens, settings.narrator_max_tokens)
    teller, began = Teller(model, None, window, context), time.monotonic()
    heard: list[float] = []
    telling = await teller.tell(lambda chunks: heard.extend(time.monotonic() for _ in chunks))
    if not telling.changes:
        raise ModelError("invalid", "It wrote prose, but no description in JSON.")
    counts = " It reports no token counts." if teller.bill.usage.estimated else ""
    wrote = f"It invented a thing, and began its prose after {heard[0] - began:.2f} s.{counts}"
    otherwise = "Typed choices will be suggested as with no model, and no `when_player` set off."
    return f"{wrote} {await _tested(JUDGE, 'a judge', otherwise, model, settings)}"


async def _tested(exam: Exam, job: str, otherwise: str, model: Model, settings: Settings) -> str:
    if (mode := getattr(settings, exam.setting)) != "auto":
        return f"FABLEWIRE_{exam.setting.upper()} is {mode}, so it was not tested."
    if fault := await exam.fault(model, settings, Bill()):
        return f"It failed the test for {job}. {fault} {otherwise}"
    return f"It passed the test for {job}."


async def _extract(model: Model, settings: Settings) -> str:
    async def recall(*_: object) -> tuple[Recollection, ...]:
        return ()

    world = _playbook().world
    prose = DialogueChunk(text=f"{world.player.name} finds a tin whistle, and takes it.")
    scene = SceneToRead(action=Action(kind="text", text="I search."), prose=(prose,), world=world)
    ledger = await read_scene(scene, model, settings, recall)
    read = f"It read a scene, and proposed changes of which {len(ledger.facts)} were kept."
    otherwise = "Doubtful changes will be dropped."
    return f"{read} {await _tested(READER, 'a second look', otherwise, model, settings)}"


class _NoCache:
    async def get(self, keys: Sequence[str]) -> Mapping[str, str]:
        return {}

    async def put(self, key: str, reply: str) -> None:
        return None


def _questions() -> Iterator[AnyQuestion]:
    draft = enter(_source(), _STORY, Options())
    for phase in PHASES:
        yield from phase.questions(draft)
        draft = phase.run(draft, Answers())


async def _polish(model: Model, settings: Settings) -> str:
    kinds = list({question.shape: question for question in _questions()}.values())
    asker = Asker(model, _NoCache(), settings.polish_concurrency)
    asked = await asker.ask(kinds, Brief(_playbook().manner), lambda _: None)
    answered = sum(reply is not None for reply in asked.replies.values())
    trouble = f" For one, {asked.warnings[0].message}" if asked.warnings else ""
    said = f"It answered {answered} of {len(kinds)} kinds of question.{trouble}"
    # Polish has a fallback for each question, so a model that misses a few is still of use.
    if answered * 2 < len(kinds):
        raise ModelError("invalid", said)
    return said


TRIALS: Final[dict[ModelUser, Callable[[Model, Settings], Awaitable[str]]]] = {
    "narrator": _narrate,
    "extractor": _extract,
    "polish": _polish,
}
