"""The extractor's one handler."""

import asyncio

from fablewire.extractor.reading import read_by_rule
from fablewire.shared.bus import Bus
from fablewire.shared.leases import while_held
from fablewire.shared.messages.extraction import (
    ApplyFacts,
    ClaimScene,
    ExtractFacts,
    RenewReading,
    Scene,
)
from fablewire.shared.model.base import Model
from fablewire.shared.schema import new_id
from fablewire.shared.settings import Settings


class ExtractorService:
    def __init__(self, bus: Bus, settings: Settings, model: Model | None) -> None:
        self._bus = bus
        self._settings = settings
        self._model = model

    async def start(self) -> None:
        await self._bus.serve([self.extract_facts])

    async def close(self) -> None:
        """The bus and the model are closed by whoever opened them."""

    async def extract_facts(self, command: ExtractFacts) -> None:
        turn_id, claimant = command.turn_id, new_id("reader")
        scene = await self._bus.ask(ClaimScene(turn_id=turn_id, claimant=claimant))
        if scene is None:
            return
        outcome = await while_held(
            self._read(turn_id, scene),
            self._bus,
            lambda: RenewReading(turn_id=turn_id, claimant=claimant),
            self._settings.lease_seconds,
        )
        if outcome is not None:
            await self._bus.send(outcome)

    async def _read(self, turn_id: str, scene: Scene) -> ApplyFacts:
        ledger = await asyncio.to_thread(read_by_rule, scene)
        return ApplyFacts(
            turn_id=turn_id,
            facts=tuple(ledger.facts),
            findings=tuple(ledger.findings),
            dropped=ledger.dropped.total(),
        )
