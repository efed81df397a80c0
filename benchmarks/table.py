"""The rows of the one table that `python -m benchmarks` prints."""

HEAD = "| Measure | Figure | Target | |\n|---|---|---|---|"


def row(measure: str, figure: str, target: str = "", met: bool | None = None) -> None:
    verdict = {True: "met", False: "**missed**", None: ""}[met]
    print(f"| {measure} | {figure} | {target} | {verdict} |", flush=True)
