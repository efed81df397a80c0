"""A recorded game: what the player did, what the model answered, and what came of it.

    story: last-couple-standing
    turns:
      - replies: [...]                      # the opening
        outcome: {...}
      - say: I ask Pruitt for his whistle   # with `to: ID` to address someone; or choose, or click
        replies: [{narration: ...}, {SceneChanges: ...}]
        outcome: {...}

Each reply is under what was asked for: `narration`, or the name of a JSON schema.
"""

from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import yaml

from fablewire.examples import bundled_stories
from fablewire.memory.handlers import turns as handlers
from fablewire.shared.schema import new_id
from tests.support.game import Play, body, eventually, running_game
from tests.support.model import Reply, ScriptedModel

HEADING = "# Model-written: a model made the moves, and wrote each reply from its prompt.\n"
_A_DAY = 86_400
_SETTINGS = {
    # One call at a time, in a fixed order: no prepared replies, no summary, no test of the model.
    **{"prefetch": 0, "context_tokens": 64_000, "second_look": "always", "judge": "always"},
    **{"polish_model": "none", "embedding_model": "none"},
    # A writer takes its time.
    **dict.fromkeys(("first_token_seconds", "turn_deadline_seconds", "outage_seconds"), _A_DAY),
}


class _Dumper(yaml.SafeDumper):
    def represent_str(self, text):
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def load(path):
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def save(path, recording):
    text = yaml.dump(recording, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    path.write_text(HEADING + text, encoding="utf-8")


def asked_for(request):
    return request.shape or "narration"


@asynccontextmanager
async def table(story, answer):
    """A game of a bundled story or a file, whose model is `answer(request)`. Its dice always fall
    alike."""

    def script(request):
        return Reply(answer(request), chunk_size=200)

    def seeded(prefix):
        return "recorded" if prefix == "seed" else new_id(prefix)

    with TemporaryDirectory() as folder, ScriptedModel(script) as model:
        settings = model.settings(_env_file=None, data_dir=Path(folder), **_SETTINGS)
        with patch.object(handlers, "new_id", seeded):
            async with running_game(settings, examples=False) as game:
                yield Table(game, await game.upload(bundled_stories().get(story) or Path(story)))


class Table:
    def __init__(self, game, story_id):
        self._game, self._story_id = game, story_id
        self.play = None

    async def take(self, step):
        """The turn, once it has failed or been read. The first step is the opening."""
        if self.play is None:
            asked = {"story_id": self._story_id}
            started = body(await self._game.http.post("/v1/playthroughs", json=asked), 201, 202)
            self.play = Play(self._game, started["id"], started["token"])
        else:
            started = {"turn": await self.play.post("/turns", self._action(step))}

        async def over():
            turn = await self.play.get(f"/turns/{started['turn']['id']}")
            is_read = turn["status"] == "complete" and turn["extraction"]["status"] != "pending"
            return (is_read or turn["status"] == "failed") and turn

        turn = await eventually(over, _A_DAY)
        self.play.turn = (await self.play.get())["head"]
        return turn

    def _action(self, step):
        """Raises `KeyError` if there is no such choice or phrase."""
        head = self.play.turn
        if "choose" in step:
            choices = {each["label"]: each["id"] for each in head["choices"]}
            return {"kind": "choice", "choice_id": choices[step["choose"]]}
        if "click" in step:
            phrases = {each["text"]: each["id"] for each in head["clickables"]}
            return {"kind": "click", "clickable_id": phrases[step["click"]]}
        return {"kind": "text", "text": step["say"], "to": step.get("to")}

    async def outcome(self, turn):
        """What a replay must come to. It has no prose, since that is the replies'."""
        world, read = await self.play.world(), turn.get("extraction") or {}
        people = {each["id"]: each for each in world["characters"]}
        place = people[world["player_id"]]["location_id"]
        found = {
            "status": "degraded" if turn["degraded"] else turn["status"],
            "at": place,
            "with": [key for key, each in people.items() if each["location_id"] == place],
            "dead": [key for key, each in people.items() if not each["alive"]],
            "carrying": people[world["player_id"]]["inventory"],
            "shown": {each["name"]: each["value"] for each in turn["shown"]},
            "options": turn["options"],
            "undone": turn.get("undone"),
            "suggested": (turn["suggested"] or {}).get("label"),
            "ending": (turn["ending"] or {}).get("title"),
            "read": [
                " ".join(str(each[key]) for key in ("op", "entity_id", "field", "value"))
                for each in read.get("changes", ())
            ],
            "dropped": [f"{each['reason']}: {each['change']}" for each in read.get("drops", ())],
            "findings": [each["code"] for each in read.get("findings", ())],
        }
        return {key: value for key, value in found.items() if value}
