"""Our own result file, and the JSON of hyperfine and Google Benchmark."""

import json
import unittest

from reading import ReadTest, sample


def own(**changes):
    return json.dumps({**json.loads(sample("gauntlet.json")), **changes})


def series(**changes):
    return [{**json.loads(sample("gauntlet.json"))["series"][0], **changes}]


class Own(ReadTest):
    def test_pairing_and_unknown_keys_survive(self):
        result = self.read(sample("gauntlet.json"))
        self.assertEqual(result.find("lua", "fast")["samples"],
                         [[0.41, 0, 0, "5f1c"], [0.42, 0, 2, "5f1c"], [0.4, 0, 3, "5f1c"]])
        self.assertEqual(result.find("lua", "fast")["alpha"], 0.025)
        self.assertEqual(result["failures"], [["lua", "fast", "timeout"]])
        self.assertEqual({key: json.loads(text) for key, text in result["extras"].items()},
                         {"from_a_later_release":
                          json.loads(sample("gauntlet.json"))["from_a_later_release"]})

    def test_each_sample_keeps_its_race(self):
        merged = own(sources=[{"race": "a"}, {"race": "b"}], series=series(sources=[1, 0, 1]))
        joined = own(series=series(race="a") + series(race="b"))
        for text, races in ((merged, "bab"), (joined, "aaabbb")):
            samples = self.read(text).find("lua", "system")["samples"]
            self.assertEqual("".join(each[3] for each in samples), races)

    def test_names_stay_exact(self):
        name = "> a\u00a0 b\x1b[31m\n\U0001f600 ```"
        self.assertEqual(self.read(own(series=series(benchmark=name))).benchmarks, [name])

    def test_contradictions_are_refused(self):
        self.assertRefused(own(version=2), 1, "newer gauntlet")
        self.assertRefused(own(series=series(rounds=[0])), 1, "1 entries for 3 samples")
        self.assertRefused(own(series=series(sources=[0, 0, 1])), 1, "a source")
        self.assertRefused(own(series=series(samples=[1, 2, "3"])), 1, "must be a number")


class Hyperfine(ReadTest):
    def test_a_failed_run_is_no_time(self):
        result = self.read(sample("hyperfine-1.json"))
        self.assertEqual(result.values("command", 'sort "a b"', "wall"), [0.24, 0.26])
        self.assertTrue(result.find("command", 'sort "a b"', "user")["summary_only"])
        self.assertEqual(result.values("command", "gzip", "wall"), [1.5])
        self.assertIsNone(result.find("command", "gzip", "user"))
        self.assertEqual([failure[2] for failure in result["failures"]], ["exit", "signal"])

    def test_an_exit_code_in_quotes_is_refused(self):
        entry = {"command": "ls", "times": [1], "exit_codes": ["0"]}
        self.assertRefused(json.dumps({"results": [entry]}), 1, "an exit code")

    def test_version_2(self):
        result = self.read(sample("hyperfine-2.json"))
        self.assertEqual(result.values("command", "numeric", "wall"), [0.24])
        self.assertEqual(result.values("command", "numeric", "peak-rss"), [2048])
        self.assertEqual(len(result["failures"]), 1)

    def test_one_command_twice_is_two_variants(self):
        text = json.dumps({"results": [{"command": "ls", "times": [1]}] * 3})
        self.assertEqual(self.read(text).variants, ["ls", "ls (2)", "ls (3)"])

    def test_memory_that_never_falls_is_doubted(self):
        for peaks, warnings in (([1, 2], ["cumulative-memory"]), ([2, 1], [])):
            entry = {"command": "ls", "times": [1, 1], "memory_usage_byte": peaks}
            self.assertEqual(self.read(json.dumps({"results": [entry]}))["warnings"], warnings)


class GoogleBenchmark(ReadTest):
    def test_aggregates_stand_in_only_for_absent_repetitions(self):
        result = self.read(sample("google-benchmark.json"))
        self.assertEqual(result.benchmarks, ["BM_copy/8", "BM_fill"])
        self.assertEqual(result.values("BM_copy/8", "", "real_time"), [10.5e-6, 11.5e-6])
        self.assertIsNone(result.find("BM_copy/8", "", "ratio"))
        fill = result.find("BM_fill")
        self.assertEqual((fill["summary_only"], fill["stddev"]), (True, 2e-6))
        self.assertEqual(result["failures"], [["BM_open", "", "exit"]])

    def test_old_files_mark_aggregates_by_name(self):
        names = ["a", "a", "a_mean", "a_stddev", "running_mean"]
        result = self.read(json.dumps({"benchmarks": [{"name": n, "real_time": 1} for n in names]}))
        self.assertEqual(result.benchmarks, ["a", "running_mean"])
        self.assertEqual(len(result.values("a")), 2)


class Syntax(ReadTest):
    def test_hand_edits(self):
        text = '// mine\n{"results": [ // one\n{"command": "a//b", "times": [1,2,],},]}'
        self.assertEqual(self.read(text).values("command", "a//b"), [1, 2])

    def test_a_line_of_json_is_never_a_header(self):
        text = '{\n"label": "a, name, time, b",\n"results": [{"command": "a", "times": [1]}]}'
        self.assertEqual(self.read(text).values("command", "a"), [1])

    def test_faults_name_their_line(self):
        self.assertRefused('Hi,\n{"results": [\n{"command": "a",\n', 4, "cut short")
        self.assertRefused('{"results": [\n{"command": "a\nb"}]}', 2, "wrapped")
        self.assertRefused('{"results": [{"command": "a",\n"times": [1e999]}]}', 2, "finite")
        self.assertRefused('{"results": []}\n{"results": []}\n', 2, "second set")
        self.assertRefused('\n{"name": "other"}', 2, "not the JSON of")
        self.assertRefused('{"results":' + "[" * 100000, 1, "limit of 64")


if __name__ == "__main__":
    unittest.main()
