"""Runs `gauntlet tune` on programs whose answer is known, and counts how often it is right."""

import dataclasses
import json
import pathlib
import shlex
import statistics
import subprocess
import sys
import time
from typing import Any

# A recommendation is as good as the planted setting if a separate race puts it within this.
AS_GOOD = 1.05
CHECK_ROUNDS = 15


@dataclasses.dataclass
class Program:
    name: str
    scale: int
    metric: str = "wall"
    planted: str = ""  # glibc's tunables that are known to help


PROGRAMS = [
    Program("arithmetic", 3),
    Program("scratch", 2, planted="glibc.malloc.mmap_threshold=33554432:"
                                  "glibc.malloc.trim_threshold=268435456"),
    Program("table", 4, planted="glibc.malloc.hugetlb=1"),
    Program("workers", 3, "peak-rss", "glibc.malloc.arena_max=1"),
]


def gauntlet(build: pathlib.Path, program: Program, *arguments: str) -> Any:
    command = [str(build / "bin" / "gauntlet"), *arguments, "--main-metric", program.metric,
               "--export-json", "-", "--", str(build / "bench" / "tune" / "tune-planted"),
               program.name, str(program.scale)]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def variant(name: str, tuned: Any) -> tuple[str, ...]:
    """The options of `compare` that race a recommendation under that name."""
    settings = [f"--env={name}:{key}={value}" for key, value in tuned["env"].items()]
    return ("-a", f"{name}={tuned['allocator']}", *settings)


def ratio(build: pathlib.Path, program: Program, *variants: str) -> float:
    """The second variant over the first, in a race of their own."""
    result = gauntlet(build, program, "compare", "--runs", str(CHECK_ROUNDS), *variants)
    return next(float(each["ratio"]) for each in result["comparisons"]
                if each["metric"] == program.metric)


def row(build: pathlib.Path, program: Program, trials: int) -> str:
    recommendations, seconds = [], []
    for _ in range(trials):
        start = time.monotonic()
        result = gauntlet(build, program, "tune", "--budget", "2m")
        seconds.append(time.monotonic() - start)
        recommendations.append(result["tuned"])
        if bool(result["tuned"]) != bool(program.planted):
            saved = build / f"tune-miss-{program.name}-{len(seconds)}.json"
            saved.write_text(json.dumps(result))
            print(f"{program.name}: a miss is in {saved}", file=sys.stderr)
    made = [variant("tuned", tuned) for tuned in recommendations if tuned]
    for options in sorted(set(made)):
        print(f"{program.name}: {made.count(options)} x {shlex.join(options)}", file=sys.stderr)
    gain, right = "none", trials - len(made)
    if program.planted:
        planted = variant("planted", {"allocator": "system",
                                      "env": {"GLIBC_TUNABLES": program.planted}})
        gain = f"{1 - ratio(build, program, '-a', 'system', *planted):.0%} of {program.metric}"
        right = sum(made.count(options) for options in set(made)
                    if ratio(build, program, *planted, *options) <= AS_GOOD)
    return (f"| {program.name} | {gain} | {right} of {trials} | {statistics.median(seconds):.1f} s "
            f"| {max(seconds):.1f} s |")


def main() -> None:
    build, trials = pathlib.Path(sys.argv[1]), int(sys.argv[2])
    print("\n| Program | The planted setting saves | Right | Median search | Longest |")
    print("| --- | --- | ---: | ---: | ---: |")
    for program in PROGRAMS:
        if program.name in sys.argv[3:] or not sys.argv[3:]:
            print(row(build, program, trials), flush=True)


if __name__ == "__main__":
    main()
