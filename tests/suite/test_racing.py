"""Running a suite: its variants, its rounds, calibration, and options over the file."""

import unittest

import suites

ONE = "benchmarks: [{name: a, command: 'true'}]\n"


class Variants(suites.TestCase):
    def variants(self, text, *arguments):
        return self.suite(self.write(ONE + text), "--quick", *arguments).variants

    def test_allocators_are_the_default_for_the_option(self):
        self.assertEqual(self.variants("allocators: [system, glibc]"), ["system", "glibc"])
        self.assertEqual(self.variants("allocators: [system, glibc]", "-a", "gtmalloc"),
                         ["gtmalloc"])

    def test_the_option_replaces_a_list_of_allocators(self):
        text = "variants: [system, {name: tuned, allocator: glibc, env: {A: b}}]"
        self.assertEqual(self.variants(text), ["system", "tuned"])
        self.assertEqual(self.variants(text, "-a", "glibc,gtmalloc"), ["glibc", "gtmalloc"])

    def test_the_option_multiplies_any_other_list(self):
        text = "variants: [{name: old}, {name: new, env: {A: b}}]"
        self.assertEqual(self.variants(text), ["old", "new"])
        self.assertEqual(self.variants(text, "-a", "system,glibc"),
                         ["old/system", "old/glibc", "new/system", "new/glibc"])

    def test_a_refused_allocator_is_left_out_of_benchmarks_that_rest_on_the_proof(self):
        name = self.write("""
            proof: once
            keep-going: true
            command: env -i true
            benchmarks: [{name: a}, {name: b}]
            """)
        run = self.suite(name, "--quick", "-a", "system,gtmalloc", status=1)
        self.assertEqual(run.variants, ["system"])


class Rounds(suites.TestCase):
    FIGURE = """
        variants: [{name: old, variables: {n: 10}}, {name: new, variables: {n: 20}}]
        command: echo {n}
        output: free
        metrics: {name: cost, pattern: '([0-9]+)'}
        benchmarks: [{name: a}, {name: b, proof: once}]
        """

    def test_by_default_it_says_how_long_and_runs_to_a_verdict(self):
        run = self.suite(self.write(self.FIGURE))
        self.assertRegex(run.stderr, r"verdicts need \d+ rounds, about ")
        self.assertEqual([(row["ratio"], row["verdict"]) for row in run.result["comparisons"]
                          if row["metric"] == "cost"], [(2, "worse")] * 2)

    def test_the_estimate_counts_benchmarks_without_a_proof(self):
        name = self.write("""
            proof: once
            allocators: [system, glibc]
            benchmarks: [{name: a, command: 'true'}, {name: b, command: sleep 0.5}]
            """)
        process = self.start("suite", name, "--runs", 3600)
        estimate = next(line for line in process.stderr if "This will take" in line)
        process.terminate()
        self.finish(process, status=143)
        self.assertRegex(estimate, r"about \d+ h")

    def test_quick_gives_ratios_only(self):
        run = self.suite(self.write(self.FIGURE + "runs: 50\n"), "--quick")
        row = next(row for row in run.result["comparisons"] if row["metric"] == "cost")
        self.assertEqual((row["ratio"], row["low"], row["verdict"]), (2, None, "unclear"))

    def test_options_override_the_file(self):
        name = self.write(self.FIGURE + "runs: 50\n")
        run = self.suite(name, "--runs", 2, "--baseline", "new", "--fail-above", "5%", status=4)
        self.assertEqual(run.samples("old", "cost", "a"), [10, 10])
        self.assertEqual(run.result["comparisons"][0]["baseline"], "new")


class Calibration(suites.TestCase):
    def test_every_variant_gets_the_same_count(self):
        self.script("work", 'echo "$1"; exec sleep "$1"e-3')
        name = self.write("""
            allocators: [system, glibc]
            benchmarks:
              - name: a
                command: ./work {reps}
                calibrate: 100ms
                metrics: {name: reps, pattern: '([0-9]+)'}
            """)
        run = self.suite(name, "--quick")
        self.assertEqual(run.samples("system", "reps"), run.samples("glibc", "reps"))
        self.assertLess(run.samples("system", "reps")[0], 1000)
        self.assertEqual(self.suite(name, "--quick", "--set", "reps=7").samples("glibc", "reps"),
                         [7])

    def test_only_an_optional_benchmark_may_fail(self):
        text = """
            allocators: system
            benchmarks:
              - {name: a, command: 'false {reps}', calibrate: 1s, optional: %s}
              - {name: b, command: 'true'}
            """
        run = self.suite(self.write(text % "true"), "--quick")
        self.assertEqual(suites.benchmarks(run), ["b"])
        self.assertIn("a was left out", run.warnings["left-out"])
        run = self.suite(self.write(text % "false"), "--quick", status=1)
        self.assertEqual(run.result["failures"][0]["benchmark"], "a")


class Servers(suites.TestCase):
    def test_the_option_replaces_the_server_and_one_word_keeps_its_arguments(self):
        name = self.write("""
            server:
              command: absent 5
              ready-line: 'up ([0-9]+)'
              idle: 1ms
              requires: {absent: absent-package}
            metrics: {name: said, pattern: '([0-9]+)'}
            output: free
            benchmarks: [{name: a, command: 'echo {ready}'}]
            """)
        self.script("server", 'echo "up $1"; exec sleep 60')
        run = self.suite(name, "--quick", "-n", "bare", "--server", "./server",
                         "-n", "whole", "--server", "./server 9")
        self.assertEqual((run.samples("bare", "said"), run.samples("whole", "said")), ([5], [9]))


if __name__ == "__main__":
    unittest.main()
