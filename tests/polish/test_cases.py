"""The graphs in tests/cases, and those of the corpus."""

import json
import sqlite3
from contextlib import closing

import pytest

from fablewire.shared.errors import Refusal
from tests.polish.brute import assert_playable, playthroughs, told
from tests.polish.stories import compiled, faults, from_graph
from tests.support.game import FERRY

GRAPHS = FERRY.parent / "stories"


def graph(name):
    return json.loads((GRAPHS / f"{name}.json").read_bytes())


def polished(name):
    return compiled(graph(name), accept_splits=name.startswith("split"))


def reads(name, *paths):
    beats = told(polished(name), *(f"path::{path}" for path in paths))
    return [beat.removeprefix("beat::") for beat in beats]


def home(playbook, beat):
    return next(p for p in playbook.passages if f"beat::{beat}" in p.beats and p.kind == "scene")


@pytest.mark.parametrize(
    "name",
    [p.stem for p in sorted(GRAPHS.iterdir()) if not p.stem.startswith(("refuse", "one-path"))],
)
def test_every_arc_can_be_played(name):
    assert_playable(from_graph(graph(name)), polished(name))


@pytest.mark.parametrize(
    ("name", "code", "named"),
    [
        ("refuse-cycle", "FW201", ["dock", "purse", "road"]),
        ("refuse-no-opening", "FW204", ["purse", "quarrel"]),
        ("refuse-path-without-beats", "FW203", ["path::refuse", "purse"]),
        ("refuse-play-after-ending", "FW206", ["purse", "town"]),
        ("refuse-rivals-in-one-scene", "FW208", ["purse", "quarrel"]),
        ("split-needs-a-decision", "FW301", ["trial", "q0", "q3"]),
    ],
)
def test_a_broken_graph_is_refused_with_its_cause(name, code, named):
    (fault,) = faults(graph(name))
    assert fault.code == code
    assert fault.node in graph(name)["nodes"]
    assert all(word in fault.message for word in named)


def test_a_shortcut_edge_skips_nothing():
    assert reads("shortcut-edge", "pay") == ["dock", "queue", "purse", "ferry"]
    assert reads("shortcut-edge", "refuse") == ["dock", "quarrel"]
    assert len({choice.to for choice in polished("shortcut-edge").choices}) == 2


def test_the_choice_is_at_the_fork_however_late_the_commit():
    playbook = polished("late-commit")
    offered = playbook.exits(home(playbook, "dock").id)
    assert [(c.label, c.grants[0], c.requires) for c in offered] == [
        ("Choose to pay", "path::pay", ()),
        ("Choose to refuse", "path::refuse", ()),
    ]


def test_a_trunk_filed_under_one_path_is_read_by_all():
    assert reads("one-path-per-beat", "pay") == ["dock", "demand", "ferry"]
    assert reads("one-path-per-beat", "refuse") == ["dock", "demand", "ford"]
    assert reads("one-path-per-beat-rejoin", "pay") == ["dock", "demand", "ferry", "bank"]
    assert reads("one-path-per-beat-rejoin", "refuse") == [
        "dock",
        "demand",
        "ford",
        "reeds",
        "bank",
    ]


@pytest.mark.parametrize("name", ["both-children-are-played", "two-first-beats"])
@pytest.mark.parametrize("path", ["pay", "refuse"])
def test_two_children_are_not_a_choice(name, path):
    assert {"dock", "inn"} <= set(reads(name, path, "burn"))


def test_both_tails_of_a_diamond_offer_the_next_fork():
    playbook = polished("fork-after-diamond")
    for tail in ("purse", "quarrel"):
        offered = {choice.grants[0] for choice in playbook.exits(home(playbook, tail).id)}
        assert offered == {"path::deliver", "path::burn"}


def test_light_residue_speaks_of_its_own_path():
    playbook = polished("light-residue")
    bank = home(playbook, "bank")
    assert bank.feasibility == "residue"
    assert {each.requires: each.summary for each in playbook.residue(bank.id)} == {
        (f"path::{path}",): f"The river remembers: {path}. The river remembers: {path} 2."
        for path in ("pay", "refuse")
    }
    assert all(each.entities == bank.entities for each in playbook.residue(bank.id))
    held = playthroughs(playbook, "path::pay")["flags"]
    assert held == {"path::pay", "state_flag::pay", "state_flag::pay_2"}


def test_heavy_residue_makes_a_variant_for_each_path():
    playbook = polished("heavy-residue")
    bank = home(playbook, "bank")
    pay, refuse = playbook.variants(bank.id)
    assert pay.entities == refuse.entities == bank.entities != ()
    assert pay.beats == bank.beats
    for variant, own, other in ((pay, "pay", "refuse"), (refuse, "refuse", "pay")):
        assert variant.requires == (f"path::{own}",)
        assert own in variant.colour
        assert other not in variant.summary
        assert "Wren comes" not in variant.colour


def test_an_intersection_is_one_passage_only_if_everyone_reads_all_of_it():
    playbook = polished("intersection-on-one-side")
    assert home(playbook, "inn") == home(playbook, "dock")
    assert home(playbook, "purse") != home(playbook, "town")
    (warning,) = (each for each in playbook.warnings if each.code == "FW214")
    assert '"beat::purse" and "beat::town"' in warning.message


def test_a_fork_may_go_three_ways():
    playbook = polished("three-way-fork")
    assert len(playbook.exits(playbook.start)) == 3


def test_a_clue_opens_a_path():
    assert reads("clue-gates-a-path", "pay", "deliver")[-1] == "door"
    offer = playthroughs(polished("clue-gates-a-path"), "path::refuse", "path::deliver")["stopped"]
    assert [choice["label"] for choice in offer] == ["Choose to burn"]


@pytest.mark.parametrize("name", ["optional-beat", "own-beat-after-rejoin"])
def test_only_a_player_who_paid_is_done_the_favour(name):
    assert reads(name, "pay")[-3:] == ["bank", "favour", "road"]
    assert reads(name, "refuse")[-2:] == ["bank", "road"]


def test_never_meeting_a_dilemma_has_its_own_variant():
    playbook = polished("nested-dilemma")
    variants = playbook.variants(home(playbook, "bank").id)
    assert [v.requires for v in variants] == [("path::bet",), ("path::fold",), ("path::refuse",)]


def test_an_accepted_split_stays_one_passage():
    playbook = polished("split-needs-a-decision")
    trial = home(playbook, "trial")
    assert trial.feasibility == "structural_split"
    assert not playbook.variants(trial.id) + playbook.residue(trial.id)
    assert trial.irrelevant_flags == ()


def found_in(document):
    try:
        return compiled(document).warnings
    except Refusal as refusal:
        return refusal.problem.diagnostics


@pytest.mark.parametrize("kind", ["predecessor", "belongs_to", "has_consequence", "derived_from"])
def test_a_misspelt_edge_is_named_whatever_else_follows_from_it(kind):
    document = graph("nested-dilemma")
    edge = next(each for each in document["edges"] if each["type"] == kind)
    edge["type"] = kind[:3] + kind[4:]
    (warning,) = (each for each in found_in(document) if each.code == "FW105")
    assert (warning.node, warning.fix) == (edge["from"], f'Did you mean "{kind}"?')


def test_an_edge_of_a_like_name_between_other_kinds_of_node_is_ignored():
    document = graph("nested-dilemma")
    edge = next(each for each in document["edges"] if each["type"] == "belongs_to")
    document["edges"].append({**edge, "type": "predecessors"})
    assert found_in(document) == polished("nested-dilemma").warnings


def as_database(document, path, journal="delete"):
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            f"""PRAGMA journal_mode = {journal};
            CREATE TABLE nodes (node_id TEXT PRIMARY KEY, type TEXT, data JSON);
            CREATE TABLE edges (rowid INTEGER PRIMARY KEY, edge_type, from_id, to_id, data JSON);
            CREATE TABLE meta (key TEXT PRIMARY KEY, value JSON);"""
        )
        for key, node in document["nodes"].items():
            row = (key, node["type"], json.dumps(node))
            database.execute("INSERT INTO nodes VALUES (?, ?, ?)", row)
        add_edge = "INSERT INTO edges VALUES (NULL, :type, :from, :to, NULL)"
        database.executemany(add_edge, document["edges"])
        for key, value in document["meta"].items():
            database.execute("INSERT INTO meta VALUES (?, ?)", (key, json.dumps(value)))
    return path.read_bytes()


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_graph_database_gives_what_its_json_gives(tmp_path, journal):
    database = as_database(graph("nested-dilemma"), tmp_path / "graph.db", journal)
    assert compiled(database).to_bytes() == polished("nested-dilemma").to_bytes()


def test_a_damaged_or_foreign_database_is_refused(tmp_path):
    database = as_database(graph("nested-dilemma"), tmp_path / "graph.db")
    with closing(sqlite3.connect(":memory:")) as endless:
        endless.executescript(
            """CREATE TABLE edges (edge_type, from_id, to_id);
            CREATE VIEW nodes AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n)
            SELECT i AS node_id, i AS type, i AS data, i AS rowid FROM n;"""
        )
        for broken in (database[:5000], database[:16], endless.serialize()):
            assert [fault.code for fault in faults(broken)] == ["FW006"]


def test_older_names_and_references_with_no_scope_are_understood():
    text = json.dumps(graph("heavy-residue"))
    for new, old in {
        '"predecessor"': '"sequenced_after"',
        '"type": "state_flag"': '"type": "codeword"',
        '"type": "derived_from"': '"type": "tracks"',
        '"dilemma_role"': '"convergence_policy"',
        '"dilemma_id": "dilemma::': '"dilemma_id": "',
        '"when": ["state_flag::': '"when": ["',
        '"entities": ["character::': '"entities": ["',
    }.items():
        assert new in text
        text = text.replace(new, old)
    assert compiled(text) == polished("heavy-residue")


def test_a_graph_gives_its_player_and_places():
    document = graph("late-commit")
    document["nodes"]["location::quay"] = {"type": "entity", "category": "location"}
    document["nodes"]["character::bram"]["disposition"] = "cut"
    document["nodes"]["beat::dock"]["entities"] += ["location::quay", "character::bram"]
    playbook = compiled(document)
    assert playbook.world.player_id == "character::wren"
    assert playbook.passage(playbook.start).location == "location::quay"
    assert "character::bram" not in playbook.to_bytes().decode()


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (lambda g: g["nodes"]["beat::dock"].pop("summary"), "FW101"),
        (lambda g: g["nodes"]["dilemma::toll"].pop("dilemma_role"), "FW101"),
        (lambda g: [g["nodes"].pop(f"state_flag::{key}") for key in ("pay", "pay_2")], "FW101"),
        (lambda g: g["nodes"].pop("beat::purse"), "FW104"),
        (lambda g: g["nodes"]["path::pay"].update(requires="path::nowhere"), "FW104"),
        (lambda g: g.update(nodes=[]), "FW006"),
    ],
)
def test_a_graph_is_held_to_the_entry_contract(damage, code):
    document = graph("light-residue")
    damage(document)
    assert {fault.code for fault in faults(document)} == {code}


def test_every_graph_of_the_corpus_can_be_played(corpus):
    paths = sorted((corpus / "stories").glob("*.json"))
    assert paths
    for path in paths:
        playbook = compiled(path.read_bytes())
        assert_playable(from_graph(json.loads(path.read_bytes())), playbook)
        if path.with_suffix(".db").exists():
            assert compiled(path.with_suffix(".db").read_bytes()) == playbook
