"""The names in a story's tests, which a rename must follow for them to go on passing."""

from typing import Final

from fablewire.polish.editing.index import PLACES, STEPS, Index, Wanted
from fablewire.polish.editing.story_file import add_effect
from fablewire.polish.editing.trees import Tree, entries_of, keys_of, words_in
from fablewire.polish.reading.fields import listed
from fablewire.polish.reading.syntax.tree import Node, Series

_TAKEN: Final = Wanted((*STEPS, "label"))
_IDS: Final = {
    **dict.fromkeys(("choose", "can", "cannot", "offers"), _TAKEN),
    "rolls": Wanted(("card",)),
    "ending": Wanted(("ending", *PLACES, "beat", "option")),
}
"""Words for a player may stand here too, so only an id as it is spelt is a mention."""
_KEYED_BY: Final = {
    **dict.fromkeys(("state", "set", "free"), Wanted(("variable", "list", *STEPS))),
    "says": Wanted(("character",)),
}


def add_tests(index: Index, path: str) -> None:
    tree = Tree(index, path)
    for test in listed(tree.root):
        _step(tree, test)


def _step(tree: Tree, node: Node) -> None:
    """A test has the keys of a step, and its own `play`."""
    tree.names(node, _TAKEN, is_exact=True)
    for key, _, value in entries_of(node):
        if key in _IDS:
            tree.names(value, _IDS[key], is_exact=True)
        elif key in _KEYED_BY:
            tree.names(Series(0, [*keys_of(value)]), _KEYED_BY[key])
            for name, held in ((x.text, held) for _, x, held in entries_of(value)):
                if key == "state" and tree.index.exactly(name, ("list",)):
                    tree.names(held, Wanted(("item",)), is_exact=True)
        elif key == "enter":
            tree.names(value, Wanted(("hub", *PLACES)))
        elif key == "commands":
            for word in words_in(value):
                tree.name(word, 0, len(word.text.partition("(")[0]), Wanted(("external",)))
        elif key in ("play", "effects"):
            for each in listed(value):
                (_step if key == "play" else add_effect)(tree, each)
