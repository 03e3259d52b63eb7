"""Times the report and the atlas, and checks the atlas's verdicts against long runs.

A gap that is O(eps) for all time stays the same multiple of eps when eps shrinks tenfold and the
run grows tenfold.  The gap of a motion that drifts does not.
"""

import csv
import subprocess
import tempfile
from pathlib import Path

from measure import SKID, measure, model, row

EPSILONS = (1e-3, 1e-4)
GROUPS = {
    "velocities": ("alpha", "beta", "omega", "len_1_dot"),
    "positions": ("x", "y", "theta", "len_1"),
}
Table = list[dict[str, str]]


def times(eps: float) -> list[float]:
    """From after the layer to 1/eps, closer at first."""
    return [t for t in (0.1 * 1.03**k for k in range(500)) if t < 1 / eps]


def run(text: str, eps: float, *options: str) -> Table:
    command = [SKID, "run", "-", "--set", f"eps={eps}", "--tol", "1e-13", *options]
    command += ["--at", ",".join(f"{t:.5g}" for t in times(eps))]
    result = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    return list(csv.DictReader(result.stdout.splitlines()))


def gap(skidding: Table, ideal: Table, columns: tuple[str, ...]) -> float:
    shared = [name for name in columns if name in skidding[0] and name in ideal[0]]
    return max(abs(float(a[c]) - float(b[c])) for a, b in zip(skidding, ideal) for c in shared)


def measured_verdicts(text: str) -> dict[str, str]:
    ideal = run(text, min(EPSILONS), "--ideal", "--kick")
    tables = [run(text, eps) for eps in EPSILONS]
    verdicts = {}
    for group, columns in GROUPS.items():
        coarse, fine = (gap(t, ideal, columns) / eps for t, eps in zip(tables, EPSILONS))
        verdicts[group] = "drifts" if fine > 1.2 * coarse + 1e-3 else "shadows"
    return verdicts


def starts(path: Path) -> list[str]:
    """The model at each of its starts."""
    head, *lines = path.read_text().replace("# or: ", "").split("start A'")
    return [head + "start A'" + line for line in lines]


def check(folder: Path) -> None:
    agreed = total = 0
    for entry in csv.DictReader((folder / "atlas.csv").read_text().splitlines()):
        if not entry["velocities"]:
            continue
        for index, text in enumerate(starts(folder / f"{entry['name']}.skid")):
            for group, found in measured_verdicts(text).items():
                claims = entry[group].split(" / ")
                claim = claims[index % len(claims)]
                total += 1
                agreed += claim == found
                if claim != found:
                    print(f"{entry['name']}, start {index + 1}, {group}: {claim}; runs: {found}")
    print(f"{agreed} of the atlas's {total} verdicts agree with runs at eps = {EPSILONS}")


def main() -> None:
    for name in ("skidding_cart_sleigh", "skidding_double_spear", "skidding_chaplygin_sleigh"):
        row(f"report, {name}", measure(["report", model(name)]), 3)
    with tempfile.TemporaryDirectory() as folder:
        row("atlas", measure(["atlas", "-o", folder], repeats=1), 40, 500)
        check(Path(folder))


if __name__ == "__main__":
    main()
