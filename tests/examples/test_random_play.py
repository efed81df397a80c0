"""Every example, played at random against a model that answers at random.

The player chooses, walks, gives, spends and kills. Whatever is typed and told, the notes, the shown
values and the scene agree after each turn, nobody who speaks is dead or elsewhere,
and the game can still be finished by the choices that it offers.
"""

import random
import re
from collections import Counter

import pytest

from fablewire.examples import bundled_stories
from fablewire.polish.compiler import compile_story
from fablewire.shared.api.gathering import gathered
from fablewire.shared.world.entities import Character, Item, Location
from tests.extractor.stage import entry
from tests.support.game import prose
from tests.support.model import Reply, plain_script
from tests.support.rounds import rounds

STEPS = rounds(30, full=70)
ABSURD = ("0", "99", "-1", "1.5", "123456789", "none", "1, 2", "", "٣")
SPEECH = "Mind how you go."
LINES = (
    *("go to {place}", "go to {place}", "go back", "look at {person}", "talk to {person}"),
    *("take {thing}", "drop {thing}", "give {thing} to {person}", "I burn {thing}"),
    *("give 2 dollars to {person}", "wait", "wait 20 minutes", "I drown {person}", "punch him"),
    "go to {place}, then take {thing} and give it to {person}",
)
TELLINGS = {
    "{player} goes to {place}.": "move {player} {place}",
    "{person} goes to {place}.": "move {person} {place}",
    "{person} leaves.": "move {person} -",
    "{player} takes {thing}.": "take {player} {thing}",
    "{player} gives {thing} to {person}.": "give {player} {thing} {person}",
    "{person} takes {thing}.": "take {person} {thing}",
    "{player} burns {thing}.": "use_up {player} {thing}",
    "{person} dies.": "die {person}",
    "{player} dies.": "die {player}",
    "{person} is tied up.": "set {person} physical_state tied up",
    "{player} finds some silver dollars.": "new new:1 object silver dollars",
}


class Chance(random.Random):
    """Makes up the player's lines, the narrator's replies and the reader's, mostly of what is at
    hand, so that much of it works."""

    def about(self, playbook):
        self.playbook, self.near, self.readings = playbook, set(), {}
        return self

    def filled(self, *forms):
        """In names for the first form, and in ids for any other."""
        world, cast = self.playbook.world, {"player": self.playbook.world.player}
        for key, kind in {"person": Character, "place": Location, "thing": Item}.items():
            every = [each for each in world.every(kind) if each is not world.player]
            near = [each for each in every if each.id in self.near and self.random() < 0.8]
            cast[key] = self.choice(near or every)
        names, ids = ({k: getattr(e, field) for k, e in cast.items()} for field in ("name", "id"))
        return forms[0].format(**names), *(form.format(**ids) for form in forms[1:])

    def line(self, choices):
        label = self.choice(choices)["label"]
        return f"I {label}" if self.random() < 0.1 else self.filled(self.choice(LINES))[0]

    def reply(self, request):
        if request.shape == "SceneChanges":
            sentences = re.findall(r"(?m)^(\d+)\. (.*)", request.messages[-1]["content"])
            known = ((n, self.readings[text]) for n, text in sentences if text in self.readings)
            return {"changes": [entry(f"{n} {reading}") for n, reading in known]}
        if request.wants_json:
            return plain_script(request)
        told, reading = self.filled(*self.choice(list(TELLINGS.items())))
        self.readings[told := told[0].upper() + told[1:]] = reading
        # The marks come whether or not the prompt asked for them, and whatever the player meant.
        listed = re.findall(r"(?m)^(\d+)\. ", request.text) or ["1"]
        number = self.choice([self.choice(listed), len(listed) + 1, self.choice(ABSURD)])
        take = f"<take>{number}</take>"
        name = self.choice([*self.playbook.state, "dollars"])
        by = self.choice(["-1", "-2", "-3", "+5", "-999999999", "7"])
        form = self.choice(["{0}", "{0}", "{0} {2}", "{0} {2}", "{1}{0}", "{0} {1}"])
        text = form.format(told, take, f"<count>{name} {by}</count>")
        speech = self.filled(f'{{person}}: "{SPEECH}"\n')[0] * self.randrange(2)
        return Reply(speech + text, chunk_size=self.choice([3, 500]))


def whereabouts(world):
    return {each["id"]: each["location_id"] for each in world["characters"]}


def moves(changes):
    return [(each["entity_id"], each["value"]) for each in changes if each["op"] == "move"]


def last_told(turn, playbook):
    """The beat, hub or option with which the turn ends, if it told any."""
    options = [playbook.option(key) for key in turn["options"]]
    if options and options[-1].ending:
        return options[-1]
    if options and turn["hub"]:
        return playbook.hub(turn["hub"]) if any(each.go for each in options) else options[-1]
    is_beats = turn["beats"] and not playbook.script
    return playbook.beat(turn["beats"][-1]) if is_beats else next(reversed(options), None)


def check_the_cast(turn, before, after, playbook):
    """Gives where everyone was as the turn was told. Its prose may then have moved them."""
    player, made = playbook.world.player_id, moves(turn["mutation_batch"]["mutations"])
    staged, now = whereabouts(before) | dict(made), whereabouts(after)
    read = dict(moves(turn["extraction"]["changes"]))
    assert now == {key: (staged | read).get(key) for key in now}
    dead = {each["id"] for each in before["characters"] if not each["alive"]}
    told = [*map(playbook.option, turn["options"]), *filter(None, [last_told(turn, playbook)])]
    assert dead.isdisjoint({player, *(key for each in told for key in each.entities)})
    if last := last_told(turn, playbook):
        sent_off = {change.entity_id for change in last.effects if change.op == "move"}
        cast = {player, *last.entities} & now.keys() - sent_off
        assert {staged[key] for key in cast} == {last.location or staged[player]}, last.id

    def places(key):
        return {whereabouts(before).get(key), *(to for who, to in made if who == key)}

    for line in (each for each in turn["lines"] if each["speaker"] != "narrator"):
        speaker = line["speaker"]
        assert speaker not in dead, line
        is_here = None in places(speaker) or places(speaker) & places(player)
        # The model may give a line to anyone whom the author's passage names.
        assert is_here or (SPEECH in line["text"] and turn["action"]["choice_id"]), line
    if turn["hub"] and not turn["ending"]:
        hub = playbook.hub(turn["hub"])
        company = [x for x in after["characters"] if x["id"] in (player, *hub.entities)]
        assert {(x["alive"], x["location_id"]) for x in company} == {(True, hub.location)}, hub.id
    return staged


def check_the_things(turn, before, after, playbook):
    """No effect of the author's finds its object gone, and canon counts no money."""
    gone = {each["id"] for each in before["objects"] if each["gone"]}
    told = (*map(playbook.option, turn["options"]), *filter(None, [last_told(turn, playbook)]))
    assert gone.isdisjoint(change.entity_id for each in told for change in each.effects)
    if "dollars" in playbook.state:
        assert not [each for each in after["objects"] if "dollars" in each["name"]]


def check_the_values(turn, earlier, playbook):
    """Gives whether free play has moved any."""
    was, now = earlier["state"], turn["state"]
    shown = {each["name"]: (each["value"], each["was"]) for each in turn["shown"]}
    for name, variable in playbook.state.items():
        assert variable.admits(now[name])
        if variable.show:
            assert shown[name] == (now[name], None if was[name] == now[name] else was[name])
        if turn["action"]["choice_id"]:
            continue
        if variable.unit:
            assert now[name] == max(0, was[name] - turn["metadata"].get("time_elapsed", 0) // 60)
        else:
            assert now[name] == was[name] or (variable.free == "down" and now[name] < was[name])
    return was != now and not turn["action"]["choice_id"]


def check_the_prompt(prompt, turn, staged, before, playbook):
    entities, player = playbook.world.entities, playbook.world.player_id
    notes = re.findall(rf"(?m)^{re.escape(entities[player].name)} is at .*", prompt)[-1]
    assert entities[staged[player]].name in notes
    for key in {each["id"] for each in before["characters"] if each["alive"]} - {player}:
        is_here = staged[key] == staged[player]
        assert key not in entities or (entities[key].name in notes) == is_here, (key, notes)
    for each in turn["shown"]:
        told = re.findall(rf"{each['label']} is (\d+)", prompt)[-1]
        is_the_tellings = playbook.state[each["name"]].free and not turn["action"]["choice_id"]
        assert int(told) == each["value"] or (is_the_tellings and int(told) == each["was"])


@pytest.mark.parametrize("seed", range(rounds(1, full=8)))
@pytest.mark.parametrize("name", bundled_stories())
async def test_free_play_and_the_plot_agree_to_the_end(launch, scripted_model, name, seed):
    source = bundled_stories()[name]
    playbook = compile_story(gathered(source).to_bytes())
    chance, model = Chance(seed).about(playbook), Chance(f"model {seed}").about(playbook)
    scripted_model.script = model.reply
    settings = scripted_model.settings(prefetch=0, context_tokens=200_000)
    game = await launch(settings, polish_model="none")
    author = await game.start(await game.upload(source))
    play, turn = author.as_player(), await author.settled()
    world, seen = await author.world(), Counter()
    for step in range(STEPS + 300):
        if turn["ending"] and step >= STEPS:
            break
        if turn["ending"]:
            turn = await author.rewind(chance.choice((await author.transcript())[:-1]))
            world = await author.world()
        choices, here = (await play.get())["choices"], whereabouts(world)[world["player_id"]]
        assert choices, "The game has not ended, and offers nothing."
        everything = (*world["characters"], *world["objects"])
        chance.near = model.near = {x["id"] for x in everything if x["location_id"] == here}
        scripted_model.requests.clear()
        if step < STEPS and chance.random() < 0.7:
            told = await play.say(chance.line(choices))
        else:
            told = await play.act(kind="choice", choice_id=chance.choice(choices)["id"])
        if chance.random() < 0.05:
            await author.settled()
            told = await play.retry()
        assert told["status"] == "complete", told
        assert not re.search("take>|<take|count>|<count", prose(told))
        earlier, turn, before, world = turn, await author.settled(), world, await author.world()

        staged = check_the_cast(turn, before, world, playbook)
        check_the_things(turn, before, world, playbook)
        seen["moved"] += check_the_values(turn, earlier, playbook)
        notes, truth = whereabouts(await play.world()), whereabouts(world)
        assert notes[world["player_id"]] == truth[world["player_id"]]
        # An earlier prompt of the turn may have judged the action, before the scene was changed.
        for request in [each for each in scripted_model.requests if not each.wants_json][-1:]:
            is_passage = "Tell the next passage" in request.messages[-1]["content"]
            if is_passage == bool(turn["action"]["choice_id"]) and "<scene>" in request.text:
                check_the_prompt(request.text, turn, staged, before, playbook)
                seen["prompts"] += 1
        seen["refused"] += len(turn["extraction"].get("drops", ()))
    assert turn["ending"] and seen["prompts"] and seen["refused"], seen
