"""Inputs that once stalled the server, for the tests and the benchmark of its limits."""

from itertools import islice, product
from string import ascii_lowercase

TEMPLATES = {
    "nested loops": "{% for a in range(99999) %}{% for b in range(99999) %}"
    "{% endfor %}{% endfor %}",
    "a wide text": "{{ 'x' | center(300000000) }}",
    "a text that doubles": "{% set kept = namespace(text='x') %}{% for n in range(40) %}"
    "{% set kept.text = kept.text ~ kept.text %}{% endfor %}",
    "a macro that calls itself": "{% macro echo() %}{{ echo() }}{% endmacro %}{{ echo() }}",
}


def words(count):
    """Different words, none of them English."""
    spellings = islice(product(ascii_lowercase, repeat=3), count)
    return [f"zq{''.join(letters)}o" for letters in spellings]


def story(**more):
    beats = [{"id": "fog", "text": "Fog lies on the river."}]
    choice = {"id": "cross", "question": "Cross?", "paths": {"pay": "Pay", "wade": "Wade"}}
    beats += [
        {"id": f"{way}s", "path": way, "after": "fog", "text": "Over."} for way in choice["paths"]
    ]
    return {"title": "Ferry", "dilemmas": [choice], "beats": beats, **more}


def crowded_story(entities, added=0):
    """A third each of places, people in them, and things that they carry."""
    names = words((entities + added) // 3)
    return story(
        player="wren",
        locations={f"at_{name}": {"name": f"{name.title()} Yard"} for name in names},
        characters={"wren": {"name": "Wren", "at": f"at_{names[0]}"}}
        | {name: {"at": f"at_{name}", "carries": [f"{name}_key"]} for name in names},
        objects={f"{name}_key": {"name": f"{name} key"} for name in names},
    )
