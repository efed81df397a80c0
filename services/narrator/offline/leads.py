"""What a character knows or a place holds, told as the author wrote it."""

from fablewire.narrator.action.wording import key_words, sentence
from fablewire.narrator.reply.take import text_of
from fablewire.shared.api.context import TurnContext
from fablewire.shared.world.entities import Entity


def lead_on(topic: str, owner: Entity | None, context: TurnContext) -> str:
    """The one that has most of a topic's words, if any has one."""
    wanted = key_words(topic) - key_words(owner.name if owner else "")
    fits = {text: len(wanted & key_words(text)) for text in _leads(owner, context)}
    return max(filter(fits.get, fits), key=fits.__getitem__, default="")


def next_lead(owner: Entity | None, context: TurnContext) -> str:
    """The first that has not been told lately."""
    told = "".join(text_of(turn.dialogue_chunks) for turn in context.thread.turns)
    return next((text for text in _leads(owner, context) if text not in told), "")


def _leads(owner: Entity | None, context: TurnContext) -> list[str]:
    return [sentence(x.text) for x in context.plot.leads if owner and x.entity_id == owner.id]
