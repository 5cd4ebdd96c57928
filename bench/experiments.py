"""The four experiments, each as a Markdown table. experiments.sh starts this."""

import concurrent.futures
import json
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
from typing import Any, Callable, Sequence

import guest
import kernels
import tool

Result = dict[str, Any]

CLASSICS = ["classic-best-fit", "classic-buckets", "classic-pages"]
MIB = 1 << 20


def gauntlet(*arguments: Any) -> Result:
    command = [str(tool.GAUNTLET), *map(str, arguments), "--export-json", "-"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def print_table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in [head, ["---", *["---:"] * (len(head) - 1)], *rows]:
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def ratio_cell(comparison: Result) -> str:
    ratio = f"{comparison['ratio']:.2f}"
    return f"**{ratio}**" if comparison["verdict"] in ("better", "worse") else ratio


def print_ratios(result: Result, metric: str, show: Callable[[float], str]) -> None:
    """A row for each benchmark: the baseline's median, then each variant's ratio to it."""
    rows: dict[str, list[Result]] = {}
    for comparison in result["comparisons"]:
        if comparison["metric"] == metric:
            rows.setdefault(comparison["benchmark"], []).append(comparison)
    first = next(iter(rows.values()))
    print_table(["Benchmark", first[0]["baseline"], *(cell["variant"] for cell in first)],
                [[name, show(cells[0]["baseline_median"]), *map(ratio_cell, cells)]
                 for name, cells in rows.items()])


def median(result: Result, benchmark: str, variant: str, metric: str) -> float:
    return next(statistics.median(series["samples"]) for series in result["series"]
                if (series["benchmark"], series["variant"], series["metric"])
                == (benchmark, variant, metric))


def x_server(allocators: Sequence[str], runs: int) -> None:
    result = gauntlet("suite", "x11", "-a", ",".join(allocators), "--pin", 0, "--pin-server", 0,
                      "--runs", runs, "--warmup", 0, "--idle", "1ms")
    print_ratios(result, "rate", lambda rate: f"{rate / 1e3:,.0f}k/s")


def scratch_pool() -> None:
    result = gauntlet("suite", "pool", "-a", "system,gtmalloc", "--runs", 20)
    print_ratios(result, "time", lambda seconds: f"{seconds * 1e9:.1f} ns")


def spice_in_guest(allocator: str, limits: Sequence[str]) -> Result:
    """Emulation is a hundred times slower, so only the start of the transient is simulated."""
    circuit = (tool.SOURCE / "suites/programs/chain.cir").read_text().replace(" 10n\n", " 0.2n\n")
    parts = [*(tool.BUILD / "lib/gauntlet").glob("*classic*"), *kernels.RUNNER_PARTS]
    outcome = guest.run(
        f"'{tool.GAUNTLET}' compare -a {allocator} --runs 1 --cgroup {guest.CGROUP} "
        f"--memory {','.join(limits)} --export-json /out/result.json -- ngspice -b chain.cir",
        programs=["ngspice", tool.BUILD / "lib/libgtmalloc.so.0", *parts],
        files={"/tmp/chain.cir": circuit}, cgroup=True, swap_mib=64, timeout=900)
    if outcome.status:
        sys.exit(outcome.output)
    return json.loads(outcome.files["result.json"])


def short_of_memory() -> None:
    allocators, limits, rows = [*CLASSICS, "system", "gtmalloc"], ["8M", "6M"], []
    # Only counters are read, so the guests may share the machine.
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda name: spice_in_guest(name, limits), allocators))
    for allocator, result in zip(allocators, results):
        peak = median(result, "ngspice", allocator, "tree-peak")
        refaults = (median(result, f"ngspice@{limit}", allocator, "refaults") for limit in limits)
        rows.append([allocator, f"{peak / MIB:.1f} MiB", *(f"{count:,.0f}" for count in refaults)])
    print_table(["Allocator", "Peak with no limit", *(f"Refaults at {size}" for size in limits)],
                rows)


def two_kernels() -> None:
    with tempfile.TemporaryDirectory() as folder:
        files = [kernels.boot(kernel, pathlib.Path(folder, f"{kernel}-{boot}.json"), "--runs 1")
                 for boot in range(6) for kernel in guest.KERNELS]
        print_ratios(gauntlet("report", *files), "time", lambda seconds: f"{seconds * 1e6:,.1f} µs")


EXPERIMENTS: dict[str, Callable[[], None]] = {
    "x11-classic": lambda: x_server(CLASSICS, 14),
    "x11-today": lambda: x_server(["system", "gtmalloc"], 20),
    "pool": scratch_pool,
    "memory": short_of_memory,
    "kernels": two_kernels,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or EXPERIMENTS:
        if name not in EXPERIMENTS:
            sys.exit(f"no experiment is called {name}; choose from {', '.join(EXPERIMENTS)}")
        print(f"### {name}\n")
        EXPERIMENTS[name]()
