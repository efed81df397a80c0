"""The narrator's handlers."""

from fablewire.narrator.classify import classify_action
from fablewire.narrator.lead_in import lead_in
from fablewire.narrator.outlet import Outlet
from fablewire.narrator.plain import tell_plainly
from fablewire.narrator.telling import take_of
from fablewire.shared.bus import Bus
from fablewire.shared.messages.narration import (
    CheckAction,
    ClaimTurn,
    CommitTurn,
    NarrateTurn,
    PrepareReplies,
    Wanted,
)
from fablewire.shared.model import Bill, Model
from fablewire.shared.schema import new_id
from fablewire.shared.settings import Settings
from fablewire.shared.stream import EventStream


class NarratorService:
    def __init__(
        self, bus: Bus, stream: EventStream, settings: Settings, model: Model | None
    ) -> None:
        self._bus = bus
        self._stream = stream

    async def start(self) -> None:
        await self._bus.serve([self.narrate_turn, self.prepare_replies, self.check_action])

    async def close(self) -> None:
        pass

    async def narrate_turn(self, command: NarrateTurn) -> None:
        classification = classify_action(command.action)
        outlet = Outlet(self._stream, command.attempt)
        await outlet.lead_in(lead_in(command, classification))
        wanted = Wanted(elapsed_seconds=classification.time_elapsed or 0)
        claim = ClaimTurn(attempt=command.attempt, claimant=new_id("narrator"), wanted=wanted)
        if context := await self._bus.ask(claim):
            take = take_of(tell_plainly(context), context, Bill(context.account))
            outlet.say(take.dialogue_chunks)
            await outlet.flush()
            await self._bus.send(CommitTurn(attempt=command.attempt, take=take))

    async def prepare_replies(self, command: PrepareReplies) -> None:
        pass

    async def check_action(self, query: CheckAction) -> None:
        pass
