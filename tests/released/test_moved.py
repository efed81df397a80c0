"""Old import paths work for other programs, and the project itself uses none."""

import pickle
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from unittest import mock

import pytest

from fablewire.shared._moved import MODULES, NAMES
from fablewire.shared.api.turns import Offer
from fablewire.shared.domain import play

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "line",
    [
        "from fablewire.polish.gate import decide",
        "from fablewire.shared import play; play.take",
        "from fablewire.memory.store.caches import Worlds",
    ],
)
def test_an_old_path_can_be_the_first_import(line):
    assert subprocess.run([sys.executable, "-c", line]).returncode == 0


def test_a_patch_at_an_old_path_reaches_the_code():
    with mock.patch("fablewire.shared.play.start") as patched:
        assert play.start is patched


def test_a_record_pickled_at_its_old_path_is_read():
    offer = Offer(id="a", label="Go")
    old = pickle.dumps(offer, 0).replace(b"shared.api.turns", b"shared.turns")
    assert b"fablewire.shared.turns" in old
    assert pickle.loads(old) == offer


@pytest.mark.parametrize("module", NAMES)
def test_a_module_answers_for_the_names_that_left_it_and_no_others(module):
    old = import_module(f"fablewire.{module}")
    for name, place in NAMES[module].items():
        home, _, new_name = place.rpartition(".")
        assert name not in vars(old), "It is still there, and needs no entry."
        assert getattr(old, name) is getattr(import_module(f"fablewire.{home}"), new_name)
    with pytest.raises(AttributeError, match="has no attribute 'nothing'"):
        _ = old.nothing


def test_the_source_imports_no_old_path():
    imports = re.compile(r"from fablewire\.(\w+(?:\.\w+)?) import (\w+)")
    used = {
        name
        for folder in ("services", "shared", "client", "cli")
        for file in (ROOT / folder).rglob("*.py")
        for module, first in imports.findall(file.read_text(encoding="utf-8"))
        for name in (module, f"{module}.{first}")
    }
    assert "shared.errors" in used
    assert not used & MODULES.keys()
