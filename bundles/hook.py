"""Makes the bundles whenever the package is built or installed."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Bundles(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if subprocess.run([sys.executable, Path(self.root, "bundles/build.py")]).returncode == 0:
            return
        # An install builds only a wheel, and must not need Node.js. A release begins with an sdist,
        # which carries the bundles to the wheel that is built from it.
        if self.target_name == "sdist":
            self.app.abort("A release must have the studio's libraries, so no sdist was built.")
        self.app.display_warning("This build's studio will have a plain text area and a plain map.")
