"""A small port in plain Python that misbehaves in the way named by its first argument."""

import os
import subprocess
import sys
import time

HOW = sys.argv[1]
NEXT = ((0, 1), (2, 0), (1, 3))
HOSTILE = "\x1b[31m</failure>]]>&<script>\x00```\n# heading \udcff"


def reply(word, *numbers):
    if word == "hello":
        return {
            "version": "rlref 2 float64 corridor_step",
            "precision": "rlref 1 half corridor_step",
            "unknown": "rlref 1 float64 corridor_steps",
            "nothing": "rlref 1 float64",
            "banner": "Welcome!",
        }.get(HOW, "rlref 1 float64 corridor_step")
    s = NEXT[int(numbers[0])][int(numbers[1])]
    match HOW:
        case "exit":
            sys.exit("giving up")
        case "hostile":
            sys.exit(HOSTILE)
        case "hang" | "orphan":
            time.sleep(600)
        case "flood" | "flood-log" | "endless":
            stream = sys.stderr if HOW == "flood-log" else sys.stdout
            while True:
                stream.write(("7" if HOW == "endless" else "1 -1 0\n") * 10000)
        case "closes":
            os.close(1)
            time.sleep(600)
    return {
        "echo": " ".join([word, *numbers]),
        "few": f"{s} -1",
        "many": f"{s} -1 0 0",
        "twice": f"{s} -1 {s == 3}\n{s} -1 {s == 3}",
        "comma": f"{s} -1,0 0",
        "nan": f"{s} nan {s == 3}",
        "refuses": f"error {HOSTILE.splitlines()[0]}",
        "spaced": f" \t{s}.0   -1.0E+00 {str(s == 3).lower()} \r",
    }.get(HOW, f"{s} -1 {int(s == 3)}")


if HOW in ("orphan", "leaves-a-child"):
    # The grandchild's parent exits at once, so no walk of the process tree would find it.
    sleeper = (
        "import subprocess, sys; print(subprocess.Popen([sys.executable, '-c', sys.argv[1]]).pid)"
    )
    with open(sys.argv[2], "w") as pids:  # noqa: PTH123
        subprocess.run([sys.executable, "-c", sleeper, "import time; time.sleep(600)"], stdout=pids)
        print(os.getpid(), file=pids)
stdout = open(1, "w", closefd=False)  # noqa: SIM115
for line in sys.stdin:
    print(reply(*line.split()), file=stdout, flush=HOW != "unflushed")
