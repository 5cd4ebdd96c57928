"""What the program prints: comparisons, expectations and figures."""

import json
import unittest

import tool
from fixtures import TWO_SIDES


class Output(tool.TestCase):
    def race_script(self, body, *options, **keywords):
        return self.race("-r", 2, *TWO_SIDES, *options, "--", self.script("program", body), **keywords)

    def difference(self, body, *options):
        return self.race_script(body, *options).warnings.get("output-differs")

    def test_the_first_differing_line_is_shown(self):
        text = self.difference('echo same; echo "side $SIDE"; echo "later $SIDE"')
        self.assertRegex(text, r"(?s)line 2\b.*side a.*side b")
        self.assertNotIn("later", text)

    def test_outputs_are_compared_as_bytes(self):
        for a, b, shown in [(r"x\377", r"x\376", r"\xfe"), (r"x\0a", r"x\0b", r"\x00b"),
                            (r"x\n", "x", "(no newline)"), (r"x\n", r"x\r\n", r"\x0d"),
                            (r"x\n", r"x\ny\n", "(no such line)"), (r"x\n", "", "(no such line)"),
                            ("x" * 500 + "a", "x" * 500 + "b", "xxb")]:
            with self.subTest(b):
                body = f"if [ $SIDE = a ]; then printf '{a}'; else printf '{b}'; fi"
                self.assertIn(shown, self.difference(body))

    def test_lines_that_vary_in_the_baseline_are_no_difference(self):
        self.assertIsNone(self.difference("echo first; echo $$; echo last"))
        self.assertIn("line 3", self.difference("echo first; echo $$; echo $SIDE"))

    def test_one_round_is_enough_to_learn_them(self):
        self.assertIsNone(self.difference("echo $$", "-r", 1))

    def test_a_varying_number_of_lines_is_no_difference(self):
        progress = "echo first; echo >>log; seq $(wc -l <log)"
        self.assertIsNone(self.difference(f"{progress}; echo last"))
        self.assertIn("last b", self.difference(f"{progress}; echo last $SIDE"))

    def test_a_difference_in_one_run_only_is_found(self):
        body = 'echo $$; echo >>$SIDE; [ $SIDE$(wc -l <$SIDE) = b8 ] && echo wrong || echo right'
        self.assertIn("wrong", self.difference(body, "-r", 8))

    def test_ignored_lines_and_figures_are_left_out(self):
        self.assertIsNone(self.difference("[ $SIDE = a ] || echo debug; echo same",
                                          "--ignore-lines", "^debug$"))
        self.assertIsNone(self.difference("[ $SIDE = a ] && echo t=1 || echo t=2",
                                          "--metric", "t=t=([0-9])"))
        self.assertIsNone(self.difference("echo $SIDE", "--discard-output"))

    def test_same_output_makes_it_a_failure_and_no_time(self):
        run = self.race_script("echo $SIDE", "--same-output", "--keep-going", status=1)
        self.assertEqual([(each["variant"], each["reason"]) for each in run.result["failures"]],
                         [("b", "output")])
        self.assertEqual(run.variants, ["a"])
        self.race_script("echo $$", "--same-output")

    def test_expect(self):
        self.race_script("echo one; echo two >&2", "--expect", "^one$", "--expect", "two")
        run = self.race_script("echo $SIDE", "--expect", "^a$", status=1)
        self.assertEqual(run.result["failures"][0]["reason"], "output")

    def test_a_rate_is_better_when_higher(self):
        run = self.race_script(r"[ $SIDE = a ] && n=10 || n=20; printf '1 ops\r%s ops\n' $n >&2",
                               "--rate", "ops=([0-9]+) ops", "-r", 7)
        self.assertEqual(run.samples("b", "ops"), [20] * 7)
        [comparison] = [each for each in run.result["comparisons"] if each["metric"] == "ops"]
        self.assertEqual(comparison["verdict"], "better")

    def test_a_figure_may_name_its_unit(self):
        run = self.race_script("echo 2.5", "--metric", "p99[ms]=(.+)", "--metric", "gaps [frames]=(.+)",
                               "--rate", "read[MiB/s]=(.+)", "--rate", "ops=(.+)")
        self.assertEqual([(each["metric"], each["unit"], each["better"], each["median"])
                          for each in run.result["series"][:4]],
                         [("p99", "s", "lower", 0.0025), ("gaps", "frames", "lower", 2.5),
                          ("read", "B/s", "higher", 2.5 * 2**20), ("ops", "1/s", "higher", 2.5)])
        self.assertIn("2.50 ms", run.said)
        for name in "p99[]", "[ms]":
            self.assertIn("NAME[UNIT]", self.race_script("", "--metric", f"{name}=(.)", status=2).said)

    def test_a_missing_figure_is_a_failure(self):
        run = self.race_script("echo t=fast", "--metric", "t=t=(.*)", status=1)
        self.assertIn("not a number", run.said)

    def test_an_export_has_standard_output_to_itself(self):
        run = self.gauntlet("compare", "-r", 1, *TWO_SIDES, "--export-json", "-", "--setup", "echo x",
                            "--", "echo", "noise")
        self.assertEqual(json.loads(run.stdout)["format"], "gauntlet")


if __name__ == "__main__":
    unittest.main()
