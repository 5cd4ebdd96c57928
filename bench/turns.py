"""Measures the figures of docs/turns.md. The whole takes about an hour, on an idle machine.

Each race is kept in BUILD/bench/turns, for `gauntlet report`.
"""

import argparse
import json
import math
import multiprocessing
import random
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

WORKLOAD = Path(__file__).resolve().parent / "programs" / "batches.lua"
PASSED, REGRESSION, UNDECIDED = 0, 3, 4

Result = dict[str, Any]


def race(build: Path, *arguments: object) -> tuple[int, Result]:
    words = [str(build / "bin" / "gauntlet"), *map(str, arguments), "--export-json", "-"]
    run = subprocess.run(words, capture_output=True, text=True, check=False)
    if run.returncode not in (PASSED, REGRESSION, UNDECIDED):
        raise SystemExit(run.stderr)
    kept = build / "bench" / "turns"
    kept.mkdir(parents=True, exist_ok=True)
    (kept / f"{time.time():.0f}.json").write_text(run.stdout)
    return run.returncode, json.loads(run.stdout)


def builds(old: int, new: int) -> list[str]:
    return ["-n", "old", "-n", "new", f"lua5.4 {WORKLOAD} {old}", f"lua5.4 {WORKLOAD} {new}"]


def times(result: Result) -> list[Result]:
    return [each for each in result["comparisons"] if each["metric"] == "wall"]


def batches_for(seconds: float) -> int:
    """The size of the workload that takes so long here: a multiple of 20, so that 5% is whole."""
    def once() -> float:
        start = time.monotonic()
        subprocess.run(["lua5.4", WORKLOAD, "20"], check=True)
        return time.monotonic() - start

    return 20 * max(round(seconds / statistics.median(once() for _ in range(7))), 1)


def be_a_neighbour(seed: int) -> None:
    chance = random.Random(seed)
    while True:
        end = time.monotonic() + chance.uniform(0.2, 1.5)
        while time.monotonic() < end:
            pass
        time.sleep(chance.uniform(0.2, 1.5))


def noise(options: argparse.Namespace) -> None:
    size = batches_for(0.5)
    neighbours = [multiprocessing.Process(target=be_a_neighbour, args=(seed,), daemon=True)
                  for seed in range(3)]
    for neighbour in neighbours:
        neighbour.start()
    widths = {}
    for mode in "--no-turns", "--turns":
        _, result = race(options.build, "compare", mode, "-r", options.rounds, *builds(size, size))
        widths[mode] = times(result)[0]["high"] - times(result)[0]["low"]
    for neighbour in neighbours:
        neighbour.terminate()
    print(f"Beside three neighbours, {options.rounds} rounds give an interval "
          f"{widths['--no-turns']:.3f} wide in ordinary runs and {widths['--turns']:.3f} in turns: "
          f"{widths['--turns'] / widths['--no-turns']:.2f} times as wide.")


def gate(options: argparse.Namespace) -> None:
    size = batches_for(0.5)
    print("| New build | Trials | Passed | Failed | Could not tell | Longest |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for name, new in ("The same", size), ("5% more work", size * 21 // 20):
        statuses, longest = [], 0.0
        for _ in range(options.trials):
            start = time.monotonic()
            statuses.append(race(options.build, "compare", "--turns", "--fail-above", "2%",
                                 *builds(size, new))[0])
            longest = max(longest, time.monotonic() - start)
        counts = " | ".join(str(statuses.count(each)) for each in (PASSED, REGRESSION, UNDECIDED))
        print(f"| {name} | {options.trials} | {counts} | {longest:.0f} s |", flush=True)


def alarms(options: argparse.Namespace) -> None:
    size, trials, false, dropped = batches_for(0.1), 5 * options.trials, 0, 0
    for _ in range(trials):
        # With no margin, a difference is never excused as too small to matter.
        _, result = race(options.build, "compare", "--turns", "-r", 8, "--margin", "0%",
                         *builds(size, size))
        false += times(result)[0]["verdict"] in ("better", "worse")
        dropped += any(each["code"] == "turns-dropped" for each in result["warnings"])
    print(f"Of {trials} races of a build against itself, {false} found a difference, and in "
          f"{dropped} the ordinary runs overruled the turns.")


def log_ratios(result: Result, variant: str) -> list[list[float]]:
    """For each benchmark, those of the variant's time to the baseline's in each round."""
    walls = {(each["benchmark"], each["variant"]): each["samples"]
             for each in result["series"] if each["metric"] == "wall"}
    return [[math.log(own / base) for own, base in zip(samples, walls[name, result["baseline"]])]
            for (name, owner), samples in walls.items() if owner == variant]


def mean_ratio(result: Result, variant: str) -> str:
    """The geometric mean over benchmarks, and its standard error."""
    groups = log_ratios(result, variant)
    mean = math.exp(statistics.mean((statistics.mean(each) for each in groups)))
    error = math.sqrt(sum(statistics.variance(each) / len(each) for each in groups)) / len(groups)
    return f"{mean:.3f} ± {mean * error:.3f}"


def bias(options: argparse.Namespace) -> None:
    chosen = ["-a", options.allocators] if options.allocators else []
    chosen += ["--only", options.only] if options.only else []
    rounds = max(options.rounds // 4, 2)
    _, turns = race(options.build, "suite", "programs", *chosen, "-r", rounds)
    _, plain = race(options.build, "suite", "programs", *chosen, "-r", options.rounds, "--no-turns")
    print(f"| Allocator | {rounds} rounds in turns | {options.rounds} ordinary rounds |")
    print("| --- | ---: | ---: |")
    for variant in dict.fromkeys(each["variant"] for each in times(plain)):
        print(f"| {variant} | {mean_ratio(turns, variant)} | {mean_ratio(plain, variant)} |")


def watching(options: argparse.Namespace) -> None:
    """The command reads the tool's own CPU time, in nanoseconds, before and after its work."""
    forks = ("import os, time; data = b'x' * 200_000_000; [os.fork() for _ in range(3)]; "
             "[bytearray(data[:9_000_000]) and time.sleep(0.1) for _ in range(20)]")
    print("| Program | The tool's share of one CPU meanwhile |\n| --- | ---: |")
    for name, work in [("One process", f"lua5.4 {WORKLOAD} {batches_for(1.5)}"),
                       ("Eight that share 200 MB", f'python3 -c "{forks}" | cat')]:
        used = "cut -d' ' -f1 /proc/$TOOL/schedstat"
        script = f'a=$({used}); {work}; echo "used $(($({used}) - a))"'
        run = subprocess.run(
            ["sh", "-c", 'TOOL=$$ exec "$@"', "-", options.build / "bin" / "gauntlet", "compare",
             "-r", "1", "-a", "system", "--metric", "used=used ([0-9]+)", "--export-json", "-",
             "--shell", "sh", script], capture_output=True, text=True, check=True)
        medians = {each["metric"]: each["median"] for each in json.loads(run.stdout)["series"]}
        print(f"| {name} | {medians['used'] / 1e9 / medians['wall']:.2%} |")


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    part.__name__: part for part in (noise, gate, alarms, bias, watching)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--part", action="append", choices=PARTS)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--allocators", help="for bias, as in -a")
    parser.add_argument("--only", help="for bias, the programs")
    options = parser.parse_args()
    for name in options.part or PARTS:
        PARTS[name](options)
        print(flush=True)


if __name__ == "__main__":
    main()
