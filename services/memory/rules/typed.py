"""What a player's own words may do to the plot: take one thing that is open, or suggest it."""

from collections.abc import Sequence
from functools import partial

from fablewire.memory.records.standing import Standing
from fablewire.memory.rules import plot
from fablewire.shared.api.context import Trigger
from fablewire.shared.api.turns import Action, Offer
from fablewire.shared.language.phrases import Phrase
from fablewire.shared.language.tags import is_english
from fablewire.shared.plot.game import Game
from fablewire.shared.plot.interpreter import StoryFault
from fablewire.shared.plot.playbook import Option, Playbook
from fablewire.shared.typed import foreign
from fablewire.shared.typed.choices import choice_meant, says
from fablewire.shared.world.entities import World


def by_its_words(
    playbook: Playbook,
    standing: Standing,
    world: World,
    action: Action,
    offers: Sequence[Offer],
    prose: str,
) -> Action:
    """The action, with whatever meaning its words alone make sure."""
    language, labels = playbook.language, [offer.label for offer in offers]
    is_said = says if is_english(language) else partial(foreign.starts_with, language=language)
    for option in _open_options(playbook, standing, world):
        if any(is_said(action.text, phrase) for phrase in option.says):
            return action.but(choice_id=option.id)
    # Said to someone, a label's words are as likely an order.
    if playbook.typed_choices == "never" or action.to:
        return action
    if is_english(language):
        place = choice_meant(action.text, labels, prose)
    else:
        place = foreign.label_meant(action.text, labels, language)
    return (
        action if place is None else _meaning(playbook, standing, world, action, offers[place].id)
    )


def triggers(
    playbook: Playbook, standing: Standing, world: World, action: Action
) -> tuple[Trigger, ...]:
    """What a model may still find that the action does."""
    if action.kind != "text" or action.choice_id or action.means or standing.retold:
        return ()
    offers = () if playbook.typed_choices == "never" else plot.offers(playbook, standing, world)
    onward = playbook.manner.say(Phrase.CONTINUE)
    found = [(offer.id, offer.label, False) for offer in offers if offer.label != onward]
    deeds = (option for option in _open_options(playbook, standing, world) if option.when_player)
    found += ((option.id, option.when_player, True) for option in deeds)
    return tuple(
        Trigger(number=number, id=key, words=words, is_deed=is_deed)
        for number, (key, words, is_deed) in enumerate(found, 1)
    )


def as_judged(
    playbook: Playbook, standing: Standing, world: World, action: Action, judged: Trigger
) -> Action:
    still_open = {(each.id, each.is_deed) for each in triggers(playbook, standing, world, action)}
    if (judged.id, judged.is_deed) not in still_open:
        return action
    if judged.is_guess:
        return action.but(means=judged.id)
    if judged.is_deed:
        return action.but(choice_id=judged.id)
    return _meaning(playbook, standing, world, action, judged.id)


def _meaning(
    playbook: Playbook, standing: Standing, world: World, action: Action, key: str
) -> Action:
    """What ends the story, fails, or decides a hard dilemma, is never taken on a guess."""
    taking = action.but(choice_id=key)
    if playbook.typed_choices == "take":
        try:
            taken = plot.step(playbook, standing.but(answers=()), world, taking)
        except StoryFault:
            return action.but(means=key)
        hard = {path.id for d in playbook.dilemmas if d.role == "hard" for path in d.paths}
        if hard.isdisjoint(taken.granted) and not plot.ending(playbook, taken.standing, world):
            return taking
    return action.but(means=key)


def _open_options(playbook: Playbook, standing: Standing, world: World) -> list[Option]:
    """None while there is something to read on to."""
    return [] if standing.unread else Game(playbook, standing.position, world).open_options()
