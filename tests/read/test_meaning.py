"""What a file's words mean: directions and units from names, and variants from headings."""

import unittest

import tool
from reading import ReadTest, sample

LOWER, HIGHER = False, True


class Columns(ReadTest):
    def test_units_and_directions(self):
        for name, (unit, value, higher) in {
            "ops_per_sec": ("1/s", 2, HIGHER), "opsPerSec": ("1/s", 2, HIGHER),
            "Requests per second": ("1/s", 2, HIGHER), "req_s": ("1/s", 2, HIGHER),
            "MB_s": ("B/s", 2e6, HIGHER), "read_MiB_per_s": ("B/s", 2 << 20, HIGHER),
            "bytes_per_second": ("B/s", 2, HIGHER), "ops_per_ms": ("", 2, HIGHER),
            "rows/min": ("rows/min", 2, HIGHER), "avg_qps": ("", 2, HIGHER),
            "throughput_mbps": ("", 2, HIGHER), "hit_rate": ("", 2, HIGHER),
            "errors_per_sec": ("1/s", 2, LOWER), "miss_rate": ("", 2, LOWER),
            "ns_per_op": ("", 2, LOWER), "score (us/op)": ("us/op", 2, LOWER),
            "min": ("", 2, LOWER), "time_min": ("", 2, LOWER), "time (min)": ("s", 120, LOWER),
            "elapsedMs": ("s", 0.002, LOWER), "parse_s": ("s", 2, LOWER),
            "compress_s": ("s", 2, LOWER), "p99Us": ("s", 2e-6, LOWER),
            "peakKiB": ("B", 2048, LOWER), "rss_kB": ("B", 2000, LOWER),
            "meanTime": ("", 2, LOWER), "peakMemory": ("", 2, LOWER), "mean": ("", 2, LOWER),
        }.items():
            with self.subTest(name):
                [series] = self.read(f"benchmark,variant,run,{name}\na,x,1,2\n")["series"]
                self.assertEqual((series["unit"], series["samples"][0][0], series["higher"]),
                                 (unit, value, higher))

    def test_columns_that_are_no_measurements(self):
        result = self.read("testName,startTime,runtimeVersion,cpu,elapsed\na,5,v8,Xeon,2\n")
        self.assertEqual([each["metric"] for each in result["series"]], ["elapsed"])

    def test_a_column_of_units_leaves_other_units_alone(self):
        for column in "unit", "timeUnit":
            result = self.read(f"name,time,{column},memory_mb\na,2,ms,3\n")
            self.assertEqual((result.values("a", "", "time"), result.values("a", "", "memory")),
                             ([0.002], [3e6]))

    def test_names_that_differ_only_in_case_are_pointed_out(self):
        result = self.read("a,old,1\na,Old,2\nb,old,1\n")
        self.assertEqual((result.variants, result["warnings"]), (["old", "Old"], ["similar-names"]))

    def test_settings_are_not_pooled(self):
        result = self.read("name,threads,time\na,1,8\na,4,2\nb,1,3\n")
        self.assertEqual(result.benchmarks, ["threads=1/a", "threads=4/a", "b"])


class Gate(tool.TestCase):
    def test_no_outcome_rests_on_a_guess(self):
        for column, statuses in {"ops_per_sec": (3, 0, 0), "time": (0, 0, 3), "value": (4, 0, 3),
                                 "mean": (4, 0, 3), "widgets": (4, 0, 4), "widgets_s": (4, 0, 4),
                                 "free_memory": (4, 0, 4), "widget_s": (4, 0, 3),
                                 "widgets,better": (3, 0, 0)}.items():
            for factor, status in zip((0.5, 1, 2), statuses):
                with self.subTest(column, factor=factor):
                    end = ",higher" if "," in column else ""
                    rows = "".join(f"a,{side},{(1000 + i) * by}{end}\n" for i in range(8)
                                   for side, by in (("old", 1), ("new", factor)))
                    run = self.race("--fail-above", 5, "-", command="report", status=status,
                                    stdin=f"benchmark,variant,{column}\n{rows}")
                    if status == 4:
                        self.assertIn("which way is better", run.result["gate"][0]["text"])
                    (self.folder / "result.json").rename(self.folder / "saved.json")
                    self.gauntlet("report", "--fail-above", 5, "saved.json", status=status)


class Headings(ReadTest):
    def test_headings_name_variants_where_a_benchmark_comes_again(self):
        a, b = "BenchmarkA 10 5 ns/op\nPASS\n\n", "BenchmarkB 10 5 ns/op\n\n"
        for text, variants in {
            f"# master\n{a}# this PR\n{a}": ["master", "this PR"],
            f"# this PR\n{a}# master\n{a}": ["this PR", "master"],
            f"# Results\n## go1.21\n{a}## go1.22\n{a}": ["go1.21", "go1.22"],
            f"# v1\n## codec\n{a}## net\n{b}# v2\n## codec\n{a}## net\n{b}": ["v1", "v2"],
            f"# master\n{a}# try A\n{a}# new\n{a}": ["master", "try A", "new"],
            f"go1.21:\n{a}my branch:\n{a}": ["go1.21", "my branch"],
            f"{a}# my change\n{a}": ["unmarked", "my change"],
            f"# {'a ' * 9}b\n{a}# {'a ' * 9}c\n{a}": ["a " * 9 + "b", "a " * 9 + "c"],
            f"# codec\n{a}# net\n{b}": [""],
            f"# run 1\n{a}# run 2\n{a}": [""],
            f"# master\n## first run\n{a}## second run\n{a}": [""],
            "# v1\nBenchmarkA 10 5 ns/op\nstats:\nBenchmarkA 10 5 ns/op\n": [""],
        }.items():
            with self.subTest(text):
                self.assertEqual(self.read(text).variants, variants)

    def test_another_table_may_follow_x11perfcomps(self):
        for name in "x11perfcomp.txt", "x11perfcomp-r.txt":
            clean = self.read(sample(name))["series"]
            for other in ("text data bss dec hex filename\n1903412 49280 62816 2015508 1ec114 Xorg\n",
                          "before after file\n------ ----- ----\n12.5 13.0 Xorg\n14.5 15.0 Xvfb\n",
                          "Sizes:\n\n1903412 49280 62816 2015508 17 Xorg\n"):
                with self.subTest(name, other=other):
                    self.assertEqual(self.read(f"{sample(name)}\n{other}")["series"], clean)


if __name__ == "__main__":
    unittest.main()
