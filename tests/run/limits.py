"""Races under memory limits, in a guest: the host's cgroups and swap are left alone."""

import json
import shlex

import guest
import tool
from fixtures import WORKER

CGROUP = ("--cgroup", guest.CGROUP)


def race_in_guest(races, *, programs=(), prelude="", **options):
    """Runs `gauntlet compare` with each named list of arguments, and returns a Run for each name,
    with the groups that were left behind."""
    script = [prelude]
    for name, arguments in races.items():
        command = shlex.join(map(str, [tool.GAUNTLET, "compare", "--export-json",
                                       f"/out/{name}.json", *arguments]))
        script.append(f"{command} >/out/{name}.text 2>&1; echo $? >/out/{name}.status")
    script.append("find /sys/fs/cgroup -name 'gauntlet-*'")
    private = tool.BUILD / "lib" / "gauntlet"
    parts = [private / name for name in ("gauntlet-launch", "libgauntlet-proof.so",
                                         "libclassic-first-fit.so")]
    outcome = guest.run("\n".join(script), programs=[tool.GAUNTLET, WORKER, *parts, *programs],
                        cgroup=True, **options)
    runs = {name: tool.Run(int(outcome.files[f"{name}.status"]),
                           outcome.files[f"{name}.text"].decode(), "",
                           json.loads(outcome.files.get(f"{name}.json", "null")))
            for name in races}
    return runs, outcome.output.split()
