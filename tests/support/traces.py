"""Looking for what somebody has left behind, in every table and under every key of Redis."""

from redis import Redis
from sqlalchemy import inspect


async def in_database(database, *words):
    """The tables that hold any of the words."""

    def look(connection):
        def rows(table):
            return connection.exec_driver_sql(f"SELECT * FROM {table}").all()

        return {t for t in inspect(connection).get_table_names() if _has(rows(t), words)}

    return await database.read(look)


def in_redis(url, *words):
    """The keys that are named with any of the words, or hold one."""
    with Redis.from_url(url) as redis:
        readers = {
            b"hash": redis.hgetall,
            b"stream": redis.xrange,
            b"zset": lambda key: redis.zrange(key, 0, -1),
            b"list": lambda key: redis.lrange(key, 0, -1),
            b"string": redis.get,
        }
        return {k for k in redis.scan_iter() if _has((k, readers[redis.type(k)](k)), words)}


async def in_stream(stream, playthrough_id, *words):
    """The types of the events that hold any of the words."""
    events = await anext(stream.follow(playthrough_id, None))
    return {event.type for event in events if _has(event.data, words)}


def _has(value, words):
    # A row's own repr cuts long values short.
    text = repr([tuple(row) for row in value] if isinstance(value, list) else value).lower()
    return any(word.lower() in text for word in words)
