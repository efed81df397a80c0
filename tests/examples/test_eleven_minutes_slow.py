"""Every route of the example, through the gateway, with no model."""

import pytest

from fablewire.client import Client
from fablewire.examples import bundled_stories
from fablewire.polish.compiler import compile_story
from tests.support.product import EXAMPLE


def routes(playing, turn, before=()):
    told = (*before, turn)
    if turn.ending:
        yield told
    for choice in turn.choices:
        playing.rewind(turn.id)
        yield from routes(playing, playing.choose(choice).settled(), told)


@pytest.fixture
def client(serve):
    with Client(serve(examples=True)) as client:
        yield client


def test_it_polishes_with_no_warning():
    playbook = compile_story(bundled_stories()[EXAMPLE].read_bytes())
    assert playbook.warnings == ()
    assert "Continue" not in {choice.label for choice in playbook.choices}
    assert playbook.title.lower().replace(" ", "-") == EXAMPLE


def test_every_route_ends_and_keeps_its_own_story_straight(client):
    playing = client.start(EXAMPLE)
    played = list(routes(playing, playing.current().settled()))
    titles = [turns[-1].ending.title for turns in played]
    assert {title: titles.count(title) for title in titles} == {
        "Marlwich Time": 4,
        "The Right Time": 4,
        "The Nineteenth House": 2,
    }
    for turns in played:
        paragraphs = [each for turn in turns for each in turn.prose.split("\n\n")]
        assert len(paragraphs) == len(set(paragraphs))
        assert sum("PROCEED CREWE" in each for each in paragraphs) == 1
        assert sum(each.startswith(("Tib knows", "Tib has taken")) for each in paragraphs) == 1
        assert [finding for turn in turns for finding in turn.extraction.findings] == []
    told = {beat for turns in played for turn in turns for beat in turn.beats}
    assert told >= {beat.id for beat in client.playbook(EXAMPLE).beats}


def test_the_secret_is_kept_until_the_confession(client):
    playing = client.start(EXAMPLE)
    turn = playing.current().turn
    assert "You had better keep" in playing.say("drop the Bishop").turn.prose
    while "music:confession" not in turn.tags:
        assert "die insured" not in playing.world().model_dump_json()
        turn = playing.choose(turn.choices[0]).turn
    assert "die insured" in playing.world().model_dump_json()
