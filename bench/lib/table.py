"""Prints one metric of a saved race as a Markdown table, with a column for each allocator."""
import argparse
import json
import statistics
from typing import Any, Callable

Result = dict[str, Any]
Cells = dict[str, dict[str, float]]

OURS = "gtmalloc"
STEPS: dict[str, list[tuple[float, str]]] = {
    "s": [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")],
    "B": [(2**20, "MiB"), (2**10, "KiB")]}


def load(path: str) -> Result:
    with open(path, encoding="utf-8") as file:
        return json.load(file)


def medians(result: Result, metrics: list[str]) -> tuple[Cells, dict[str, str]]:
    """From each row to each variant's median, and to the row's unit."""
    cells: Cells = {}
    units: dict[str, str] = {}
    for series in result["series"]:
        if series["metric"] in metrics and series["samples"]:
            has_several = len({s["metric"] for s in result["series"]
                               if s["benchmark"] == series["benchmark"]} & set(metrics)) > 1
            row = series["metric"] if has_several else series["benchmark"]
            cells.setdefault(row, {})[series["variant"]] = statistics.median(series["samples"])
            units[row] = series["unit"]
    return cells, units


def amount(value: float, unit: str) -> str:
    if unit not in STEPS:
        return f"{value:.2f}"
    step, name = next((pair for pair in STEPS[unit] if value >= pair[0]), STEPS[unit][-1])
    scaled = value / step
    return f"{scaled:.0f} {name}" if scaled >= 100 else f"{scaled:.3g} {name}"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |")


def print_header(title: str, variants: list[str]) -> None:
    print_row(title, *variants)
    print_row("---", *["---:"] * len(variants))


def print_values(title: str, variants: list[str], cells: Cells, units: dict[str, str]) -> None:
    print_header(title, variants)
    for row, values in cells.items():
        print_row(row, *(amount(values[v], units[row]) if v in values else "timed out"
                         for v in variants))


def ratio_text(ratio: float) -> str:
    return f"{ratio:.2f}" if ratio >= 0.1 else f"{ratio:.3f}"


def print_ratio_row(name: str, first: str, ratios: dict[str, float], others: list[str],
                    text: Callable[[float], str]) -> None:
    """The last cell sets gtmalloc beside the best of the rest, the baseline included."""
    best = min([1, *ratios.values()])
    best_peer = min([1, *(ratio for variant, ratio in ratios.items() if variant != OURS)])
    cells = {v: f"**{text(r)}**" if r == best else text(r) for v, r in ratios.items()}
    print_row(name, first, *(cells.get(v, "timed out") for v in others),
              text(ratios[OURS] / best_peer) if OURS in ratios else "")


def print_ratios(title: str, result: Result, metric: str) -> None:
    """The baseline's median, then the paired ratios. The mean covers the rows that all finished."""
    baseline, *others = [variant["name"] for variant in result["variants"]]
    cells, units = medians(result, [metric])
    ratios: Cells = {row: {} for row in cells}
    for comparison in result["comparisons"]:
        if comparison["metric"] == metric:
            ratios[comparison["benchmark"]][comparison["variant"]] = comparison["ratio"]
    print_header(title, [baseline, *others, f"{OURS} over the best other"])
    in_turns = {s["benchmark"] for s in result["series"]
                if s["metric"] == metric and s.get("turns")}
    for row, values in cells.items():
        name = f"{row} (not in turns)" if in_turns and row not in in_turns else row
        print_ratio_row(name, amount(values[baseline], units[row]), ratios[row], others, ratio_text)
    whole = [row for row in ratios.values() if len(row) == len(others)]
    means = {v: statistics.geometric_mean(row[v] for row in whole) for v in others}
    print_ratio_row(f"Geometric mean of {len(whole)}", "1", means, others, "{:.3f}".format)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result")
    parser.add_argument("title")
    parser.add_argument("metrics", nargs="+")
    parser.add_argument("--values", action="store_true", help="medians instead of ratios")
    options = parser.parse_args()
    result = load(options.result)
    if options.values:
        variants = [variant["name"] for variant in result["variants"]]
        print_values(options.title, variants, *medians(result, options.metrics))
    else:
        print_ratios(options.title, result, options.metrics[0])


if __name__ == "__main__":
    main()
