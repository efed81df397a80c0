"""Inputs that once stalled the server, for the tests and the benchmark of its limits."""

import hashlib
import json
from itertools import islice, product
from string import ascii_lowercase

TEMPLATES = {
    "nested loops": "{% for a in range(99999) %}{% for b in range(99999) %}"
    "{% endfor %}{% endfor %}",
    "a wide text": "{{ 'x' | center(300000000) }}",
    "a text that doubles": "{% set kept = namespace(text='x') %}{% for n in range(30) %}"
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


def sealed(save):
    """A save that has been altered, with the checksum to match."""
    content = {key: value for key, value in save.items() if key != "checksum"}
    checksum = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
    return json.dumps(content | {"checksum": checksum}).encode()


def long_save(save, turns, prose_chars):
    """The save's first turn, which must be settled, followed by copies of it."""
    first, prose = save["turns"][0], ("The heron waits. " * prose_chars)[:prose_chars]
    told = [first]
    for number in range(2, turns + 1):
        turn = first["turn"] | {
            "id": f"turn_{number}",
            "parent_id": told[-1]["turn"]["id"],
            "number": number,
            "dialogue_chunks": [{"text": prose}],
        }
        told.append(first | {"turn": turn})
    return save | {"turns": told, "head_id": told[-1]["turn"]["id"]}
