import pytest
from pydantic import ValidationError

from fablewire.shared.settings import Settings
from tests.support.game import FERRY
from tests.support.model import KEY, Reply, ScriptedModel

USUAL = {"model", "messages", "stream", "stream_options", "max_tokens"}


async def play_a_turn(game):
    play = await game.start(await game.upload(FERRY))
    turn = await play.say("I wait")
    await play.settled()
    return turn


async def test_nothing_is_sent_that_is_not_set(launch, scripted_model):
    await play_a_turn(await launch(scripted_model.settings()))
    assert {key for r in scripted_model.requests for key in r.body} == USUAL | {"response_format"}


async def test_one_server_may_read_while_another_narrates(launch, scripted_model, monkeypatch):
    with ScriptedModel() as local:
        for name, value in {
            "TEMPERATURE": "0.9",
            "NARRATOR_REASONING_EFFORT": "low",
            "EXTRA_BODY": '{"top_p": 0.5, "stream_options": null}',
            "POLISH_MODEL": "none",
            "EXTRACTOR_MODEL": "reader",
            "EXTRACTOR_MODEL_URL": local.url,
            "EXTRACTOR_TEMPERATURE": "0",
            "EXTRACTOR_CONTEXT_TOKENS": "4500",
        }.items():
            monkeypatch.setenv(f"FABLEWIRE_{name}", value)
        await play_a_turn(await launch(scripted_model.settings(prefetch=0)))
    told, read = scripted_model.requests[-1], local.requests[-1]
    assert not any(request.wants_json for request in scripted_model.requests)
    assert (
        told.body.items() >= {"temperature": 0.9, "reasoning_effort": "low", "top_p": 0.5}.items()
    )
    assert "stream_options" not in told.body and KEY in told.headers["authorization"]
    assert read.body.keys() == USUAL | {"response_format", "temperature"}
    assert (read.body["model"], read.body["temperature"]) == ("reader", 0)
    assert max(request.max_tokens for request in local.requests) == 1500
    assert KEY not in str(read.headers)


def test_a_service_at_the_same_server_shares_its_key():
    own = {"narrator_model_url": "https://api.openai.com/v2", "polish_model_url": "http://near/v1"}
    settings = Settings(model_key="sk-1", moderation_url="https://api.openai.com/v1", **own)
    assert settings.for_service("narrator").model_key.get_secret_value() == "sk-1"
    elsewhere = settings.for_service("polish").for_service("polish")
    assert (elsewhere.model_key, elsewhere.moderation_key.get_secret_value()) == (None, "sk-1")


@pytest.mark.parametrize(
    ("settings", "reply", "named"),
    [
        ({"narrator_model_key": "sk-own"}, Reply(status=401), "FABLEWIRE_NARRATOR_MODEL_KEY"),
        ({"temperature": 0.5}, Reply(status=400, error="No temperature"), "FABLEWIRE_TEMPERATURE"),
        (
            {"narrator_extra_body": {"top_k": 1}},
            Reply(status=400, error="top_k?"),
            "NARRATOR_EXTRA",
        ),
    ],
)
async def test_a_refusal_names_the_setting_in_force(launch, scripted_model, settings, reply, named):
    scripted_model.script = lambda request: reply
    alone = {"polish_model": "none", "extractor_model": "none"}
    turn = await play_a_turn(await launch(scripted_model.settings(**settings, **alone)))
    assert named in turn["error"]["detail"]


@pytest.mark.parametrize("body", ["{top_p: 1}", "[1]"])
def test_an_extra_body_must_be_a_json_object(monkeypatch, body):
    monkeypatch.setenv("FABLEWIRE_POLISH_EXTRA_BODY", body)
    with pytest.raises(ValidationError, match="polish_extra_body"):
        Settings()
