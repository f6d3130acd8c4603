"""How to build each example port. A missing compiler is an error, never a skip."""

import platform
import subprocess

from rlref.conformance.subjects.shared.clauses import SPEC

PORTS = SPEC / "ports"
C = [
    "cc",
    "-std=c11",
    "-O2",
    "-Wall",
    "-Wextra",
    "-Werror",
    PORTS / "c/algorithms.c",
    PORTS / "c/port.c",
    "-lm",
]
FMA = ["-mfma"] if platform.machine() in ("x86_64", "AMD64") else []
BUILDS = {
    "c": [*C, "-ffp-contract=off"],
    "c-fma": [*C, "-ffp-contract=fast", *FMA],
    "c-float32": [*C, "-DFLOAT32"],
    "rust": ["rustc", "--edition", "2021", "-O", "-D", "warnings", PORTS / "rust/port.rs"],
    "javascript": None,
}


def build(name, folder):
    """The command that runs the port."""
    if BUILDS[name] is None:
        return ["node", PORTS / "javascript/port.mjs"]
    subprocess.run([*BUILDS[name], "-o", folder / name], check=True)
    return [folder / name]
