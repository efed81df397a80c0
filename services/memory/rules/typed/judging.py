"""What a model may find that a line does, where its words alone have not said."""

from itertools import takewhile

from fablewire.memory.records.standing import Standing
from fablewire.memory.rules import plot
from fablewire.memory.rules.plot import PlotMove
from fablewire.memory.rules.typed.meaning import Reader
from fablewire.memory.rules.typed.ways import MOST_TAKEN, Crossroads, has_moved_on
from fablewire.shared.api.context import Trigger
from fablewire.shared.api.turns import Action
from fablewire.shared.language.phrases import Phrase
from fablewire.shared.plot.game import Game
from fablewire.shared.plot.interpreter import StoryFault
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.text.english import FUNCTION_WORDS
from fablewire.shared.text.stemming import stem
from fablewire.shared.text.words import folded_words
from fablewire.shared.typed.commands import command_in

_Parts = tuple[str, ...]


def triggers(
    playbook: Playbook, before: Standing, action: Action, taken: PlotMove
) -> tuple[Trigger, ...]:
    """What is open once the options that the action has taken so far are over.

    Words that a model found to take one are judged again if it opened another list: a question
    may be both the walk to someone and what is asked of them.
    """
    done, now = len(action.taken), taken.standing
    is_settled = action.means or action.barred or before.retold or done >= MOST_TAKEN
    if action.kind not in ("text", "click") or is_settled:
        return ()
    if done and not (
        action.rest or (action.judged and has_moved_on(before.position, now.position))
    ):
        return ()
    at = Crossroads(Game(playbook, now.position, taken.world), must_read_on=bool(now.unread))
    offers = () if playbook.typed_choices == "never" else at.offers
    onward = playbook.manner.say(Phrase.CONTINUE)
    found = [(each.id, each.label, False) for each in offers if each.label != onward]
    found += ((each.id, each.when_player, True) for each in at.options if each.when_player)
    found = [each for each in found if each[0] not in action.taken]
    if action.judged and action.rest:
        last = playbook.option(action.taken[-1])
        deeds = (last.when_player,) if last and last.when_player else action.chose[-1:]
        found += (("", f"does only this, which is done already: {x}", True) for x in deeds)
    return tuple(
        Trigger(number=number, id=key, words=words, is_deed=is_deed, after=done)
        for number, (key, words, is_deed) in enumerate(found, 1)
    )


def as_judged(reader: Reader, action: Action, judged: Trigger) -> Action:
    """`reader` stands where the turn began."""
    playbook, before = reader.playbook, reader.standing
    taken = plot.step(playbook, before, reader.world, action)
    still_open = {(x.id, x.is_deed, x.after) for x in triggers(playbook, before, action, taken)}
    if (judged.id, judged.is_deed, judged.after) not in still_open:
        return action
    # What is suggested for a line that no command starts stands for all of it.
    is_whole = not action.taken and command_in(action.command or action.text).verb == "other"
    whole = action.but(rest=(), command="") if is_whole else action
    if judged.is_guess:
        return whole.but(nearest=judged.id)
    if not judged.id:
        return action.but(rest=(), command="", judged=False)
    reader = reader.at(taken)
    at = reader.crossroads()
    offer = next((each for each in at.offers if each.id == judged.id), None)
    is_sure = offer and playbook.typed_choices == "take" and not at.way(offer).does.is_grave
    if not (judged.is_deed or is_sure):
        return whole.but(means=judged.id)
    parts = action.rest or (() if action.taken else (action.text,))
    is_a_step = bool(offer and at.way(offer).is_a_step)
    missed, later = _round(parts, judged.words, is_a_step=is_a_step, is_first=not action.taken)
    action = action.taking(judged.id, offer.label if offer else "").but(judged=True)
    try:
        action = reader.after(judged.id).go_on(action, later) if later else action
    except StoryFault:
        return action
    return action.but(rest=(*action.rest, *missed))


def _round(parts: _Parts, words: str, *, is_a_step: bool, is_first: bool) -> tuple[_Parts, _Parts]:
    """The actions that an option passes over, and those that come after it.

    A step stands for the line's first walk. One walk may take several steps, so a later one need
    stand for nothing, and nor does one on the way to a question.
    """
    for place, part in enumerate(takewhile(lambda each: not _is_a_question(each), parts)):
        if is_a_step and command_in(part).verb in ("go", "leave"):
            return parts[:place], parts[place + 1 :]
    if not parts or (is_a_step and not is_first):
        return (), parts
    place = max(range(len(parts)), key=lambda n: _likeness(parts[n], words))
    # What leads up to it is told with it, unless that would move something.
    missed = tuple(x for x in parts[:place] if command_in(x).verb in ("take", "drop", "give"))
    return missed, parts[place + (not (is_a_step and _is_a_question(parts[place]))) :]


def _likeness(part: str, words: str) -> tuple[int, bool]:
    """A command has been held against the options already, and so is the less likely."""
    own, theirs = (
        {stem(word) for word in folded_words(text) if word not in FUNCTION_WORDS}
        for text in (part, words)
    )
    return len(own & theirs), command_in(part).verb == "other"


def _is_a_question(part: str) -> bool:
    return part.endswith("?") or bool(command_in(part).topic)
