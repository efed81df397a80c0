"""A game played by the services' own handlers, called in turn, with no bus and no model.

So a test meets all that a player would: the narrator's commands, the schedule, and the facts that
the extractor reads out of the prose. Each turn has settled before the next begins.
"""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from fablewire.extractor.reading import read_scene
from fablewire.memory.handlers import extraction, narration, playthroughs, turns
from fablewire.memory.store.caches import PlaybookCache
from fablewire.memory.store.database import Database
from fablewire.memory.store.play import tree
from fablewire.memory.store.schema import migrate
from fablewire.memory.transaction.unit_of_work import UnitOfWork
from fablewire.memory.turns import lifecycle, scenes
from fablewire.memory.turns.context import gather
from fablewire.memory.worlds import Worlds
from fablewire.narrator.action.classify import WANTED_PLAINLY, elapsed_seconds
from fablewire.narrator.offline.plain import is_carried_out, tell_plainly
from fablewire.narrator.reply.take import take_of
from fablewire.polish.proving.parts import Part, parts_told
from fablewire.shared.api.context import Recollection
from fablewire.shared.api.requests import PlayerAction, WorldEdit
from fablewire.shared.api.turns import Action, Offer, Take, Turn
from fablewire.shared.messages.extraction import ApplyFacts, SceneToRead
from fablewire.shared.messages.narration import CommitTurn
from fablewire.shared.messages.playing import ChangeLanguage, EditWorld, Once, OpenTurn
from fablewire.shared.model import Bill
from fablewire.shared.plot.game import Game
from fablewire.shared.plot.playbook import Option, Playbook
from fablewire.shared.plot.program import INK
from fablewire.shared.plot.values.data import Value
from fablewire.shared.schema import new_id
from fablewire.shared.settings import Settings
from fablewire.shared.world.effects import Effect

_Result = TypeVar("_Result")


class ScratchStory:
    """A scratch database with one story in it."""

    def __init__(self, database: Database, settings: Settings, playbook: Playbook) -> None:
        self.settings, self.playbook = settings.model_copy(update={"prefetch": 0}), playbook
        self._database, self._worlds = database, Worlds(PlaybookCache())
        self._playbook_id = ""

    @classmethod
    @asynccontextmanager
    async def of(cls, playbook: Playbook, settings: Settings) -> AsyncIterator["ScratchStory"]:
        with TemporaryDirectory(prefix="fablewire-") as folder:
            story = cls(database := Database(Path(folder, "tests.db")), settings, playbook)
            try:
                await database.write(migrate)
                story._playbook_id = await story.work(
                    lambda work: work.playbooks.add(work.connection, playbook.to_bytes())
                )
                yield story
            finally:
                await database.close()

    async def work(self, job: Callable[[UnitOfWork], _Result]) -> _Result:
        shared = (self.settings, self._worlds.playbooks, self._worlds)
        return await self._database.write(
            lambda connection: job(UnitOfWork(connection, *shared, True)), durable=False
        )

    async def begin(
        self, seed: str = "", rolls: Sequence[int | str] = (), language: str = ""
    ) -> "CaseGame":
        """A new game, whose opening has been told."""

        def start(work: UnitOfWork) -> str:
            playthrough = playthroughs.found_family(work, "story", self.playbook.title, None)
            player_id = self.playbook.world.player_id
            opening = turns.open_opening(
                work, playthrough, self._playbook_id, 1, player_id, language
            )
            _fix_dice(work, opening, seed=seed, loaded=tuple(rolls))
            return opening

        play = CaseGame(self)
        await play.play_out(start)
        return play


class CaseGame:
    """One game. A move that the server would refuse raises its `Refusal`."""

    game: Game
    turn: Turn
    offers: tuple[Offer, ...]
    was_carried_out: bool
    """False if the last turn was typed words that did nothing."""

    def __init__(self, story: ScratchStory) -> None:
        self._story = story
        self.turns: list[Turn] = []
        self.read: set[Part] = set()

    async def load_dice(self, faces: Sequence[int | str]) -> None:
        """In place of any that are loaded already."""
        if (loaded := tuple(faces)) != self.game.position.loaded:
            await self._story.work(lambda work: _fix_dice(work, self.turn.id, loaded=loaded))
            self.game = replace(self.game, position=self.game.position.but(loaded=loaded))

    async def act(self, action: PlayerAction) -> None:
        query = OpenTurn(once=_once(), playthrough_id=self._id, action=action)
        await self.play_out(lambda work: turns.open_turn(work, query).id)

    async def set_off(self, option: Option) -> None:
        """As when a model has judged that the player's words do what a hidden option waits for."""
        words = option.when_player or next(iter(option.says))

        def open_turn(work: UnitOfWork) -> str:
            playthrough, head = work.playthrough(self._id), work.stored(self.turn.id)
            action = Action(kind="text", text=words, choice_id=option.id)
            stored = lifecycle.draft_after(work, playthrough, head, action)
            lifecycle.open_turn(work, playthrough, stored)
            return stored.id

        await self.play_out(open_turn)

    async def move_freely(self, values: Mapping[str, Value]) -> None:
        """As when a model has told of an action that leaves free numbers at these values."""

        def commit(work: UnitOfWork) -> str:
            playthrough, head = work.playthrough(self._id), work.stored(self.turn.id)
            at = head.standing.position
            standing = head.standing.but(position=at.but(values=at.values | dict(values)))
            action = Action(kind="text")
            stored = lifecycle.draft(work, playthrough, head, action, head.playbook_id, standing)
            lifecycle.begin(work, playthrough, stored)
            lifecycle.commit(work, playthrough, stored, Take(needs_reading=False))
            return stored.id

        await self.play_out(commit)

    async def edit(self, effects: Sequence[Effect]) -> None:
        edit = WorldEdit(effects=tuple(map(dict, effects)))
        query = EditWorld(once=_once(), playthrough_id=self._id, edit=edit)
        await self.play_out(lambda work: turns.edit_world(work, query).id)

    async def change_language(self, language: str) -> None:
        def change(work: UnitOfWork) -> str:
            query = ChangeLanguage(once=_once(), playthrough_id=self._id, language=language)
            turns.change_language(work, query)
            return work.playthrough(self._id).head_id or ""

        await self.play_out(change)

    async def play_out(self, open_turn: Callable[[UnitOfWork], str]) -> None:
        """Takes a turn from its opening to its settling."""
        story = self._story
        turn_id = await story.work(lambda work: self._tell(work, open_turn(work)))
        if scene := await story.work(lambda work: _unread(work, turn_id)):
            ledger = await read_scene(scene, None, story.settings, _recall_nothing)
            facts = ApplyFacts(turn_id=turn_id, facts=tuple(ledger.facts))
            await story.work(lambda work: extraction.apply_facts(work, facts))
        await story.work(lambda work: self._look(work, turn_id))

    def _tell(self, work: UnitOfWork, turn_id: str) -> str:
        stored = work.stored(turn_id)
        attempt, elapsed = lifecycle.attempt_at(stored), elapsed_seconds(stored.turn.action)
        self.was_carried_out = True
        # A turn with nothing to tell is complete already.
        if stored.status == "open":
            playthrough = work.playthrough(stored.playthrough_id)
            context = gather(work, playthrough, stored, WANTED_PLAINLY, elapsed).context
            take = take_of(tell_plainly(context), context, Bill())
            narration.commit_turn(work, CommitTurn(attempt=attempt, take=take))
            self.was_carried_out = is_carried_out(context)
            readings = context.plot.readings if context.plot.entering else ()
            self.read |= parts_told(self._story.playbook, ((r.passage, r.beats) for r in readings))
            told = (beat for each in readings for beat in each.beats)
            self.read |= {Part("hub", beat.id) for beat in told if beat.role == "hub"}
            in_ink = (key for key in context.action.taken if key.startswith(INK))
            self.read |= {Part("choice", key.partition("#")[0]) for key in in_ink}
        return turn_id

    def _look(self, work: UnitOfWork, turn_id: str) -> None:
        head = work.stored(turn_id)
        self._id, self.turn = head.playthrough_id, work.for_clients(head)
        self.game = Game(work.playbook(head), head.standing.position, work.canon(head).world)
        self.offers = lifecycle.on_offer(work, head)
        self.turns.append(self.turn)


def _unread(work: UnitOfWork, turn_id: str) -> SceneToRead | None:
    stored = extraction.awaiting_facts(work, turn_id)
    return scenes.to_read(work, None, stored, work.canon(stored).world) if stored else None


def _fix_dice(work: UnitOfWork, turn_id: str, **dice: object) -> None:
    stored = work.stored(turn_id)
    standing = stored.standing.but(position=stored.standing.position.but(**dice))
    tree.change(work.connection, stored, standing=standing)


def _once() -> Once:
    return Once(key=new_id("request"))


async def _recall_nothing(query: str, witness: str | None) -> Sequence[Recollection]:
    """Recall bears only on findings, which no test reads."""
    return ()
