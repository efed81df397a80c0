"""Scores extraction on labelled passages: precision and recall for each kind of change.

    python -m benchmarks.extraction [--misses] [PASSAGES.yaml]

It uses the extractor's model if one is set, and the rules if not. A change is right if its kind and
ids are those of a label; the wording of a feeling or a goal is not compared.
"""

import argparse
import asyncio
from pathlib import Path

from benchmarks.table import row
from fablewire.shared.model.client import open_model
from fablewire.shared.settings import Settings
from tests.support.scoring.extraction import PASSAGES, evaluate, table


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("passages", nargs="?", type=Path, default=PASSAGES)
    parser.add_argument("--misses", action="store_true", help="list each wrong or missing change")
    options = parser.parse_args()
    settings = Settings()
    model = open_model(settings, "extractor")
    try:
        outcomes = await evaluate(options.passages, model, settings)
    finally:
        if model:
            await model.close()
    for each in outcomes:
        if options.misses and (each.expected != each.found or each.skipped):
            print(" ".join(each.text.split()))
            wrong, missed = sorted(each.found - each.expected), sorted(each.expected - each.found)
            print(f"    {each.skipped or f'wrong: {wrong}  missed: {missed}'}")
    skipped = sum(each.skipped is not None for each in outcomes)
    print(f"{model.name if model else 'The rules'}: {len(outcomes)} passages, {skipped} skipped")
    print(table(outcomes))
    right = sum(len(each.expected & each.found) for each in outcomes)
    found, labels = (sum(len(getattr(o, part)) for o in outcomes) for part in ("found", "expected"))
    reader = model.name if model else "rule"
    row(f"Extraction by {reader}", f"precision {right} of {found}, recall {right} of {labels}")


if __name__ == "__main__":
    asyncio.run(main())
