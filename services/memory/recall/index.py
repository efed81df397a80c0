"""Recall by keywords over the prose of a branch."""

import re
from itertools import islice

from fablewire.memory.store import tree
from fablewire.memory.store.database import Database
from fablewire.memory.store.tree import StoredTurn
from fablewire.shared.context import Recollection
from fablewire.shared.playbook import Playbook
from fablewire.shared.settings import Settings
from fablewire.shared.views import Recalled
from fablewire.shared.world import World


class RecallIndex:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database

    async def start(self) -> None:
        pass

    async def close(self) -> None:
        pass

    def notice(self, turn_id: str) -> None:
        pass

    async def search(
        self,
        tip: StoredTurn,
        world: World,
        playbook: Playbook,
        query: str,
        *,
        count: int,
        witness: str | None = None,
        patient: bool = False,
    ) -> Recalled:
        past = await self._database.read(
            lambda connection: list(islice(tree.lineage(connection, tip), None if patient else 20))
        )
        asked = set(re.findall(r"\w+", query.casefold()))
        found = []
        for each in past:
            text = f"{each.turn.action.text} {each.turn.prose}".strip()
            score = len(asked.intersection(re.findall(r"\w+", text.casefold())))
            if score and (witness is None or witness in each.standing.witnesses):
                found.append(Recollection(text=text, kind="prose", turn_id=each.id, score=score))
        found.sort(key=lambda each: -each.score)
        return Recalled(results=tuple(found[:count]), keywords_only=True)
