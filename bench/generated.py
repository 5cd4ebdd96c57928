#!/usr/bin/env python3
"""Runs generated workloads under the system's malloc and under a library, and compares their peaks.

For one seed, it prints each phase's recipe and both peaks. For a range, it prints where each
workload first needs over 1.25 of the system's memory plus 4 MiB, and then a Markdown table. The
status is 1 if more than one in twenty does, or if any needs over twice the system's plus 8 MiB.
"""
import argparse
import os
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# Times the system's peak, plus MiB.
CLOSE = (1.25, 4)
BOUND = (2, 8)


@dataclass
class Outcome:
    seed: int
    phases: list[str]
    system: list[float]  # the peak so far after each phase, in MiB
    ours: list[float]

    @property
    def ratio(self) -> float:
        return self.ours[-1] / self.system[-1]

    def is_within(self, times: float, plus: float, phase: int = -1) -> bool:
        return self.ours[phase] <= times * self.system[phase] + plus

    @property
    def is_close(self) -> bool:
        return self.is_within(*CLOSE)

    @property
    def is_bounded(self) -> bool:
        return self.is_within(*BOUND)

    def describe(self, in_full: bool) -> str:
        """The short form has the first phase that is over, and the one before it."""
        verdict = "ok" if self.is_close else "over" if self.is_bounded else "FAR OVER"
        heading = f"seed {self.seed}: {self.ours[-1]} MiB against {self.system[-1]}, {verdict}"
        rows = [f"  {number:2} {ours:6} {system:6}  {words}" for number, (ours, system, words)
                in enumerate(zip(self.ours, self.system, self.phases), 1)]
        if not in_full:
            first = next(i for i in range(len(rows)) if not self.is_within(*CLOSE, phase=i))
            rows = rows[max(first - 1, 0):first + 1]
        return "\n".join([heading, *rows])


def run(program: Path, seed: int, preload: str) -> list[list[str]]:
    done = subprocess.run([str(program), str(seed)], env={**os.environ, "LD_PRELOAD": preload},
                          capture_output=True, text=True, check=False, timeout=120)
    # The loader only warns of a library that it can't preload.
    if done.returncode or done.stderr:
        sys.exit(f"LD_PRELOAD={preload} {program} {seed} ended with status {done.returncode}\n"
                 f"{done.stderr}")
    return [line.split(" ", 1) for line in done.stdout.splitlines()]


def compare(program: Path, library: Path, seed: int) -> Outcome:
    system, ours = run(program, seed, ""), run(program, seed, str(library.resolve()))
    return Outcome(seed, [words for _, words in system], [float(peak) for peak, _ in system],
                   [float(peak) for peak, _ in ours])


def print_summary(outcomes: list[Outcome]) -> None:
    worst = max(outcomes, key=lambda outcome: outcome.ratio)
    furthest = max(outcomes, key=lambda outcome: outcome.ours[-1] - 1.25 * outcome.system[-1])
    print(f"| Seeds {outcomes[0].seed} to {outcomes[-1].seed} | Peak memory against glibc's |")
    print("| --- | ---: |")
    print(f"| Median ratio | {statistics.median(outcome.ratio for outcome in outcomes):.2f} |")
    print(f"| Within 1.25 times plus 4 MiB | {sum(o.is_close for o in outcomes)} |")
    print(f"| Within twice plus 8 MiB | {sum(o.is_bounded for o in outcomes)} |")
    for title, one in (("Worst ratio", worst), ("Most MiB beyond 1.25 times", furthest)):
        print(f"| {title}: seed {one.seed} "
              f"| {one.ratio:.2f} ({one.ours[-1]} MiB against {one.system[-1]}) |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("last", type=int, nargs="?", help="the last; without it, show the first")
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build")
    parser.add_argument("--jobs", type=int, default=1, help="workloads to run at once")
    options = parser.parse_args()
    program = options.build / "lib/gauntlet/generated"
    if not program.exists():
        parser.error(f"{program} is missing; run make, or name the build folder with --build")
    if options.last is None:
        outcome = compare(program, options.library, options.first)
        print(outcome.describe(in_full=True))
        return int(not outcome.is_close)
    if options.last < options.first:
        parser.error("the last seed is below the first")

    outcomes = []
    with ThreadPoolExecutor(options.jobs) as pool:
        for outcome in pool.map(lambda seed: compare(program, options.library, seed),
                                range(options.first, options.last + 1)):
            outcomes.append(outcome)
            if not outcome.is_close:
                print(outcome.describe(in_full=False), file=sys.stderr)
    print_summary(outcomes)
    misses = sum(not outcome.is_close for outcome in outcomes)
    return int(20 * misses > len(outcomes) or not all(o.is_bounded for o in outcomes))


if __name__ == "__main__":
    sys.exit(main())
