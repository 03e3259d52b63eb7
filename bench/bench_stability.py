"""Times `skid stability` on the shipped models, and on models with 40 states."""

import tempfile
from pathlib import Path

from families import model_text
from measure import measure, model, row

SHIPPED = {
    "trailer": "r=0:2",
    "damped_trailer": "v=0:10",
    "skidding_trailer": "v=0:10",
    "two_axle_trailer": "v=0:20",
    "shaft": "w=0:3",
    "damped_shaft": "w=0:10",
    "flat_shaft": "w=0:3",
    "ziegler_pendulum": "p=0:10",
    "column": "P=0:30",
    "bicycle": "v=0:10",
}


def chain(n: int, length: str = "1") -> str:
    """n unit masses on rods, from a fixed pivot."""
    lines = ["param P = 1/1000, b = 1/10", "point W at -1, A0 at 0"]
    for k in range(1, n + 1):
        lines += [f"mass A{k} = 1", f"rod A{k - 1} A{k} length {length}"]
    return "\n".join(lines) + "\n"


def hinges(n: int) -> str:
    names = ["W"] + [f"A{k}" for k in range(n + 1)]
    return "".join(f"hinge {' '.join(names[k : k + 3])} stiffness 1 damping b\n" for k in range(n))


HANGING = "gravity -i\nsteady theta = -pi/2\n"
LARGE = {
    "20 hanging masses": chain(20) + HANGING,
    "the same, on rods of length sqrt(2)": chain(20, "sqrt(2)") + HANGING,
    "the same, with 41 parameters": model_text("pendulum", 20) + "steady theta = pi\n",
    "20 damped rods under a follower force": chain(20) + hinges(20) + "force A20 = P*(A19 - A20)\n",
    "a train of 19 skidding links": model_text("skid_train", 19) + "steady alpha = 1\n",
}


def main() -> None:
    for name, varied in SHIPPED.items():
        cost = measure(["stability", model(name), "--vary", varied])
        row(f"stability: {name}, with --vary {varied}", cost, 0.1)
    chart = ["--vary", "v=1:20:101", "--vary", "b=0.1:2:101"]
    row("stability: a chart of 101 by 101", measure(["stability", model("damped_trailer"), *chart]))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.skid"
        for label, text in LARGE.items():
            path.write_text(text)
            row(f"stability, 40 states: {label}", measure(["stability", str(path)]), 1, 200)


if __name__ == "__main__":
    main()
