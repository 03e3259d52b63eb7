"""Derivation and generated code against SymPy and CasADi, and the time that gen takes.

The peers run in $SKID_PEER_PYTHON (see peer_derive.py); one that is absent is named and skipped.
Every parameter is a symbol on both sides. A derivation runs from the model to the right-hand side's
C inside one process; "all files" is the whole of gen's output, which the peers do not write. Calls
are compiled by gcc -O2. A ratio above 1 means that skid is the better.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from call_timer import probe_state, time_rhs
from families import FAMILIES, model_text
from measure import SKID, measure, row

Figures = dict[str, float]
PEERS = {"sympy": "SymPy", "casadi": "CasADi", "recursive": "by hand"}


def run_peer(peer: str, family: str, n: int) -> Figures | None:
    python = os.environ.get("SKID_PEER_PYTHON", sys.executable)
    command = [python, "-B", str(Path(__file__).with_name("peer_derive.py")), peer, family, str(n)]
    try:
        done = subprocess.run(command, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return dict(json.loads(done.stdout))


def best_of_peer(peer: str, family: str, n: int) -> Figures | None:
    """skid's figures are the best of several runs, so a quick peer's are too."""
    runs = [run_peer(peer, family, n) for _ in range(3 if peer == "casadi" else 1)]
    found = [figures for figures in runs if figures]
    return {key: min(figures[key] for figures in found) for key in found[0]} if found else None


def derive(family: str, n: int) -> Figures:
    program = Path(SKID).with_name("bench_codegen")
    return dict(json.loads(subprocess.check_output(program, input=model_text(family, n).encode())))


def time_calls(family: str, n: int) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        command = [SKID, "gen", "-", "--name", "model", "-o", folder]
        text = model_text(family, n).encode()
        subprocess.run(command, input=text, capture_output=True, check=True)
        files = {path.name: path.read_text() for path in Path(folder).iterdir()}
    y = probe_state(int(re.findall(r"MODEL_DIM = (\d+)", files["model.h"])[0]))
    defaults = re.findall(r"model_param_defaults\[\] = \{([^}]*)", files["model.c"])[0]
    p = [float(value) for value in defaults.split(",")]
    head = '#include "model.h"\nstatic double prepared[MODEL_PREPARED];'
    calls = {"ns_per_call": "rhs(0, y, d, p)", "prepared_ns": "rhs_prepared(0, y, d, prepared)"}
    return {
        key: time_rhs(files, head, f"model_{call}", y, p, "model_prepare(p, prepared)")[1]
        for key, call in calls.items()
    }


def against(peers: dict[str, Figures], key: str, ours: float, scale: float = 1) -> str:
    return "; ".join(
        f"{PEERS[peer]} {scale * figures[key]:.4g} ({figures[key] / ours:.2f} times)"
        for peer, figures in peers.items()
        if (peer, key) != ("recursive", "seconds")
    )


def compare(family: str, n: int) -> Figures:
    ours = derive(family, n) | time_calls(family, n)
    peers = {peer: figures for peer in PEERS if (figures := best_of_peer(peer, family, n))}
    absent = ", ".join(name for peer, name in PEERS.items() if peer not in peers)
    print(f"{family}({n})" + (f": skipped {absent}; set $SKID_PEER_PYTHON" if absent else ""))
    lines = (
        ("derivation, ms", "seconds", 1e3, "all files", "files_seconds"),
        ("operations", "ops", 1, "prepared", "prepared_ops"),
        ("a call, ns", "ns_per_call", 1, "prepared", "prepared_ns"),
    )
    for label, key, scale, aside, aside_key in lines:
        cells = f"{scale * ours[key]:.4g} ({aside} {scale * ours[aside_key]:.4g})"
        print(f"  {label:<16}{cells:<28}{against(peers, key, ours[key], scale)}", flush=True)
    return ours


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for n, seconds, megabytes in ((12, 0.05, None), (120, 5, 500)):
            model = Path(folder, "train.skid")
            model.write_text(model_text("train", n))
            row(f"gen, train({n})", measure(["gen", str(model), "-o", folder]), seconds, megabytes)
    for family in FAMILIES:
        twelve = [compare(family, n) for n in (1, 2, 3, 6, 12)][-1]["ops"]
        long = derive(family, 48)["ops"]
        print(f"{family}(48): {long} operations, {long / twelve:.2f} times those of 12 links")


if __name__ == "__main__":
    main()
