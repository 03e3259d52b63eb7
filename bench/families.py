"""The three families of mechanisms on which skid and its peers are compared.

usage: families.py FAMILY N      prints the model

Each is a chain of n rods, P_k = P_(k-1) - l_k exp(i th_k), with a mass m_k at every P_k.

  train       a blade at each P_k, k >= 1, along the rod ahead of it
  skid_train  the same blades, skidding against a friction c
  pendulum    P_0 is fixed, and gravity g acts along -x

The trains start straight, backing up at u0 = -1 with the first rod turning at w0 = 1/2, so that
they jackknife and straighten out. The pendulum starts at rest with every th_k = 2.
"""

import sys

FAMILIES = ("train", "skid_train", "pendulum")


def model_text(family: str, n: int, c: float = 100) -> str:
    """The model with m_k = 1 + k/4, l_k = 1 + k/8 and g = 10 as its defaults."""
    rods = range(1, n + 1)
    masses = rods if family == "pendulum" else range(n + 1)
    lines = [f"param m{k} = {4 + k}/4" for k in masses]
    lines += [f"param l{k} = {8 + k}/8" for k in rods]
    if family == "pendulum":
        lines += ["param g = 10", "point P0 at 0"]
    else:
        lines += [f"param c = {c!r}"] if family == "skid_train" else []
        lines += ["param u0 = -1, w0 = 1/2"]
    lines += [f"mass P{k} = m{k}" for k in masses]
    lines += [f"rod P{k - 1} P{k} length l{k}" for k in rods]
    reach = {k: " + ".join(f"l{j}" for j in range(1, k + 1)) for k in rods}
    if family == "pendulum":
        lines += ["gravity -g"] + [f"start P{k} = -({reach[k]})*exp(2i)" for k in rods]
    else:
        friction = " friction c" if family == "skid_train" else ""
        lines += [f"knife P{k} along P{k - 1} P{k}{friction}" for k in rods]
        lines += ["start P0 = 0"] + [f"start P{k} = -({reach[k]})" for k in rods]
        lines += ["start P0' = u0 + i*l1*w0"]
        lines += [f"start im(P{k}') = 0" for k in rods if friction]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in FAMILIES:
        sys.exit(__doc__)
    print(model_text(sys.argv[1], int(sys.argv[2])), end="")
