"""Bundles the studio's libraries from npm. It needs only the standard library, and Node.js.

Each `NAME.js` in this folder names what the studio uses of a library, and becomes
`services/gateway/web/bundled/NAME.js`. That folder is whole and up to date, or else it is absent.
"""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Final

HERE: Final = Path(__file__).resolve().parent
OUT: Final = HERE.parent / "services/gateway/web/bundled"
_ENTRIES: Final = sorted(HERE.glob("*.js"))
_STAMP: Final = OUT / "digest.txt"
_NPM_SECONDS: Final = 180


class NotBundledError(Exception):
    """Why the bundles cannot be made here."""


def build() -> None:
    sources = [*_ENTRIES, HERE / "package.json", HERE / "build.py"]
    digest = hashlib.sha256(b"".join(each.read_bytes() for each in sources)).hexdigest()
    if _STAMP.exists() and _STAMP.read_text() == digest:
        return
    shutil.rmtree(OUT, ignore_errors=True)
    _npm("install")
    _npm("run", "bundle")
    (OUT / "LICENSES.txt").write_text(_notices(), encoding="utf-8")
    for entry in _ENTRIES:
        # The type checker reads this in place of the bundle, and so finds the library's own types.
        (OUT / f"{entry.stem}.d.ts").write_text(
            f'export * from "../../../../bundles/{entry.name}";'
        )
    _STAMP.write_text(digest)


def _npm(*words: str) -> None:
    npm = shutil.which("npm")
    if not (npm and shutil.which("node")):
        raise NotBundledError("Node.js and npm are not on the PATH.")
    try:
        done = subprocess.run([npm, *words], cwd=HERE, capture_output=True, timeout=_NPM_SECONDS)
    except subprocess.TimeoutExpired:
        raise NotBundledError(f"`npm {words[0]}` took over {_NPM_SECONDS} seconds.") from None
    if done.returncode:
        raise NotBundledError(f"`npm {words[0]}` failed.\n{done.stderr.decode(errors='replace')}")


def _notices() -> str:
    """The licence of every library. Since package.json pins them all, it lists them all."""
    libraries = json.loads((HERE / "package.json").read_bytes())["dependencies"]
    notices = []
    for name, version in libraries.items():
        (licence,) = (HERE / "node_modules" / name).glob("LICEN[CS]E*")
        notices.append(f"{name} {version}\n\n{licence.read_text(encoding='utf-8').strip()}\n")
    return f"\n{'-' * 80}\n\n".join(notices)


if __name__ == "__main__":
    try:
        build()
    except NotBundledError as error:
        sys.exit(f"The studio's editor and map layout were not bundled: {error}")
