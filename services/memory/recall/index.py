"""Recall, as the rest of memory uses it.

A search reads a catalogue of the branch, adds the cards of the present, shortlists in memory, and
asks the database for the text and exact similarity of the shortlist alone. So its cost hardly
grows with the branch, and a turn's text is only ever served from rows that die with the turn.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Final, TypeVar

from sqlalchemy import Connection

from fablewire.memory.recall.asking import Gathered, Search
from fablewire.memory.recall.background import BackgroundTasks
from fablewire.memory.recall.branches import Branches, Past
from fablewire.memory.recall.cards import MOST_ON_THE_LOOP, Card, Cards
from fablewire.memory.recall.content.pieces import IndexPiece, piece_id
from fablewire.memory.recall.content.portraits import portraits
from fablewire.memory.recall.embedding.embedder import PATIENCE_SECONDS, Embedder, VectorSpace
from fablewire.memory.recall.embedding.sketches import Vector
from fablewire.memory.recall.indexer import Indexer, read_pieces
from fablewire.memory.recall.search import Loose, Material, SearchQuery, answer, present
from fablewire.memory.recall.storage import Indexed
from fablewire.memory.store.database import Database
from fablewire.memory.store.play import tree
from fablewire.memory.store.play.tree import StoredTurn
from fablewire.memory.worlds import Worlds
from fablewire.shared.api.context import TurnContext
from fablewire.shared.api.views import Recalled
from fablewire.shared.process import metrics, right_of_way
from fablewire.shared.settings import Settings
from fablewire.shared.world.entities import World

_Drawn = TypeVar("_Drawn")

_MOST_OWED: Final = 4096
_TURNS_AHEAD: Final = 3
"""So many more are embedded than have left the prompt, so that it is not done for every turn."""
_MOST_UNEMBEDDED: Final = 48
_CHECKED_EVERY: Final = 8
"""Where no narrator says what has left its prompt, the first search must not wait for long."""
_MOST_LOOSE_TURNS: Final = 64


class RecallIndex:
    def __init__(self, database: Database, settings: Settings, worlds: Worlds) -> None:
        budget = settings.recall_cache_megabytes << 20
        self._database = database
        self.embedder = Embedder(settings.embedding_model)
        self._indexer = Indexer(database, self.embedder, worlds)
        self._branches = Branches(database, budget * 3 // 4)
        self._cards = Cards(database, self.embedder, budget // 4)
        self._background = BackgroundTasks()
        self._owed: dict[Hashable, Callable[[str], Awaitable[object]]] = {}
        """Embedding that nobody waits for. It is given the model, and done one piece at a time."""
        self._seconds = metrics.histogram("recall_seconds", "How long a search took.", "manner")

    async def start(self) -> None:
        """Returns at once: the model loads in the background."""
        if self.embedder.expect():
            self._background.start("model", self._load_and_sweep)

    async def close(self) -> None:
        await self._background.close()
        await self.embedder.close()

    def notice(self, entry: Indexed) -> None:
        """Takes a turn whose keywords have just been committed."""
        stored = entry.turn
        if self._branches.add(stored, entry.packed) and stored.turn.changes:
            # So that the next live turn finds vectors for the entities that this one changed.
            self._owe((stored.playthrough_id, "cards"), partial(self._embed_cards, entry))
        if stored.number % _CHECKED_EVERY == 0 and stored.number > _MOST_UNEMBEDDED:
            self.leaving(stored, stored.number - _MOST_UNEMBEDDED)

    def leaving(self, tip: StoredTurn, through: int) -> None:
        """Has a branch embedded up to a number. A search finds any turn that is missed."""
        embed = partial(self._embed_turns, tip, max(0, through - _MOST_UNEMBEDDED), through)
        self._owe((tip.playthrough_id, through), embed)

    def expect(self, query: str) -> None:
        """Starts on a query that a live search is about to be given."""
        if self.embedder.space.model and query.strip():
            self.embedder.query(query, hurried=True)

    async def completed(self, gathered: Gathered) -> TurnContext:
        """A live turn's context, with what is recalled."""
        # In a burst it is here that turns queue, before they have made many writes.
        with self._database.queueing():
            recalled = await self.search(gathered.search, patient=False)
        return gathered.context.but(recalled=tuple(filter(gathered.may_recall, recalled.results)))

    async def search(self, search: Search | None, *, patient: bool) -> Recalled:
        """What bears on a query, on the branch that ends at the tip, best first.

        A patient search waits for the model and for the index to catch up, and reads unsettled
        turns too. Any other makes do with what is indexed, and has the rest done behind it.
        """
        if search is None:
            return Recalled(results=())
        tip, world, playbook, query, count, witness, _, is_authored = search
        began = time.monotonic()
        deadline = began + PATIENCE_SECONDS if patient else None
        if patient:
            await self.embedder.arrival()
        space = self.embedder.space
        if count < 1 or not query.strip():
            return Recalled(results=(), keywords_only=space.model is None)

        async def embed() -> Vector | None:
            if space.model is None:
                return None
            return await self.embedder.query(query, hurried=not patient, common=is_authored)

        async def collect() -> Material:
            past, recent = await self._past(search, space, deadline)
            draw = partial(present, past.catalogue, recent, world, playbook, witness)
            loose = [*recent, *await _drawn(world, draw)]
            cards = await self._cards_of([each.piece for each in loose], tip, space.model, deadline)
            return Material(past, loose, cards)

        vector, material = await asyncio.gather(embed(), collect())
        question = SearchQuery(query, vector, count, witness)
        results = await self._database.read(partial(answer, question, material))
        self._seconds.labels("patient" if patient else "live").observe(time.monotonic() - began)
        return Recalled(results=tuple(results), keywords_only=vector is None)

    async def _past(
        self, search: Search, space: VectorSpace, deadline: float | None
    ) -> tuple[Past, list[Loose]]:
        """What is indexed of the branch and, given time, the pieces of the turns after that."""
        tip, world = search.tip, search.world
        past, recent = await self._branches.at(tip, space), []
        if deadline is not None:
            past = await self._caught_up(tip, past, deadline)
            if past.turns < tip.number:
                recent = await self._database.read(partial(_unindexed, tip, past.turns, world))
        if _is_behind(tip, past):
            by_keywords = partial(self._indexer.catch_up, past.way, past.turns, None)
            self._background.offer(tip.playthrough_id, by_keywords)
        if past.fit_turns < (
            left := min(past.turns, search.left if deadline is None else tip.number)
        ):
            embed = partial(self._embed_turns, tip, past.fit_turns, left + _TURNS_AHEAD)
            self._owe(tip.playthrough_id, embed)
        return past, recent

    async def _caught_up(self, tip: StoredTurn, past: Past, deadline: float) -> Past:
        settled = tip.number if tip.settled_at is not None else tip.number - 1
        if past.fit_turns >= settled:
            return past
        try:
            await asyncio.wait_for(self._catch_up(tip, past), deadline - time.monotonic())
        except TimeoutError:
            self._branches.forget_unfit(tip)
        return await self._branches.at(tip, past.space)

    async def _catch_up(self, tip: StoredTurn, past: Past) -> None:
        await self._indexer.catch_up(past.way, past.fit_turns, self.embedder.space.model)
        self._branches.forget_unfit(tip)

    async def _cards_of(
        self, pieces: list[IndexPiece], tip: StoredTurn, model: str | None, deadline: float | None
    ) -> list[Card]:
        cards = await self._cards.at_hand(pieces)
        if model is None or all(card.vector is not None for card in cards):
            return cards
        embed = partial(self._cards.embedded, pieces, tip.id, model)
        if deadline is None:
            self._background.offer((tip.playthrough_id, "cards"), embed)
            return cards
        with suppress(TimeoutError):
            return await asyncio.wait_for(embed(), deadline - time.monotonic())
        return self._cards.of(pieces)

    def _owe(self, name: Hashable, embed: Callable[[str], Awaitable[object]]) -> None:
        if self.embedder.space.model and len(self._owed) < _MOST_OWED:
            self._owed[name] = embed
        if self._owed:
            self._background.start("owed", self._embed_owed)

    async def _embed_owed(self) -> None:
        while self._owed and (model := self.embedder.space.model):
            await right_of_way.give()
            await self._owed.pop(next(iter(self._owed)))(model)

    async def _embed_turns(self, tip: StoredTurn, after: int, through: int, model: str) -> None:
        way = await self._database.read(partial(tree.branch, tip_id=tip.id))
        last = min(through, after + _MOST_UNEMBEDDED)
        due = {line: min(top, last) for line, top in way.items()}
        await self._indexer.catch_up(due, after, model)
        self._branches.forget_unfit(tip)
        # The rest of a long backlog goes behind the other playthroughs' work.
        if last < through:
            self._owe(tip.playthrough_id, partial(self._embed_turns, tip, last, through))

    async def _embed_cards(self, entry: Indexed, model: str) -> None:
        drawn = await _drawn(entry.world, partial(portraits, entry.world))
        await self._cards.embedded(drawn, entry.turn.id, model)

    async def _load_and_sweep(self) -> None:
        await self._indexer.sweep(await self.embedder.load())


async def _drawn(world: World, draw: Callable[[], _Drawn]) -> _Drawn:
    return await asyncio.to_thread(draw) if len(world.entities) > MOST_ON_THE_LOOP else draw()


def _is_behind(tip: StoredTurn, past: Past) -> bool:
    """Whether a turn has no entry, besides the last one or two if they are still being read."""
    return past.turns + 2 * (tip.settled_at is None) < tip.number


def _unindexed(tip: StoredTurn, indexed: int, world: World, connection: Connection) -> list[Loose]:
    """The pieces of the latest turns that are not in the index, oldest first."""
    count = min(tip.number - indexed, _MOST_LOOSE_TURNS)
    latest = list(islice(tree.lineage(connection, tree.get(connection, tip.id)), count))
    return [
        Loose(piece, stored.id, piece_id(stored.id, place))
        for stored in reversed(latest)
        for place, piece in enumerate(read_pieces(connection, stored, world))
    ]
