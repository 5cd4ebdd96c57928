"""Prints one metric of a saved race as a Markdown table, with a column for each allocator."""
import argparse
import json
import statistics
from typing import Any, Optional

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


def ratio_cell(comparison: Optional[Result], best: float, with_interval: bool) -> str:
    if not comparison:
        return "timed out"
    text = f"{comparison['ratio']:.2f}" if comparison["ratio"] >= 0.1 else f"{comparison['ratio']:.3f}"
    if comparison["ratio"] == best:
        text = f"**{text}**"
    if with_interval and comparison["low"] is not None:
        text += f" ({comparison['low']:.2f}–{comparison['high']:.2f})"
    return text


def print_ratios(title: str, result: Result, metric: str, intervals: bool, first: int) -> None:
    """The baseline's median, then the paired ratios. Means cover the rows that all finished."""
    baseline, *others = [variant["name"] for variant in result["variants"]]
    cells, units = medians(result, [metric])
    found = {(c["benchmark"], c["variant"]): c
             for c in result["comparisons"] if c["metric"] == metric}
    print_header(title, [baseline, *others])
    for row, values in cells.items():
        best = min([1, *(found[row, v]["ratio"] for v in others if (row, v) in found)])
        print_row(row, amount(values[baseline], units[row]),
                  *(ratio_cell(found.get((row, v)), best, intervals and v == OURS) for v in others))
    whole = [row for row in cells if all((row, v) in found for v in others)]
    for rows in ([whole[:first]] if first else []) + [whole]:
        means = [statistics.geometric_mean(found[row, v]["ratio"] for row in rows) for v in others]
        which = "first" if rows is not whole else "all" if len(whole) == len(cells) else "the"
        print_row(f"Geometric mean, {which} {len(rows)}", "1", *(f"{mean:.3f}" for mean in means))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result")
    parser.add_argument("title")
    parser.add_argument("metrics", nargs="+")
    parser.add_argument("--values", action="store_true", help="medians instead of ratios")
    parser.add_argument("--over", nargs=2, metavar=("A", "B"),
                        help="the median of A/ALLOCATOR over that of B/ALLOCATOR")
    parser.add_argument("--intervals", action="store_true", help=f"show {OURS}'s intervals")
    parser.add_argument("--first", type=int, default=0, help="also the mean of the first N rows")
    options = parser.parse_args()
    result = load(options.result)
    variants = [variant["name"] for variant in result["variants"]]
    cells, units = medians(result, options.metrics)
    if options.over:
        above, below = options.over
        variants = [v.split("/")[1] for v in variants if v.startswith(f"{above}/")]
        cells = {row: {v: values[f"{above}/{v}"] / values[f"{below}/{v}"] for v in variants}
                 for row, values in cells.items()}
        print_values(options.title, variants, cells, dict.fromkeys(cells, "x"))
    elif options.values:
        print_values(options.title, variants, cells, units)
    else:
        print_ratios(options.title, result, options.metrics[0], options.intervals, options.first)


if __name__ == "__main__":
    main()
