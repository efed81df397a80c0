"""JavaScript is linted, and the product's is type-checked, bar the files in unchecked.txt."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PRODUCT = ("services", "shared", "client", "cli", "examples", "bundles")
WEB = "services/gateway/web"
UNCHECKED = {
    line
    for line in (ROOT / "tests/node/unchecked.txt").read_text().splitlines()
    if not line.startswith("#")
}


def scripts(root, *folders):
    found = (
        path.relative_to(root)
        for folder in folders
        for path in (root / folder).rglob("*js")
        if path.suffix in (".js", ".mjs", ".cjs")
    )
    ours = {each.as_posix() for each in found if not {"node_modules", "bundled"} & {*each.parts}}
    return sorted(ours - UNCHECKED)


def problems(node, root):
    files = {"browser": scripts(root, *PRODUCT), "node": scripts(root, "tests/node")}
    return node("check.js", {"root": str(root), **files})


def test_the_javascript_passes_its_checks(node, bundles):
    found = problems(node, ROOT)
    assert not found, "\n".join(found)


def test_every_exempt_file_is_there():
    assert [name for name in UNCHECKED if not (ROOT / name).is_file()] == []


@pytest.mark.slow
def test_each_check_finds_its_fault_in_a_new_file_and_none_in_an_exempt_one(node, tmp_path):
    for name in UNCHECKED:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "tests/node").mkdir(parents=True, exist_ok=True)
    new = {
        f"{WEB}/sound.js": """import { Client } from "./client.js";
            import { button, h } from "./common/dom.js";
            /** @param {string} name */
            export const greet = (name) => document.body.append(h("p", name, button("", close)));
            export const client = new Client();""",
        f"{WEB}/unused.js": "const spare = 1;",
        f"{WEB}/mistyped.js": '/** @type {number} */ export const count = "one";',
        f"{WEB}/untyped.js": "export const twice = (n) => 2 * n;",
        f"{WEB}/misimported.js": 'export { nothing } from "./common/dom.js";',
        "tests/node/untyped.js": "export const twice = (n) => 2 * n * process.argv.length;",
        "tests/node/misplaced.js": "document.close();",
    }
    for name, source in new.items():
        (tmp_path / name).write_text(source)
    assert sorted(each.split(": ")[:2] for each in problems(node, tmp_path)) == [
        [f"{WEB}/misimported.js:1", "TS2305"],
        [f"{WEB}/mistyped.js:1", "TS2322"],
        [f"{WEB}/untyped.js:1", "TS7006"],
        [f"{WEB}/unused.js:1", "no-unused-vars"],
        ["tests/node/misplaced.js:1", "no-undef"],
    ]
