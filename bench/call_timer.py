"""The time of one call of a right-hand side in C, measured alike for skid and its peers."""

import pathlib
import subprocess
import tempfile

# Each call's input depends on the last one's output, so calls cannot overlap.
TIMER = r"""
#include <stdio.h>
#include <time.h>
int main(void) {
  double y[D], d[D], y0[] = {Y}, p[] = {P}, best = 1e300;
  SETUP;
  for (int i = 0; i < D; i++) y[i] = y0[i];
  CALL;
  for (int i = 0; i < D; i++) printf("%.17g ", d[i]);
  for (int pass = 0; pass < 5; pass++) {
    long calls = 0; clock_t start = clock(), used;
    do for (int k = 0; k < 5000; k++, calls++) {
      for (int i = 0; i < D; i++) y[i] = y0[i] + 1e-9 * d[i];
      CALL;
    } while ((used = clock() - start) < CLOCKS_PER_SEC / 25);
    double ns = 1e9 * used / CLOCKS_PER_SEC / calls;
    if (ns < best) best = ns;
  }
  printf("%g\n", best);
}
"""


def probe_state(dimension: int) -> list[float]:
    return [(-1) ** i * (i + 4) / 8 for i in range(dimension)]


def time_rhs(
    files: dict[str, str], head: str, call: str, y: list[float], p: list[float], setup: str = ""
) -> tuple[list[float], float]:
    """Compiles the files with gcc -O2; returns the rates at y, and the nanoseconds of a call."""
    macros = {"D": len(y), "Y": str(y)[1:-1], "P": str(p)[1:-1], "CALL": call, "SETUP": setup}
    main = head + "\n" + "".join(f"#define {k} {v}\n" for k, v in macros.items()) + TIMER
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {**files, "main.c": main}.items():
            pathlib.Path(folder, name).write_text(text)
        sources = [name for name in files if name.endswith(".c")]
        command = ["gcc", "-O2", *sources, "main.c", "-lm", "-o", "timer"]
        subprocess.run(command, cwd=folder, check=True)
        # Now and then a whole process runs at half speed.
        runs = [subprocess.check_output([f"{folder}/timer"]).split() for _ in range(3)]
    return [float(rate) for rate in runs[0][:-1]], min(float(run[-1]) for run in runs)
