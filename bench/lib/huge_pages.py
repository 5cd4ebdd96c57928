"""huge_pages.py BUILD ROUNDS PEER_LIBRARY...: probes with huge pages cheap, and dear.

A virtual machine's host may take free huge pages away, which makes their next fault slow. Where it
does not, both columns measure the same thing.
"""
import mmap
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

PROBES = ("first-touch", "churn-large", "fork-big")
HUGE_PAGE = 2 << 20
WARMED_BYTES = 700 << 20
# Linux reports free pages to the host two seconds after they were freed.
COOLING_SECONDS = 3


def make_cheap() -> None:
    """Pages that have just been freed are the next to be handed out."""
    with mmap.mmap(-1, WARMED_BYTES, flags=mmap.MAP_PRIVATE) as mapping:
        mapping.madvise(mmap.MADV_HUGEPAGE)
        for offset in range(0, WARMED_BYTES, HUGE_PAGE):
            mapping[offset] = 1


def make_dear() -> None:
    time.sleep(COOLING_SECONDS)


def over_best_peer(command: list[str], libraries: list[str], rounds: int,
                   prepare: Callable[[], None]) -> float:
    times: dict[str, list[float]] = {library: [] for library in libraries}
    for _ in range(rounds):
        for library in random.sample(libraries, len(libraries)):
            prepare()
            output = subprocess.check_output(command, env={"LD_PRELOAD": library})
            times[library].append(float(output.split()[1]))
    ours, *peers = (statistics.median(times[library]) for library in libraries)
    return ours / min(peers)


def longest_malloc_ms(build: str, rounds: int, prepare: Callable[[], None], setting: str) -> float:
    settings = {"LD_PRELOAD": f"{build}/lib/libgtmalloc.so", "GTMALLOC_HUGE_PAGES": setting}
    times = []
    for _ in range(rounds):
        prepare()
        words = subprocess.check_output([f"{build}/lib/gauntlet/threads", "latency", "2"],
                                        env=settings, text=True).split()
        times.append(float(words[words.index("malloc-longest") + 1]))
    return statistics.median(times) / 1e6


def main(build: str, rounds: str, *peers: str) -> None:
    libraries = [f"{build}/lib/libgtmalloc.so", *peers]
    print("| gtmalloc over the best other | Huge pages cheap | Huge pages dear |")
    print("| --- | ---: | ---: |")
    for probe in PROBES:
        command = [f"{build}/lib/gauntlet/probe", probe]
        ratios = (over_best_peer(command, libraries, int(rounds), prepare)
                  for prepare in (make_cheap, make_dear))
        print(f"| {probe} |", " | ".join(f"{ratio:.2f}" for ratio in ratios), "|", flush=True)
    print("\n| gtmalloc | Huge pages cheap | Huge pages dear | Huge pages off |")
    print("| --- | ---: | ---: | ---: |")
    # One interruption decides a run's figure, so this takes more rounds.
    longest = (longest_malloc_ms(build, 3 * int(rounds), prepare, setting)
               for prepare, setting in ((make_cheap, "1"), (make_dear, "1"), (make_cheap, "0")))
    print("| malloc-longest |", " | ".join(f"{ms:.2f} ms" for ms in longest), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
