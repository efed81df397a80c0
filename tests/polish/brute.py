"""A player that tries every arc, one by one. It shares no code with polish or the play rule."""

import json
from functools import cache
from itertools import product
from random import Random


def arcs_of(story):
    forks = [list(d["paths"]) for d in story.get("dilemmas", {}).values() if len(d["paths"]) > 1]
    return [set(arc) for arc in product(*forks)]


def beats_on(story, arc):
    """Whatever they require."""
    beats = {beat["id"]: beat for beat in story["beats"]}
    rivals = {p for d in story["dilemmas"].values() if len(d["paths"]) > 1 for p in d["paths"]}
    children = {key: [] for key in beats}
    for beat in story["beats"]:
        for parent in beat["after"]:
            children[parent].append(beat["id"])

    @cache
    def reached(key):
        sides = rivals.intersection(beats[key].get("path", ()))
        after = beats[key]["after"]
        return (not sides or sides & arc) and (not after or any(map(reached, after)))

    @cache
    def kept(key):
        needed = beats[key].get("path") or not children[key] or any(map(kept, children[key]))
        return reached(key) and needed

    return {key for key in beats if kept(key)}


def endings_of(story):
    parents = {parent for beat in story["beats"] for parent in beat["after"]}
    return {beat["id"] for beat in story["beats"]} - parents


def play(book, arc, chance=None):
    """The passages read and flags held, taking the arc's paths. `stopped` if one is not open."""
    every_path = {path["id"] for dilemma in book["dilemmas"] for path in dilemma["paths"]}
    at, flags, read = book["start"], set(), []
    while True:
        fitting = [p for p in book["passages"] if flags >= set(p["requires"])]
        (base,) = (p for p in book["passages"] if p["id"] == at)
        variants = [p for p in fitting if p["variant_of"] == at]
        assert len(variants) == any(p["variant_of"] == at for p in book["passages"]), at
        read += [p for p in fitting if p["precedes"] == at] + (variants or [base])
        offer = [c for c in book["choices"] if c["from"] == at and flags >= set(c["requires"])]
        assert bool(offer) != base["ending"], at
        assert len({choice["label"].casefold() for choice in offer} - {""}) == len(offer), at
        ours = [choice for choice in offer if every_path & set(choice["grants"]) <= arc]
        if not ours:
            return {"read": read, "flags": flags, "stopped": offer}
        choice = chance.choice(ours) if chance else ours[0]
        at, flags = choice["to"], flags | set(choice["grants"])


def playthroughs(playbook, *paths):
    return play(json.loads(playbook.to_bytes()), set(paths))


def told(playbook, *paths):
    """The ids of the beats that a player of these paths reads, residue aside."""
    read = playthroughs(playbook, *paths)["read"]
    return [beat for passage in read if not passage["precedes"] for beat in passage["beats"]]


def assert_playable(story, playbook, *, reordered=False):
    book, chance = json.loads(playbook.to_bytes()), Random(0)
    beats = {beat["id"]: beat for beat in story["beats"]}
    paths = {key: path for d in story["dilemmas"].values() for key, path in d["paths"].items()}
    dilemma_of = {key: name for name, d in story["dilemmas"].items() for key in d["paths"]}
    path_of = {beat["id"]: beat["paths"] for beat in book["beats"]}
    seen = set()
    for arc in arcs_of(story):
        outcome = play(book, arc, chance)
        taken = outcome["flags"] & paths.keys()
        assert taken <= arc
        assert all(set(paths[key].get("requires", ())) <= taken for key in taken)
        seen |= {beat for passage in outcome["read"] for beat in passage["beats"]}
        if outcome["stopped"]:
            forks = {dilemma_of.get(flag) for c in outcome["stopped"] for flag in c["grants"]}
            wanted = [key for key in arc if dilemma_of[key] in forks]
            assert any(set(paths[key].get("requires", ())) - taken for key in wanted), arc
            continue
        order = [key for passage in outcome["read"] for key in passage["beats"] if key in beats]
        due = {key for key in beats_on(story, arc) if set(beats[key].get("requires", ())) <= taken}
        assert sorted(order) == sorted(due), arc
        assert [key for key in order if key in endings_of(story)] == order[-1:]
        place = {key: n for n, key in enumerate(order)}
        assert reordered or all(
            place.get(parent, -1) < place[key] for key in order for parent in beats[key]["after"]
        )
        residue = [path_of[p["beats"][0]][0] for p in outcome["read"] if p["precedes"]]
        assert len(set(residue)) == len(residue)
        assert set(residue) <= taken
    left_out = beats.keys() - {key for passage in book["passages"] for key in passage["beats"]}
    assert beats.keys() - seen == left_out
    assert len(left_out) == sum(warning["code"] == "FW210" for warning in book["warnings"])
