from fablewire.shared.model.client import open_model
from fablewire.shared.settings import Settings
from tests.extractor.stage import reply
from tests.support.scoring import extraction, prose

TWO_PASSAGES = """
worlds:
  room:
    player: al
    entities:
      - {kind: character, id: al, name: Al}
      - {kind: object, id: key, name: key}
      - {kind: object, id: map, name: map}
passages:
  - {world: room, text: Al takes the key and the map., expect: [item key al]}
  - {world: room, text: Al dies., expect: [death al]}
"""


async def test_the_rules_make_nothing_up_in_the_passages():
    outcomes = await extraction.evaluate(extraction.PASSAGES, None, Settings())
    assert len(outcomes) >= 60
    assert [each.text for each in outcomes if each.found - each.expected] == []
    assert sum(len(each.found) for each in outcomes) >= 45


async def test_a_models_wrong_and_missing_changes_are_scored(scripted_model, tmp_path):
    (path := tmp_path / "passages.yaml").write_text(TWO_PASSAGES)
    scripted_model.say(reply("1 take al key", "1 take al map"), "No.", "No.")
    model = open_model(settings := scripted_model.settings(), "extractor")
    outcomes = await extraction.evaluate(path, model, settings)
    await model.close()
    assert [bool(each.skipped) for each in outcomes] == [False, True]
    assert [row.split() for row in extraction.table(outcomes).splitlines()[1:]] == [
        ["death", "1", "0", "0", "-", "0.00"],
        ["item", "1", "2", "1", "0.50", "1.00"],
        ["all", "2", "2", "1", "0.50", "0.50"],
    ]


async def test_natural_prose_is_scored_by_the_world_that_it_leaves(scripted_model, tmp_path):
    async def score(*, right):
        scripted_model.script = replay = prose.Replay(right=right)
        own = {"data_dir": tmp_path, "embedding_model": "none", "second_look": "always"}
        settings = scripted_model.settings(**own)
        scored = prose.score_passages(prose.WEIR_HOUSE, settings, only=(2, 22), replay=replay)
        return [each async for each in scored]

    scores = await score(right=True)
    assert (prose.recall(scores), prose.irreversible(scores)) == ((10, 11), [])
    scores = await score(right=False)
    assert (prose.recall(scores)[0], prose.irreversible(scores)) == (0, [])
    assert {d["reason"] for each in scores for d in each.extraction["drops"]} == {"denied"}
