"""Three models for the scripted server: a sensible one, a random one, and a broken one."""

import re
from random import Random
from zlib import crc32

from tests.support.model import Reply


def _numbers(pattern, text):
    found = re.search(pattern, text)
    return [int(n) for n in re.findall(r"\d+", found[1])] if found else []


def sensible(request):
    """Reads the prompt as a model would. Its reply depends on nothing else."""
    task = request.messages[1]["content"]
    mark = crc32(request.messages[0]["content"].encode() + task.encode())
    listed = re.findall(r"^\d+\. (.*)", task, re.MULTILINE)
    match request.shape:
        case "BeatOrder":
            order = list(range(1, len(listed) + 1))
            if not any("commits" in line for line in listed[:2]):
                order[:2] = [2, 1]
            return {"order": order}
        case "Pauses":
            after = _numbers(r"after beat: (.*)", task)[0]
            return {"micro_beats": [{"after": after, "summary": f"A pause ({mark})."}]}
        case "ArcSketch":
            paths = range(1, len(re.findall(r"^Path \d+:", task, re.MULTILINE)) + 1)
            return {
                "start": "Wary at first.",
                "pivots": [{"beat": len(listed), "description": "Comes round."}],
                "ends": [{"path": n, "description": "Changed."} for n in paths],
            }
        case "Relevance":
            return {"beside_the_point": [1]}
        case "PathLabels":
            return {"labels": [f"Dare to {line[:40]} {n}" for n, line in enumerate(listed)]}
        case "OnwardLabel":
            return {"label": "Press on"}
        case "ResidueLine":
            return {"line": f"Still felt: {re.search('chose: (.*)', task)[1][:200]}"}
        case "VariantSketch":
            past = " ".join(re.findall("chose: (.*)", task))[:300]
            return {"colour": f"Coloured by {past}", "summary": f"Retold after {past}"}
    splittable = _numbers(r"two ways into passage (.*?)\.", task)
    diamond = splittable and splittable[0] % 2 == len(listed) % 2
    return {
        "kind": "diamond" if diamond else "sidetrack",
        "passage": splittable[0] if diamond else 2,
        "main_label": "Keep to the road",
        "other_label": "Take the lane",
        "lines": ["Dust rises.", "A gate creaks."],
    }


def at_random(request):
    chance = Random(request.text)

    def value(schema):
        if "$ref" in schema:
            return value(request.schema["$defs"][schema["$ref"].rpartition("/")[2]])
        if "anyOf" in schema:
            return value(schema["anyOf"][chance.random() < 0.1])
        if "enum" in schema:
            return chance.choice(schema["enum"])
        match schema["type"]:
            case "object":
                return {key: value(each) for key, each in schema["properties"].items()}
            case "array":
                length = chance.randint(0, min(3, schema.get("maxItems", 3)))
                return [value(schema["items"]) for _ in range(length)]
            case "null":
                return None
            case "integer":
                return chance.choice([-1, 0, 1, 1, 2, 2, 2, 3, 3, 99])
        odd = [" ", "Continue", "a\0b", "{{ 1/0 }}", "two\nlines", "\ud800x", "李梅"]
        return chance.choice([*odd, *(f"Word {n}" for n in range(9))])

    return value(request.schema)


def garbage(request):
    replies = ["Certainly!", "", "[]", "null", '{"order": [1,', '{"kind": 7, "label": {}}', "\0"]
    return Random(request.text).choice([*replies, Reply("{", finish="length"), Reply(refusal="No")])
