"""A small world to read scenes against, and short ways to say what a reading found."""

from fablewire.extractor.reading import read_scene
from fablewire.shared.messages.extraction import Scene
from fablewire.shared.settings import Settings
from fablewire.shared.turns import Action, DialogueChunk
from fablewire.shared.world import Character, Item, Location, OpenLoop, Secret, World

ENTITIES = (
    Character(id="wren", name="Wren", location_id="dock", goals=("Cross the river by dawn",)),
    Character(id="bram", name="Bram", location_id="dock"),
    Character(
        id="ilse",
        name="Ilse Varn",
        aliases=("the ferrywoman",),
        location_id="mill",
        facts={"eyes": "grey", "age": "52", "birthplace": "Marrow"},
        secrets=(Secret(id="mail", text="She steams open the mail."),),
    ),
    Character(id="odo", name="Odo", location_id="mill", alive=False),
    Location(id="dock", name="the Dock", exits=("inn",), features=("a rusted mooring ring",)),
    Location(id="inn", name="the Heron Inn", exits=("dock", "mill")),
    Location(id="mill", name="the Mill", exits=("inn",)),
    Location(id="abbey", name="the Abbey", exits=("crypt",)),
    Location(id="crypt", name="the Crypt", exits=("abbey",)),
    Location(id="moor", name="the Moor"),
    Item(id="key", name="iron key", place_id="wren"),
    Item(id="tonic", name="tonic", place_id="wren"),
    Item(id="letter", name="sealed letter", place_id="wren", essential=True),
    Item(id="lantern", name="lantern", place_id="dock"),
    Item(id="oar", name="oar", place_id="mill"),
)
WORLD = World(
    player_id="wren",
    entities={entity.id: entity for entity in ENTITIES},
    open_loops={"OL4": OpenLoop(id="OL4", description="Find the brother")},
)


def scene_of(prose, **others):
    chunks = [DialogueChunk(text=prose)] if isinstance(prose, str) else prose
    given = {"action": Action(kind="scene"), "world": WORLD, "witnesses": ("wren", "bram")}
    return Scene(prose=chunks, **given | others)


async def no_past(query, witness):
    return ()


async def read(prose, *, model=None, settings=None, recall=no_past, **others):
    return await read_scene(scene_of(prose, **others), model, settings or Settings(), recall)


def told(ledger):
    """Each fact as `key>bram`, `tonic gone` or `wren.goals+Sleep`."""

    def one(fact):
        match fact.op:
            case "move":
                return f"{fact.entity_id}>{fact.value}"
            case "use_up":
                return f"{fact.entity_id} gone"
            case "create" | "open_loop":
                return f"{fact.op} {fact.value}"
            case "resolve_loop":
                return f"{fact.entity_id} resolved"
        sign = {"add": "+", "remove": "-"}.get(fact.op, "=")
        return f"{fact.entity_id}.{fact.field}{sign}{fact.value}"

    return [one(fact) for fact in ledger.facts]


def codes(ledger):
    return [finding.code for finding in ledger.findings]
