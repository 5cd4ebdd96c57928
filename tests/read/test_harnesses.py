"""Criterion.rs, JMH, pytest-benchmark and Google Benchmark's CSV."""

import json
import unittest

import tool
from reading import ReadTest, sample


class Text(ReadTest):
    def test_criterion_gives_summaries_and_no_changes(self):
        result = self.read(sample("criterion.txt"))
        long = "a name that is too long for its line"
        self.assertEqual((result.benchmarks, result.variants), (["parse/small", long], [""]))
        self.assertEqual(result.values("parse/small", "", "time"), [1.0021e-6])
        self.assertAlmostEqual(result.values("parse/small", "", "throughput")[0] / 2**20, 974.52)
        self.assertEqual(result.values(long, "", "time"), [412.5e-12])
        self.assertEqual(result.values(long, "", "throughput"), [2.4242e9])
        self.assertEqual([(each["summary_only"], each["higher"]) for each in result["series"]],
                         [(True, False), (True, True)] * 2)

    def test_criterion_targets_runs_and_panics(self):
        text = sample("criterion.txt")
        self.assertEqual(self.read(text + text).values("parse/small"), [1.0021e-6] * 2)
        self.assertIn("net/parse/small", self.read(text + text.replace("codec", "net")).benchmarks)
        self.assertEqual(self.read(f"# v1\n{text}\n# v2\n{text}").variants, ["v1", "v2"])
        died = "Benchmarking x: Warming up for 3 s\nthread 'main' panicked at src/a.rs:1:1:\n"
        self.assertEqual(self.read(text + died)["failures"], [["x", "", "exit"]])

    def test_bencher(self):
        result = self.read("test a b ... bench:   1,234.5 ns/iter (+/- 56)\n")
        self.assertEqual(result.values("a b"), [1.2345e-6])

    def test_jmh_table(self):
        text = sample("jmh.txt")
        for kept in (text, text.replace("±", "?"), text.replace("1200.500", "1200,500"),
                     "".join(f"[info] {line}\n" for line in text.splitlines())):
            result = self.read(kept)
            self.assertEqual(
                [(each["benchmark"], each["metric"], each["unit"], each["higher"],
                  each["samples"][0][0], each["summary_only"]) for each in result["series"]],
                [("Codec.parse/kind=plain/size=10", "throughput", "1/s", True, 1200500, True),
                 ("Codec.parse/kind=plain/size=10", "throughput:gc.alloc.rate.norm", "B", False,
                  48, True),
                 ("Codec.print/size=100", "time", "s", False, 2.5e-6, True)])

    def test_jmh_values_with_spaces_and_rough_scores(self):
        text = sample("jmh.txt").replace("plain", "plain text")
        self.assertEqual(self.read(text).benchmarks[0], "Codec.parse/kind=plain text/size=10")
        self.assertRefused(text.replace("text      10", "text 10"), 2, "-rf json")
        rough = self.read("A.b avgt 5 ≈ 10⁻⁴ ms/op\nA.c avgt 5 ≈ 0 ms/op\nA.d avgt 3 7.5 ms/op\n")
        self.assertEqual([(name, rough.values(name)) for name in rough.benchmarks],
                         [("A.c", [0]), ("A.d", [0.0075])])

    def test_a_jmh_row_is_never_passed_over(self):
        self.assertRefused(sample("jmh.txt") + "A.b thrpt 2 1,234.567 ops/min\n", 5, "-rf json")

    def test_pytest_table(self):
        text = sample("pytest-benchmark.txt")
        result = self.read(text)
        self.assertEqual(result.values("test_parse[a b]", "NOW"), [950.5e-6])
        self.assertEqual(result.values("test_parse[a b]", "0001_ab"), [1250.25e-6])
        self.assertEqual(result.find("test_parse[a b]", "NOW")["stddev"], 1e-5)
        self.assertRefused(text.replace("3;4", "3;4\n"), 4, "wrapped")

    def test_google_benchmark_csv(self):
        result = self.read(sample("google-benchmark.csv"))
        self.assertEqual((result.benchmarks, result.variants), (["BM_Parse", "BM_Print"], [""]))
        self.assertEqual(result.values("BM_Parse", "", "real_time"), [2.5e-6, 3.5e-6])
        self.assertTrue(result.find("BM_Parse", "", "bytes_per_second")["higher"])
        self.assertEqual(result.values("BM_Print"), [0.04])
        self.assertTrue(result.find("BM_Print")["summary_only"])
        self.assertEqual(result["failures"], [["BM_Open", "", "exit"]])
        resaved = self.read('Time Unit;Name;Iterations;Real Time;CPU Time;Remark;Error Occurred\n'
                            'ns;a;1;4.000;2,5;"two\nlines";\n')
        self.assertEqual([each["samples"][0][0] for each in resaved["series"]], [4e-6, 2.5e-9])


class Json(ReadTest):
    def test_a_jmh_fork_is_one_sample_unless_it_is_alone(self):
        result = self.read(sample("jmh.json"))
        name = "Codec.parse/kind=plain/size=10"
        self.assertEqual(result.values(name, "", "throughput"), [1.1e6, 1.3e6])
        self.assertFalse(result.find(name)["one_process"])
        self.assertEqual(result.values(name, "", "throughput:gc.alloc.rate.norm"), [48, 48])
        self.assertEqual(result.values("Codec.print"), [2.5e-6, 3e-6])
        self.assertTrue(result.find("Codec.print")["one_process"])

    def test_jmh_thread_counts_are_not_pooled(self):
        one = json.loads(sample("jmh.json"))[1]
        self.assertEqual(self.read(json.dumps([one, {**one, "threads": 4}])).benchmarks,
                         [f"org.example/threads={count}/Codec.print" for count in (1, 4)])

    def test_pytest_rounds_and_summaries(self):
        result = self.read(sample("pytest-benchmark.json"))
        self.assertEqual(result.benchmarks, ["test_parse[a::b]", "test_json.py/test_print",
                                             "test_yaml.py::TestFlow/test_print"])
        self.assertEqual(result.values("test_parse[a::b]"), [0.001, 0.002, 0.003])
        self.assertEqual([(each["one_process"], each["summary_only"]) for each in result["series"]],
                         [(True, False), (False, True), (False, True)])

    def test_criterion_batches(self):
        for batches in {"iters": [2, 4], "times": [10, 24]}, [[2, 4], [10, 24]]:
            result = self.read(json.dumps(batches))
            self.assertEqual(result.values("benchmark"), [5e-9, 6e-9])
            self.assertTrue(result.find("benchmark")["one_process"])
        self.assertRefused('{"iters": [2, 4], "times": [10]}', 1, "1 times for 2 batches")
        self.assertRefused('{"iters": [0], "times": [10]}', 1, "no iterations")


class CriterionFolder(tool.TestCase):
    def save(self, folder, nanoseconds, name=None):
        path = self.folder / folder
        path.mkdir(parents=True)
        (path / "sample.json").write_text(json.dumps(
            {"iters": [10] * 20, "times": [10 * nanoseconds + i for i in range(20)]}))
        if name:
            (path / "benchmark.json").write_text(json.dumps(
                {"full_id": name, "throughput": {"Bytes": 100}}))

    def test_two_folders_are_two_variants(self):
        for side, nanoseconds in ("old", 1000), ("pr", 2000):
            for baseline in "base", "new":
                self.save(f"{side}/parse/a_b/{baseline}", nanoseconds, "parse/a:b")
                self.save(f"{side}/print/8/{baseline}", 500)
        run = self.race("--fail-above", 5, "old/", "pr", command="report", status=3)
        self.assertEqual(run.variants, ["old", "pr"])
        self.assertEqual(run.samples("pr", "time", "parse/a:b")[0], 2e-6)
        self.assertEqual(run.samples("pr", "throughput", "parse/a:b")[0], 5e7)
        self.assertEqual(len(run.samples("old", "time", "print/8")), 20)

    def test_saved_baselines_are_variants_and_the_copy_of_one_is_not(self):
        for baseline, nanoseconds in ("a-change", 900), ("main", 1000), ("new", 900):
            self.save(f"saved/parse/{baseline}", nanoseconds)
        self.assertEqual(self.race("saved", command="report").variants, ["main", "a-change"])
        for baseline, nanoseconds in ("main", 1000), ("new", 900):
            self.save(f"compared/parse/{baseline}", nanoseconds)
        self.assertEqual(self.race("compared", command="report").variants, ["main", "new"])

    def test_errors_name_the_file(self):
        self.assertIn("no sample.json", self.gauntlet("report", ".", status=2).said)
        self.save("c/parse/new", 1)
        (self.folder / "c/parse/new/sample.json").write_text('{"iters": [1')
        self.assertIn("c/parse/new/sample.json:1", self.gauntlet("report", "c", status=2).said)


if __name__ == "__main__":
    unittest.main()
