"""-L, -P and -D, a suite's `for`, --ignore-failure and --output."""

import unittest
import xml.etree.ElementTree

import tool

TWO = ("-a", "system,again=system")
ONE = ("-a", "system")
SCORE = ("--metric", "score=score ([-0-9.]+)")


def scores(run):
    return {(each["benchmark"], each["variant"]): set(each["samples"])
            for each in run.result["series"] if each["metric"] == "score"}


def parameters(run):
    return [each.get("parameters") for each in run.result["series"] if each["metric"] == "wall"]


class Sweeps(tool.TestCase):
    def test_each_combination_is_a_benchmark(self):
        run = self.race(*TWO, *SCORE, "-r", 1, "-L", "a", "1,2", "-P", "b", 5, 7, "-D", 2,
                        "--", "echo", "score", "{a}{b}")
        self.assertEqual(scores(run), {(f"echo a={a} b={b}", variant): {10 * a + b}
                                       for a in (1, 2) for b in (5, 7)
                                       for variant in ("system", "again")})
        self.assertIn({"a": "2", "b": "5"}, parameters(run))

    def test_with_one_variant_the_values_are_the_variants(self):
        run = self.race(*ONE, "-r", 6, "-L", "n", "1,2,4", "--baseline", 2, "--fail-above", "1e9",
                        "echo {n}", status=None)
        self.assertEqual(run.variants, ["1", "2", "4"])
        self.assertEqual(parameters(run), [{"n": value} for value in "124"])
        self.assertTrue(all(each["paired"] for each in run.result["comparisons"]))
        self.assertNotIn("output-differs", run.warnings)
        self.assertIn("echo: time by n", run.stdout)
        self.assertIn("n=2", run.result["conclusion"])
        named = self.race(*ONE, "-r", 1, "-L", "n", "1,2", "-n", "{n} threads", "echo {n}")
        self.assertEqual(named.variants, ["1 threads", "2 threads"])

    def test_commands_keep_their_names_as_typed(self):
        run = self.race("-r", 1, "-L", "n", "1,2", "--only", "n=2", "true {n}", "true -x {n}")
        self.assertEqual(run.variants, ["true {n}", "true -x {n}"])
        self.assertEqual(parameters(run), [{"n": "2"}] * 2)

    def test_a_range_of_decimals_reaches_its_end(self):
        run = self.race(*ONE, "-r", 1, "-P", "x", "-0.1", "0.2", "-D", "0.1", "true {x}")
        self.assertEqual(run.variants, ["-0.1", "0.0", "0.1", "0.2"])

    def test_a_value_stays_one_word(self):
        self.script("show", 'echo "$# $1" >>seen')
        values = ["a b", "it's", "$(exit 1);*", "x,y", "", "{v}"]
        listed = ",".join(value.replace(",", "\\,") for value in values)
        for words in (["./show {v}"], ["--", "./show", "{v}"], ["-S", "sh", "./show {v}"],
                      ["-S", "sh", './show "{v}"'], ["-S", "sh", "--", "./show '{v}'"]):
            (self.folder / "seen").unlink(missing_ok=True)
            self.race(*ONE, "-r", 1, "-L", "v", listed, *words)
            self.assertEqual(set(self.lines("seen")), {f"1 {value}" for value in values}, words)

    def test_settings_and_hooks_take_values(self):
        self.script("show", 'echo "score ${SWEPT:-0}$(cat prepared)"')
        common = (*SCORE, "-r", 2, "-L", "n", "1,2", "--env", "system:SWEPT={n}",
                  "--prepare", "sh -c 'echo {n} >prepared'", "--", "./show")
        self.assertEqual(scores(self.race(*ONE, *common)), {("show", "1"): {11}, ("show", "2"): {22}})
        self.assertEqual(scores(self.race("-a", "system,glibc", *common)),
                         {("show n=1", "system"): {11}, ("show n=2", "system"): {22},
                          ("show n=1", "glibc"): {1}, ("show n=2", "glibc"): {2}})

    def test_one_values_setup_does_not_overwrite_anothers(self):
        common = (*SCORE, "-r", 2, "-L", "n", "1,2", "-S", "sh",
                  "--setup", "echo score {n} | tee data >>log", "--cleanup", "echo end {n} >>log",
                  "cat data")
        self.assertEqual(scores(self.race(*ONE, *common)), {("cat", "1"): {1}, ("cat", "2"): {2}})
        self.assertEqual(self.lines("log"), ["score 1", "end 1", "score 2", "end 2"])
        self.assertFalse(self.race(*ONE, *common).result["comparisons"][0]["paired"])
        run = self.race(*TWO, *common)
        self.assertEqual((scores(run)["cat n=1", "again"], scores(run)["cat n=2", "again"]), ({1}, {2}))
        self.assertTrue(all(each["paired"] for each in run.result["comparisons"]))

    def test_outputs_are_compared_within_a_value(self):
        run = self.race("-r", 2, "-L", "n", "1,2", "echo {n}", "echo 1")
        self.assertIn("echo n=2: the output", run.warnings["output-differs"])
        self.assertEqual({each["benchmark"] for each in run.result["series"]
                          if each.get("output_differs")}, {"echo n=2"})

    def test_mistakes_are_refused(self):
        for words, said in [(("-L", "n"), "more values"), (("-L", "1,2", "n"), "is no name"),
                            (("-L", "m", "1,2"), "holds {m}"), (("-L", "n", "1,1"), "twice"),
                            (("-L", "n", "1", "-P", "n", 1, 2), "meaning already"),
                            (("-P", "n", 3, 1), "least value first"), (("-P", "n", 1, "x"), "number"),
                            (("-P", "n", 0.5, 2), "-D"), (("-P", "n", 1, 2, "-D", 0), "above 0"),
                            (("-D", 2), "-P"), (("-P", "n", 1, 10**14), "at most 1000"),
                            (("-L", "n", "1,2", "-r", "{n}"), "whole race"),
                            (("-L", "n", "1,2", "--same-output"), "never compared")]:
            self.assertIn(said, self.gauntlet("compare", *ONE, *words, "--", "true", "{n}",
                                              status=2).stderr)

    def test_a_suites_for_gives_curves(self):
        (self.folder / "s.yaml").write_text("""version: 1
benchmarks:
  - name: count {n}
    for: {n: [1, 10, 100]}
    command: echo score {n}
    metrics: [{name: score, pattern: 'score ([0-9]+)'}]
""")
        run = self.race(*TWO, "-r", 6, "--export-svg", "p.svg", "s.yaml", command="suite")
        self.assertIn({"n": "10"}, parameters(run))
        self.assertRegex(run.stdout, r"(?s)count: score by n.*\n +10 +10\S* \+/-0\S*% +10\S* \+/-0\S*% =")
        lines = xml.etree.ElementTree.parse(self.folder / "p.svg").iterfind(".//{*}line")
        self.assertEqual(sum(line.get("class").startswith("join") for line in lines), 4)


class Policies(tool.TestCase):
    def test_ignore_failure(self):
        run = self.race(*TWO, "-i", "-r", 2, "--", "sh", "-c", "exit 3")
        self.assertEqual(len(run.samples("again", "wall")), 2)
        self.assertIn("status 3", run.warnings["ignored-failure"])

    def test_a_signal_or_a_missing_program_stays_a_failure(self):
        self.script("crash", "kill -SEGV $$")
        for words in ["./crash"], ["-S", "sh", "./crash; exit"], ["-S", "sh", "./absent; exit"]:
            self.assertTrue(self.race(*ONE, "-i", "-r", 2, *words, status=1).result["failures"])

    def test_differing_output_stops_the_gate_unless_it_is_free(self):
        words = (*SCORE, "-r", 6, "--fail-above", "5%", "-S", "sh", "-n", "old", "-n", "new",
                 "echo score 2; echo 42", "echo score 1; echo wrong")
        self.race("--output", "free", *words)
        self.assertIn("the output of new differs", self.race(*words, status=4).result["conclusion"])
        self.gauntlet("report", "--fail-above", "5%", "result.json", status=4)
        self.gauntlet("report", "--fail-above", "5%", "--output", "free", "result.json")
        self.race("--output", "same", *words, status=1)
        self.assertIn("none of", self.race("--output", "null", *words, status=2).stderr)

    def test_a_race_records_the_machine(self):
        environment = self.race(*ONE, "-r", 1, "--", "true").result["environment"]
        self.assertGreater(float(environment["machine-speed"]), 0)
        self.assertTrue(0 <= float(environment["machine-busy"]) < 1)


if __name__ == "__main__":
    unittest.main()
