"""x11perf, x11perfcomp, lmbench, Go and mimalloc-bench."""

import re
import unittest

from reading import ReadTest, sample


def reps(rate, label="Dot", word="reps"):
    return f"  100 {word} @   0.0100 msec ({rate:8.1f}/sec): {label}\n"


def trep(rate, label="Dot"):
    return reps(rate, label, "trep")


class X11perf(ReadTest):
    def test_the_total_is_no_sample(self):
        result = self.read(sample("x11perf.txt"))
        self.assertEqual(result.values("10x10 rectangle"), [125000, 128000, 31000000])
        self.assertEqual(result.steps("10x10 rectangle"), [1000, 1000, 100000])
        series = result.find("10x10 rectangle")
        self.assertEqual((series["total"], series["higher"], series["one_process"]),
                         (189000, True, True))
        self.assertEqual(result["environment"]["host"], "alder")

    def test_headings_name_runs_wherever_they_recur(self):
        result = self.read("Before:\n" + trep(1) + "After:\n" + trep(5, "New") + trep(2) +
                           "And for lines, it is as follows.\n"
                           "Before:\n" + trep(3, "Line") + "After:\n" + trep(4, "Line"))
        self.assertEqual(result.variants, ["Before", "After"])
        self.assertEqual([result.values(b, v) for b in ("Dot", "Line") for v in result.variants],
                         [[1], [2], [3], [4]])
        self.assertIsNone(result.find("New", "Before"))
        self.assertTrue(result.find("Dot", "After")["summary_only"])

    def test_a_prefix_names_a_run(self):
        result = self.read("before:" + trep(1) + "after: " + trep(2))
        self.assertEqual(result.values("Dot", "after"), [2])

    def test_runs_with_no_heading_are_numbered(self):
        self.assertEqual(self.read(sample("x11perf.txt") * 2).variants, ["run 1", "run 2"])

    def test_hosts_join_the_names(self):
        here = sample("x11perf.txt")
        result = self.read(here * 2 + here.replace("alder", "birch") * 2)
        self.assertEqual(result.variants, ["run 1", "run 2"])
        self.assertEqual(len(result.values("birch/10x10 rectangle", "run 1")), 3)
        self.assertNotIn("host", result["environment"])

    def test_a_wrapped_line_is_refused(self):
        self.assertRefused(reps(1) + "100 reps @ 0.01 msec\n(2.0/sec): Dot\n", 2, "wrapped")

    def test_a_wrapped_label_is_refused(self):
        for label in ("Map (4\nkids)", "Copy 500x500 from pixmap\nto window",
                      "Create and map subwindows\n(4 kids)", "Char in 80-char line (TR\n10)"):
            with self.subTest(label):
                self.assertRefused(reps(1, label) + trep(1, label), 2, "wrapped")
                self.assertRefused(trep(1) + "> " + trep(1, label), 3, "wrapped")

    def test_other_text_may_follow_a_line(self):
        label = "Copy 500x500 from pixmap to window"
        for text in ("After", "With the cache:", "That is all.", "$ x11perf -dot", "\nThanks"):
            self.assertEqual(self.read(trep(1, label) + text).benchmarks, [label])
        self.assertEqual(self.read(trep(1) + "Thanks").benchmarks, ["Dot"])


class X11perfcomp(ReadTest):
    def test_the_three_forms_agree(self):
        for form in ("", "-r", "-ro"):
            with self.subTest(form):
                result = self.read(sample(f"x11perfcomp{form}.txt"))
                self.assertEqual(result.variants, ["old.txt", "new.txt", "tuned build"])
                self.assertEqual([result.values("10x10 rectangle", v) for v in result.variants],
                                 [[125000], [250000], [100000]])
                self.assertIsNone(result.find("1-pixel line", "new.txt"))
                self.assertIsNone(result.find("Map window via parent (4 kids)", "old.txt"))

    def test_no_header(self):
        result = self.read("In 2 of 3 runs:\n\n10.0 20.0 (2.0) (0xaa) Get\n\n2 are slower.\n")
        self.assertEqual((result.benchmarks, result.variants), (["(0xaa) Get"], ["1", "2"]))

    def test_a_second_table_is_not_more_samples(self):
        table = "old  new one  Operation\n----  ----  ----\n10.0 20.0 Dot\n\n"
        result = self.read(table * 2)
        self.assertEqual(result.benchmarks, ["Dot", "Dot (table 2)"])
        self.assertEqual(result.variants, ["old", "new one"])

    def test_broken_rows_are_refused(self):
        text = sample("x11perfcomp.txt")
        self.assertRefused(text.replace("80.0       0.0", "80.0"), 8, "expected 3 rates")
        self.assertRefused(text.replace("1-pixel line", "1-pixel\nline"), 9, "wrapped")

    def test_a_wrapped_label_is_refused_wherever_it_stands(self):
        first, last = "10.0 20.0 (2.0) Dot\n", "10.0 20.0 (2.0) Copy 500x500 from pixmap to\nwindow\n"
        self.assertRefused(first + last, 3, "wrapped")
        self.assertRefused(f"> {last}> {first}", 2, "wrapped")
        self.assertRefused(first + "10.0 20.0 (2.0) Map (4\nkids)\n\n" + first, 3, "wrapped")
        self.assertEqual(self.read(first + "Thanks\n").benchmarks, ["Dot"])


class Lmbench(ReadTest):
    def test_summary(self):
        result = self.read(sample("lmbench-summary.txt"))
        old = "Linux 6.1.0"
        self.assertEqual(result.variants, [old, "Linux 6.12.0K"])
        self.assertEqual(result.values("fork proc", old), [120e-6, 124e-6])
        self.assertEqual(result.values("sh proc", old), [12e-3, 13e-3])
        self.assertEqual(result.steps("sh proc", old), [1e-3, 1e-3])
        self.assertEqual(result.values("2p/0K ctxsw", old), [1.1e-6])
        self.assertEqual(result.values("AF UNIX", old, "bandwidth"), [11e9])
        self.assertTrue(result.find("AF UNIX", old, "bandwidth")["higher"])
        self.assertEqual(result.values("Rand mem", old), [90.5e-9])

    def test_a_blank_cell_needs_its_spacing(self):
        text = sample("lmbench-summary.txt").replace("10.5  14.0", "10.5      ")
        result = self.read(text)
        self.assertIsNone(result.find("RPC/UDP", "Linux 6.1.0"))
        self.assertEqual(result.values("TCP", "Linux 6.1.0"), [12.5e-6])
        self.assertRefused(re.sub(" +", " ", text), 25, "blank cells")

    def test_a_release_is_no_cell(self):
        text = re.sub(" +", " ", sample("lmbench-summary.txt").replace("Linux 6.1.0", "SunOS 5.8"))
        self.assertEqual(self.read(text).values("Pipe", "SunOS 5.8"), [4.1e-6])
        self.assertRefused(text.replace("10.5 14.0", "10.5"), 25, "blank cells")

    def test_hosts_join_the_names(self):
        result = self.read(sample("lmbench-summary.txt").replace("alder", "birch", 1))
        self.assertEqual(result.values("birch/fork proc", "Linux 6.1.0"), [120e-6])
        self.assertEqual(result.values("alder/fork proc", "Linux 6.1.0"), [124e-6])

    def test_raw_results_have_the_summarys_names(self):
        result = self.read(sample("lmbench-raw.txt"))
        expected = {"null I/O": 0.15e-6, "fork proc": 120.75e-6, "intgr add": 0.42e-9,
                    "0K File Delete": 5e-6, "File reread": 7000.5e6, "8p/16K ctxsw": 1.4e-6,
                    "L2 $": 20e-9, "Main mem": 21e-9, "Rand mem": 90.5e-9}
        for name, value in expected.items():
            self.assertEqual(result.values(name, "Linux 6.1.0"), [value], name)

    def test_raw_results_of_two_kernels(self):
        text = sample("lmbench-raw.txt")
        result = self.read(text * 2 + text.replace("6.1.0", "6.2.0"))
        self.assertEqual([len(result.values("Rand mem", v)) for v in result.variants], [2, 1])


class Go(ReadTest):
    def test_packages_units_and_directions(self):
        result = self.read(sample("go.txt"))
        cart = "example.com/shop/cart/Encode-4"
        self.assertEqual(result.benchmarks, [cart, "Sum/n=10-4", "example.com/shop/order/Encode-4"])
        self.assertEqual(result.values(cart, "", "time"), [2410e-9, 2395e-9])
        self.assertEqual(result.values(cart, "", "throughput"), [424.9e6, 427.56e6])
        self.assertTrue(result.find(cart)["one_process"])
        self.assertTrue(result.find("Sum/n=10-4", "", "hits")["higher"])

    def test_what_separates_two_runs(self):
        one, two = "BenchmarkA 10 1 ns/op\n", "BenchmarkA 10 2 ns/op\n"
        for text, variants in ((f"Before:\n{one}After:\n{two}", ["Before", "After"]),
                               (f"before: 1.21\n{one}after: 1.22\n{two}", ["before", "after"]),
                               (f"==> a.txt <==\n{one}==> b.txt <==\n{two}", ["a.txt", "b.txt"]),
                               (f"commit: ab\n{one}commit: cd\n{two}", ["ab", "cd"]),
                               (f"> {one}\nI get this.\n{two}", ["quoted", "unmarked"]),
                               (f"{one}new connection\n{two}", [""])):
            self.assertEqual(self.read(text).variants, variants)
        self.assertEqual(self.read(f"cpu: X\n{one}cpu: Y\n{two}").benchmarks, ["X/A", "Y/A"])

    def test_interrupted_lines_and_failures(self):
        result = self.read("goos: linux\nBenchmarkA-2 \tlistening\n  10\t 5 ns/op\n8 B/op\n"
                           "--- FAIL: BenchmarkB-2\n")
        self.assertEqual(result.values("A-2", "", "B/op"), [8])
        self.assertEqual(result["failures"], [["B-2", "", "exit"]])
        self.assertRefused("BenchmarkA 10 5 ns/op 8\nB/op\n", 1, "no unit")
        self.assertRefused("BenchmarkA 10 5 ns/op\nBenchmarkA 10 1,234 ns/op\n", 2, "1,234")


class MimallocBench(ReadTest):
    def test_clock_times_shifted_fields_and_crashes(self):
        result = self.read(sample("mimalloc-bench.txt"))
        self.assertEqual(result.values("cfrac", "sys", "elapsed"), [62.5])
        self.assertEqual(result.values("rptestN", "mi", "elapsed"), [0.75])
        self.assertIsNone(result.find("rptestN", "sys", "elapsed"))
        self.assertEqual(result.values("rptestN", "sys", "peak-rss"), [22000 * 1024])
        self.assertIsNone(result.find("barnes", "mi"))
        self.assertEqual(result["failures"], [["barnes", "mi", "signal"]])

    def test_another_missing_field_is_refused(self):
        self.assertRefused(sample("mimalloc-bench.txt").replace(" 3500", ""), 3, "missing")


if __name__ == "__main__":
    unittest.main()
