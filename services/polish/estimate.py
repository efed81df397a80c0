"""What a typical route through a playbook will cost to narrate.

It is the median of a few random routes, by a player who only makes choices and prefers those that
they have tried least. Each part costs a call to read it, and one to narrate it unless it is all
fixed text. The length of a model's prose is an assumption: half of the most that it may write.
"""

from collections.abc import Sequence
from itertools import islice
from random import Random
from typing import Final

from fablewire.polish.proving.random_play import wander
from fablewire.shared.plot.game import Game, PlayedTurn
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.plot.telling import Told
from fablewire.shared.schema import Record, optional
from fablewire.shared.settings import Settings
from fablewire.shared.text.tokens import estimate_tokens

_ROUTES: Final = 9
_ENOUGH_TURNS: Final = 500
"""Long routes differ little in cost, so fewer of them are played."""
_TURNS_IN_A_PASSAGE: Final = 50
_MOST_WORK: Final = 60_000
_WORK_FOR_A_PASSAGE: Final = 1_000
"""In the interpreter's steps. A random player may take very long to finish, or have no ending."""
_NARRATOR_INSTRUCTIONS: Final = 650
_EXTRACTOR_INSTRUCTIONS: Final = 900
"""With the schema, which hosted servers bill."""
_ENTITY_LINE: Final = 20
_FACTS: Final = 150


class RouteCost(Record):
    turns: int = 0
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    prepared_calls: int = 0
    """At most this many more, for replies that are prepared ahead and never taken."""
    prepared_tokens: int = 0
    is_cut_short: bool = optional(False)
    """These are only its first turns."""


def typical_cost(playbook: Playbook, settings: Settings) -> RouteCost:
    """The median of a few routes, each of a player who types nothing, and chooses at random
    among what they have tried least."""
    chance, costs = Random(0), list[RouteCost]()
    work = _MOST_WORK + _WORK_FOR_A_PASSAGE * len(playbook.passages)
    longest = _ENOUGH_TURNS + _TURNS_IN_A_PASSAGE * len(playbook.passages)
    while len(costs) < _ROUTES and sum(cost.turns for cost in costs) < _ENOUGH_TURNS and work > 0:
        route: list[PlayedTurn] = []
        for each in islice(wander(Game.new(playbook), chance), longest):
            route.append(each.outcome)
            if (work := work - each.outcome.work) <= 0:
                break
        cost = _cost(playbook, [turn.told for turn in route], settings)
        is_cut = (work <= 0 or len(route) == longest) and not route[-1].game.ending
        costs += [] if is_cut and costs else [cost.but(is_cut_short=is_cut)]
    return sorted(costs, key=lambda cost: cost.prompt_tokens)[len(costs) // 2]


def _cost(playbook: Playbook, route: Sequence[Sequence[Told]], settings: Settings) -> RouteCost:
    entities = playbook.world.entities
    prose = settings.narrator_max_tokens // 2
    window = max(settings.context_tokens - settings.narrator_max_tokens, prose)
    standing = _NARRATOR_INSTRUCTIONS + estimate_tokens(" ".join(playbook.lore))
    untaken = max(0, settings.prefetch - 1)
    calls = prompts = completions = prepared_calls = prepared_tokens = 0
    for turn, readings in enumerate(route):
        beats = [beat for reading in readings for beat in reading.beats]
        cues = [beat.summary for beat in beats if beat.summary and not beat.text]
        told = estimate_tokens(" ".join(beat.text for beat in beats if beat.text))
        if cues or playbook.is_open_world:
            cast = {key for each in readings for key in each.passage.entities if key in entities}
            scene = sum(_ENTITY_LINE + estimate_tokens(entities[key].description) for key in cast)
            prompt = min(window, standing + scene + estimate_tokens(" ".join(cues)) + turn * prose)
            calls, prompts, completions = calls + 1, prompts + prompt, completions + prose
            prepared_calls += untaken
            prepared_tokens += untaken * (prompt + prose)
            told += prose
        if settings.enable_fact_extraction:
            known = min(window // 2, _ENTITY_LINE * len(entities))
            calls += 1
            prompts += _EXTRACTOR_INSTRUCTIONS + known + told
            completions += _FACTS
    return RouteCost(
        turns=len(route),
        calls=calls,
        prompt_tokens=prompts,
        completion_tokens=completions,
        prepared_calls=prepared_calls,
        prepared_tokens=prepared_tokens,
    )
