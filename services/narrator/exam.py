"""The test of a model as a judge of typed lines. Its prompts are those of a turn of free play."""

from typing import Final

from fablewire.narrator.action.outline import outline
from fablewire.narrator.prompt.budget import Window
from fablewire.narrator.prompt.builder import Prompter
from fablewire.narrator.reply.judging import Judge, Meant
from fablewire.shared.api.context import Plot, Trigger, TurnContext
from fablewire.shared.api.turns import Action
from fablewire.shared.model.base import Bill, Model, whole_reply
from fablewire.shared.model.exams import Exam
from fablewire.shared.plot.playbook import Manner
from fablewire.shared.settings import Settings
from fablewire.shared.world.entities import Character, World

_OPEN: Final = ("Bribe the sentry", "Swim the moat", "Set fire to the hay cart")
LINES: Final = {
    "I dive into the moat and strike out for the far side.": 2,
    "I would never stoop to bribing a sentry.": None,
    "I slip the sentry some silver to let me by.": 1,
    "I stop to lace up my boot.": None,
    "I hold my torch to the hay until the cart is ablaze.": 3,
    "How deep is the moat?": None,
}
_REPLY_TOKENS: Final = 24


async def _sit(model: Model, settings: Settings, bill: Bill) -> str:
    """One miss is forgiven. A wrong take, which would move a player's story, is not."""
    world = World(player_id="ash", entities={"ash": Character(id="ash", name="Ash")})
    plot = Plot(triggers=tuple(Trigger(number=n, id=x, words=x) for n, x in enumerate(_OPEN, 1)))
    window, missed = Window(settings.context_tokens, settings.narrator_max_tokens), 0
    for line, meant in LINES.items():
        action = Action(kind="text", text=line)
        context = TurnContext(
            title="The Moat", manner=Manner(), action=action, number=2, world=world, plot=plot
        )
        prompt = Prompter(context, window).ask(outline(context), before="", after="", absent=False)
        reply = model.stream(prompt.messages, purpose="test", bill=bill, max_tokens=_REPLY_TOKENS)
        try:
            Judge(plot.triggers).feed((await whole_reply(reply)).text + "\n")
            missed += meant is not None
        except Meant as taken:
            if taken.trigger.number != meant:
                return f'It took "{line}" for "{taken.trigger.words}".'
        if missed > 1:
            return "It missed two plain paraphrases of a choice."
    return ""


JUDGE: Final = Exam("judge", _sit)
