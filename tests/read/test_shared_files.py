"""Real files of other people's, with the values that their SOURCES.md gives. They are not part of
the project, so this runs only where ../shared/formats lies beside the checkout."""

import pathlib
import statistics
import unittest

import keeping
from reading import ReadTest

FOLDER = pathlib.Path(__file__).resolve().parents[3] / "shared/formats"
ANY = ...
FIBER = "github.com/gofiber/fiber/v3/middleware"
EULER, FULL_EULER, PPC = "Linux 5.10.0-", "Linux 5.10.0-4.17.0.28.oe1.x86_64", "Linux 2.4.16"
SHADOW, CRC = "ShadowFB (software rendering)", "CRC32/poly=IEEE/size=1kB/align=0-8"

# For each file: benchmark, variant (or its place), metric (None for the first), and the samples.
# ANY stands for a sample that is not given, and None for a series that must be missing.
EXPECTED = {
    "x11perf/fbturbo-two-runs.txt": [
        ("Scroll 500x500 pixels", SHADOW, None, [492, 507, 504, 504, 501])],
    "x11perf/xfree86-v1.5-two-runs.txt": [
        ("ShmPutImage 500x500 square", run, None, [ANY] * 5) for run in (0, 1)],
    "x11perf/v1.7-stalls.txt": [
        ("10x10 rectangle outline", 0, None, [55.3] * 4 + [34800]),
        ("1-pixel solid circle", 0, None, [ANY] * 4 + [32300000])],
    "x11perf/xserver-trep-only.txt": [
        ("1-pixel line", "Before", None, [508000]), ("1-pixel line", "After", None, [43400000])],
    "x11perf/xserver-no-labels.txt": [("unnamed test", "After", None, [ANY] * 5)],
    "x11perfcomp/xsun-three-mallocs-1990.txt": [
        ("500x500 rectangle", i, None, [rate]) for i, rate in enumerate((30.1, 21.8, 21.7))],
    "x11perfcomp/scratch-gc-2010.txt": [
        ("Map window via parent (4 kids)", i, None, [rate])
        for i, rate in enumerate((717000, 518000))],
    "x11perfcomp/ephyr-before-after.txt": [
        ("PutImage 100x100 square", "before", None, [65200]),
        ("PutImage 100x100 square", "after", None, [134000])],
    "x11perfcomp/memcpy-four-columns.txt": [
        ("Copy 500x500", column, None, [rate])
        for column, rate in ((0, 960), ("Replace memcpy with memmove", 962), (2, 1990), (3, 1990))],
    "x11perfcomp/getimage-no-header.txt": [
        ("(copy 0xaaaaaaaa) ShmGetImage 10x10 square", 0, None, [11100]),
        ("(copy 0xaaaaaaaa) ShmGetImage 10x10 square", 1, None, [87700]),
        ("(0xaaaaaaaa) GetImage 500x500 square", 0, None, [431]),
        ("(0xaaaaaaaa) GetImage 500x500 square", 1, None, [2020])],
    "x11perfcomp/callbacks-one-row.txt": [
        ("X protocol NoOperation", i, None, [rate]) for i, rate in enumerate((20e6, 25.1e6))],
    "lmbench/anobjrmap-2003.txt": [
        ("2*HT*P4/fork proc", "with anobjrmap", None,
         [405e-6, 406e-6, 407e-6, 403e-6, 404e-6, 435e-6])],
    "lmbench/lmbench3-summary-x86_64.out": [
        ("fork proc", EULER, None, [275e-6] + [ANY] * 9),
        ("fork proc", "Linux 5.10.0K", None, [ANY] * 12),
        ("int64 add", EULER, None, None), ("int64 mul", EULER, None, [0.9e-9] + [ANY] * 9),
        ("AF UNIX", EULER, "bandwidth", [13000e6] + [ANY] * 9)],
    "lmbench/lmbench3-raw-x86_64.0": [
        ("fork proc", FULL_EULER, None, [275.8e-6]), ("null I/O", FULL_EULER, None, [0.304e-6])],
    "lmbench/lmbench2-summary-ppc.txt": [
        ("exec proc", PPC, None, [28000e-6]), ("10K File Create", PPC, None, [18200e-6]),
        ("RPC/UDP", PPC, None, None), ("TCP", PPC, "latency", [873.6e-6])],
    "lmbench/lmbench3-summary-empty.out": [],
    "hyperfine/v1-old-zero-times.json": [("command", 0, "wall", [9.06604e-6, 0, 0])],
    "hyperfine/v1-memory-usage.json": [
        ("command", 0, "wall", [ANY] * 4),
        ("command", 0, "peak-rss", [17039360, 33947648, 55967744, 55967744])],
    "hyperfine/v1-parameter-scan.csv": [("command", 179, "wall", [0.0691666715])],
    "hyperfine/v2-env-scan.json": [
        ("command", "N=2 sleep 0.002", "wall", [0.002468124, 0.002417506, 0.002504068]),
        ("command", "N=2 sleep 0.002", "peak-rss", [3407872] * 3)],
    "hyperfine/v2-counters-failed-runs.json": [
        ("command", "false", "wall", None),
        ("command", "false", "instructions", [134075, 134028, 134028])],
    "gbench/dtoa-no-repetitions.json": [("double-conversion/d1", 0, "real_time", [7067743.02e-9])],
    "gbench/old-2018-repetitions.json": [
        ("UM_Latency_GPUToGPU/4/0/1/manual_time", 0, "real_time", [216360.31e-9] + [ANY] * 4)],
    "gbench/v1.5-repetitions-zero.json": [("fib_20", 0, "real_time", [27455.6e-9])],
    "gbench/non-finite-counters.json": [
        ("BM_ratio", 0, "real_time", [0.251494e-9]), ("BM_ratio", 0, "hits", [7])],
    "gbench/repetitions-aggregates.json": [
        ("BM_alloc/256", 0, "real_time", [13.2792e-9, 12.8311e-9, 12.6663e-9]),
        ("BM_alloc/256", 0, "max_bytes_used", [1024, 2048, 4096])],
    "gobench/crc-old.txt": [
        (CRC, 0, "time", [435e-9] + [ANY] * 9), (CRC, 0, "throughput", [2352.05e6] + [ANY] * 9)],
    "gobench/crc-new.txt": [
        (CRC, 0, "time", [92.6e-9] + [ANY] * 9), (CRC, 0, "throughput", [11058.32e6] + [ANY] * 9)],
    "gobench/bent-many-packages.txt": [
        ("GetObject5MbFS-12", 0, "time", [4710258e-9] + [ANY] * 24),
        ("GetObject5MbFS-12", 0, "B/op", [17864684] + [ANY] * 24)],
    "gobench/fiber-same-name-two-packages.txt": [
        (f"{FIBER}/cache/AppendMsgitem-4", 0, "time", [55.76e-9]),
        (f"{FIBER}/csrf/AppendMsgitem-4", 0, "time", [0.3733e-9])],
    "gobench/custom-metric-odd-spacing.txt": [
        ("Fib11-16", 0, "time", [262.7e-9]), ("Fib11-16", 0, "auxMetricUnits", [3]),
        ("Fib20", 0, "time", [40537.123e-9])],
    "mimalloc-bench/cfrac-37-allocators.csv": [
        ("cfrac", "mi-dbg", "elapsed", [67.37]), ("cfrac", "je", "elapsed", [8.99]),
        ("cfrac", "je", "peak-rss", [5504 * 1024])],
    "mimalloc-bench/three-repeats-no-header.csv": [
        ("rptestN", "mi3", "elapsed", [0.206, 0.298, 0.237]),
        ("malloc-large", "je", "elapsed", [18.18, 17.05, 17.50])],
    "mimalloc-bench/aarch64-missing-elapsed.csv": [
        ("rptestN", "me", "elapsed", None), ("rptestN", "me", "peak-rss", [733888 * 1024]),
        ("rptestN", "mi", "elapsed", [0.818])],
}


@unittest.skipUnless(FOLDER.is_dir(), "there is no ../shared/formats")
class Shared(ReadTest):
    results = {}

    def result(self, name):
        if name not in self.results:
            self.results[name] = self.read((FOLDER / name).read_bytes())
        return self.results[name]

    def assertNear(self, value, expected, within=5e-6):
        self.assertAlmostEqual(value, expected, delta=abs(expected) * within)

    def check(self, result, benchmark, variant, metric, expected):
        names = benchmark, result.variants[variant] if isinstance(variant, int) else variant, metric
        if expected is None:
            self.assertIsNone(result.find(*names))
            return
        self.assertEqual(len(result.values(*names)), len(expected))
        for value, wanted in zip(result.values(*names), expected):
            if wanted is not ANY:
                self.assertNear(value, wanted)

    def test_samples(self):
        for name, rows in EXPECTED.items():
            self.assertEqual(bool(self.result(name)["series"]), bool(rows))
            for row in rows:
                with self.subTest(name, row=row[:3]):
                    self.check(self.result(name), *row)

    def test_totals_of_x11perf(self):
        for name, test, totals in (
                ("fbturbo-two-runs", "Scroll 500x500 pixels", [502, 456]),
                ("xfree86-v1.5-two-runs", "ShmPutImage 500x500 square", [84.5, 191]),
                ("v1.7-stalls", "10x10 rectangle outline", [69.1]),
                ("xserver-no-labels", "unnamed test", [1460000, 4870000])):
            result = self.result(f"x11perf/{name}.txt")
            self.assertEqual([result.find(test, run)["total"] for run in result.variants], totals)

    def test_whole_tables_of_x11perfcomp(self):
        for name, rows, means in (("xsun-three-mallocs-1990", 222, [0.735, 0.751]),
                                  ("scratch-gc-2010", 35, [0.842]), ("ephyr-before-after", 11, [])):
            result = self.result(f"x11perfcomp/{name}.txt")
            self.assertEqual(len(result.benchmarks), rows)
            columns = [statistics.geometric_mean(result.values(b, v)[0] for b in result.benchmarks)
                       for v in result.variants]
            for column, mean in zip(columns[1:], means):
                self.assertEqual(round(column / columns[0], 3), mean)

    def test_counts_and_summaries(self):
        scan = self.result("hyperfine/v1-parameter-scan.csv")
        last = "counto=$((2**5)) ./name-generator.py"
        self.assertEqual(scan.variants[179:], [last])
        self.assertNear(scan.find("command", last)["stddev"], 0.0035956)
        self.assertEqual(scan["variants"][last]["parameter_num_count"], "5")
        self.assertEqual(len(self.result("hyperfine/v2-counters-failed-runs.json")["failures"]), 3)
        self.assertEqual(len(self.result("gbench/dtoa-no-repetitions.json").benchmarks), 234)
        old = self.result("gbench/old-2018-repetitions.json")
        self.assertEqual([len(old.values(name)) for name in old.benchmarks], [5] * 31)
        self.assertNear(statistics.mean(old.values(old.benchmarks[0])), 217842.76e-9)
        memory = self.result("hyperfine/v1-memory-usage.json")
        self.assertNear(statistics.mean(memory.values("command", memory.variants[0])), 0.01697208)

    def test_a_raw_file_agrees_with_its_row_of_the_summary(self):
        raw = self.result("lmbench/lmbench3-raw-x86_64.0")
        for series in self.result("lmbench/lmbench3-summary-x86_64.out")["series"]:
            if series["variant"] == EULER:
                value, step = series["samples"][0][:2]
                exact = raw.values(series["benchmark"], FULL_EULER, series["metric"])
                self.assertAlmostEqual(exact[0], value, delta=step, msg=series["benchmark"])

    def test_quoted_in_a_mail(self):
        keep = keeping.WAYS["quoted twice in a mail"]
        for name in EXPECTED:
            with self.subTest(name):
                kept = self.read(keep((FOLDER / name).read_text(encoding="utf-8")))
                self.assertEqual(kept.shown, self.result(name).shown)


if __name__ == "__main__":
    unittest.main()
