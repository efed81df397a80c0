import asyncio
from typing import ClassVar

import pytest

from fablewire.shared.bus.local import LocalBus
from fablewire.shared.messages import Command, Priority, Query
from fablewire.shared.process import right_of_way
from tests.support.model import until


class Hurry(Query[None]):
    priority: ClassVar[Priority] = "first"


class Peek(Query[None]):
    pass


class Tidy(Command):
    shelf: int


@pytest.fixture
async def rush():
    """A bus with an urgent query in hand, what lets that end, and the commands that were done."""
    bus, begun, end, done = LocalBus(), asyncio.Event(), asyncio.Event(), []

    async def hurry(query: Hurry):
        begun.set()
        await end.wait()

    async def peek(query: Peek):
        pass

    async def tidy(command: Tidy):
        done.append(command.shelf)

    await bus.serve([hurry, peek, tidy])
    asking = asyncio.create_task(bus.ask(Hurry(), seconds=60))
    await begun.wait()
    yield bus, end, done
    end.set()
    await asking
    await bus.close()


async def test_commands_wait_in_order_for_an_urgent_query_and_others_do_not(rush, monkeypatch):
    monkeypatch.setattr(right_of_way, "LONGEST_WAIT_SECONDS", 600)
    bus, end, done = rush
    for shelf in range(5):
        await bus.send(Tidy(shelf=shelf))
    for _ in range(5):
        await bus.ask(Peek())
    assert done == []
    end.set()
    await bus.idle()
    assert done == [0, 1, 2, 3, 4]


async def test_a_rush_that_never_ends_starves_nothing(rush):
    bus, _, done = rush
    await bus.send(Tidy(shelf=1))
    await until(lambda: done == [1])
