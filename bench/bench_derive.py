"""The time to derive and print equations, from a dumbbell to a long train."""

import subprocess
import sys
import tempfile
from pathlib import Path

from measure import measure, model, row

FAMILIES = Path(__file__).with_name("families.py")


def main() -> None:
    for name in ("skidding_cart_sleigh", "ziegler_pendulum", "andrews_mechanism"):
        row(f"derive {name}", measure(["derive", model(name)]))
    with tempfile.TemporaryDirectory() as folder:
        for links in (3, 12, 120):
            path = Path(folder) / f"train{links}.skid"
            command = [sys.executable, str(FAMILIES), "train", str(links)]
            path.write_bytes(subprocess.check_output(command))
            row(f"derive a train of {links} links", measure(["derive", str(path)]))


if __name__ == "__main__":
    main()
