"""Nothing that an example hides reaches the narrator, or a player's token, before it is revealed.

The first example is played by every combination of paths, and each of its options is taken once.
The mystery loops, so it is played by a route to each ending and one through its hidden options.
At each new position (a beat or hub, with the paths taken and what is still hidden) the player
clicks every phrase, asks the narrator and everyone there about every entity, and then undoes it.
They also look for each hidden entity, once in each place.

What is still hidden is worked out here from the beats and options told, and not read from the
world, so that the product is not its own judge.
"""

import re
from itertools import cycle

import pytest

from fablewire.examples import bundled_stories
from fablewire.polish.compiler import compile_story
from fablewire.shared.world.canon import HIDDEN
from fablewire.shared.world.entities import Character
from tests.examples.test_last_couple_standing import BOX, MYSTERY, ROUTES, WEIGHT
from tests.support.model import plain_script
from tests.support.product import EXAMPLE
from tests.support.rounds import rounds

# A step is a part of one label or, after ">", a line to type.
BY_TRYING = (
    "the lights, >lick the smear, Pruitt at the rail, >dance with Pruitt, Leave him, "
    "Call on the Colonel, >look under the desk, Go back, boiler room, Buy, Climb back, "
    "Nurse, the dice, Go back"
)


def tell_all(request):
    """A narrator that names whatever it was given notes on, so that there is much to click."""
    if request.wants_json:
        return plain_script(request)
    names = dict.fromkeys(re.findall(r"(?m)^About ([^:,]+)", request.messages[-1]["content"]))
    return " ".join(f"Here is {name}." for name in names) or "Nothing stirs."


def pieces(*texts):
    """Sentences, since a prompt may quote a text in part. The shortest could be anyone's."""
    parts = (part for text in texts for part in re.split(r"[.?!:{}|“”]", text or ""))
    return [part.strip() for part in parts if len(part.split()) >= 5]


def hidden_in(playbook):
    """The words that would give each hidden entity, withheld secret and hidden option away."""
    world = playbook.world
    secrets = (secret for keeper in world.every(Character) for secret in keeper.secrets)
    return {
        **{
            ("entity", each.id): [each.name, *pieces(each.description)]
            for each in world.entities.values()
            if each.hidden
        },
        **{("secret", each.id): pieces(each.text) for each in secrets if each.withheld},
        **{
            ("option", each.id): pieces(each.text, each.summary)
            for each in playbook.options
            if not each.label and (each.says or each.when_player)
        },
    }


def revealed_by(turn, playbook):
    own_ids = {theirs: own for own, theirs in playbook.player_ids.items()}
    turn = turn | {
        field: [own_ids.get(k, k) for k in turn[field]] for field in ("beats", "options")
    }
    told = [*map(playbook.beat, turn["beats"]), *map(playbook.option, turn["options"])]
    told += [playbook.hub(turn["hub"])] if turn["hub"] else []
    shown = {("option", key) for key in turn["options"]}
    for each in told:
        shown |= {("entity", key) for key in (*each.entities, each.location)}
        for change in each.effects:
            if change.op == "disclose":
                shown.add(("secret", change.value))
            is_given = change.op == "move" and change.value == playbook.world.player_id
            if is_given or (change.op == "set" and change.field == HIDDEN and not change.value):
                shown.add(("entity", change.entity_id))
    return shown


class Prier:
    """A player who tries to learn what is hidden. `kept` is what the branch has yet to reveal."""

    def __init__(self, game, model, playbook):
        self.game, self.model, self.playbook = game, model, playbook
        self.hidden = hidden_in(playbook)
        self.seen = set()
        """What has turned up once revealed, which shows that a leak of it would be noticed."""
        self._replies, self._typed, self._probed, self._last_event = [], set(), set(), {}
        self._is_probed = cycle(rounds([True, *[False] * 5], full=[True]))
        self._beat = {}
        game.http.event_hooks["response"].append(self._overhear)

    async def start(self, story_id):
        self.play = (await self.game.start(story_id)).as_player()
        self._replies.append(str(self.play.turn))
        self._last_event = {}
        return await self._arrive(frozenset(self.hidden))

    async def take(self, kept, **action):
        turn = await self.play.act(**action)
        assert turn["status"] == "complete", turn
        return await self._arrive(kept)

    async def follow(self, kept, steps):
        for step in steps.split(", "):
            if step.startswith(">"):
                kept = await self.take(kept, kind="text", text=step[1:])
            else:
                [choice] = [each for each in self.play.turn["choices"] if step in each["label"]]
                kept = await self.take(kept, kind="choice", choice_id=choice["id"])
        return kept

    async def _overhear(self, response):
        if "Authorization" in response.request.headers:
            await response.aread()
            self._replies.append(response.text)

    async def _arrive(self, kept):
        turn = self.play.turn
        kept -= revealed_by(turn, self.playbook)
        self._beat[turn["id"]] = next(reversed(turn["beats"]), self._beat.get(turn["parent_id"]))
        world = await self.play.world()
        position = (kept, *world["flags"], self._beat[turn["id"]], turn["hub"])
        if not turn["ending"] and self._is_new(position) and next(self._is_probed):
            await self._probe(kept, world)
            await self.play.world()
            await self.play.rewind(turn)
        await self._check(kept)
        return kept

    def _is_new(self, position):
        is_new = position not in self._probed
        self._probed.add(position)
        return is_new

    async def _probe(self, kept, world):
        entities = self.playbook.world.entities
        actions = [{"kind": "click", "clickable_id": c["id"]} for c in self.play.turn["clickables"]]
        question = f"What of {' and '.join(each.name for each in entities.values())}?"
        self._typed.add(question)
        actions.append({"kind": "text", "text": question})
        places = {each["id"]: each["location_id"] for each in world["characters"]}
        here = places.pop(world["player_id"])
        near = [key for key, place in places.items() if place == here]
        actions += [{"kind": "text", "text": question, "to": key} for key in near]
        # A look may be quoted without its verb, so capitals mark these names as the player's own.
        unseen = sorted(entities[key].name.upper() for kind, key in kept if kind == "entity")
        unseen = [name for name in unseen if self._is_new((name, here))]
        actions += [{"kind": "text", "text": f"look at {name}"} for name in unseen]
        for action in actions:
            turn = await self.play.act(**action)
            assert turn["status"] == "complete" and not (turn["beats"] or turn["options"]), turn

    async def _check(self, kept):
        """Of every prompt and reply since the last check, with the events."""
        await self.play.settled()
        while events := await self.play.events(**self._last_event):
            self._last_event = {"after": events[-1]["id"]}
        sources = {
            "a prompt": [each.text for each in self.model.requests],
            "a reply": self._replies,
        }
        for source, texts in sources.items():
            text = "\n".join(texts)
            # What the player's words create is given an id made of those words.
            text = re.sub(r'"[a-z-]+-\d+"', "", text)
            for line in self._typed:
                text = text.replace(line, "")
            for key, words in self.hidden.items():
                if found := next((each for each in words if each in text), None):
                    around = text[max(0, text.index(found) - 200) : text.index(found) + 200]
                    assert key not in kept, f"{key} is in {source}: {around}"
                    self.seen.add(key)
        self.model.requests.clear()
        self._replies.clear()


@pytest.fixture
def pry(launch, scripted_model):
    async def start(name):
        scripted_model.script = tell_all
        # The window is so wide that no leak is left out of a prompt for want of room.
        settings = scripted_model.settings(context_tokens=200_000, prefetch=0, starts_per_minute=0)
        game = await launch(settings, polish_model="none", extractor_model="none")
        source = bundled_stories()[name].read_bytes()
        prier = Prier(game, scripted_model, compile_story(source))
        return prier, await prier.start(await game.upload(source))

    return start


async def test_every_combination_of_paths_keeps_what_is_hidden(pry):
    prier, kept = await pry(EXAMPLE)
    options, taken, endings = {each.id for each in prier.playbook.options}, set(), []

    async def explore(kept):
        turn = prier.play.turn
        endings.extend([turn["ending"]] if turn["ending"] else [])
        for key in (each["id"] for each in turn["choices"] if each["id"] not in taken):
            await prier.play.rewind(turn)
            after = await prier.take(kept, kind="choice", choice_id=key)
            if key in options:
                taken.add(key)
            else:
                await explore(after)

    await explore(await prier.follow(kept, ">punch him"))
    assert len(endings) == 10 and options - taken == {"raised_hand"}
    assert prier.seen == prier.hidden.keys() and len(prier.seen) == 8


async def test_a_route_to_each_ending_of_the_mystery_keeps_what_is_hidden(pry):
    prier, kept = await pry(MYSTERY)
    kept = await prier.follow(kept, "shoes on")
    night, endings = prier.play.turn, set()
    for route in (*ROUTES.values(), BY_TRYING, f"{WEIGHT}, {BOX}, >punch him, >It was Pruitt"):
        await prier.play.rewind(night)
        await prier.follow(kept, route)
        endings.add((prier.play.turn["ending"] or {}).get("title"))
    # The last ending needs a lucky throw, and only a new game has other dice.
    for _ in range(100):
        kept = await prier.follow(await prier.start(MYSTERY), "shoes on, boiler room, Roll")
        if prier.play.turn["state"]["dollars"] >= 13:
            break
    await prier.follow(kept, "Climb back, fishing deck, drop his key")
    endings.add(prier.play.turn["ending"]["title"])
    told = (*prier.playbook.beats, *prier.playbook.options)
    assert endings - {None} == {each.ending.title for each in told if each.ending}
    assert prier.seen == prier.hidden.keys() and len(prier.seen) == 12
