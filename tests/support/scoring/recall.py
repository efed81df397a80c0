"""Recall@10 for each question about a long conversation, through the gateway."""

import json
from pathlib import Path
from statistics import fmean

from tests.support.game import Game

TARGET = 0.73


async def question_scores(game: Game, path: Path, with_cast: bool) -> list[float]:
    conversation = json.loads(path.read_text())
    speakers = sorted({turn["text"].partition(":")[0] for turn in conversation["turns"]})
    cast = {name.lower(): {"name": name} for name in speakers if with_cast}
    story = {"title": path.stem, "opening": "They talk.", "characters": cast}
    play = await game.start(await game.upload(story))
    scenes = {turn["id"]: (await play.scene(turn["text"]))["id"] for turn in conversation["turns"]}
    scores = []
    for question in conversation["questions"]:
        recalled = await play.get("/recall", q=question["question"], k=10)
        found = {result["turn_id"] for result in recalled["results"]}
        scores.append(fmean(scenes.get(each, "") in found for each in set(question["evidence"])))
    return scores
