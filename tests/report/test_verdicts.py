"""Verdicts, warnings and the gate."""

import unittest

from reporting import ReportCase, around, codes, series


class Verdicts(ReportCase):
    def test_each_verdict(self):
        for centre, verdict in [(0.9, "better"), (1.01, "same"), (1.1, "worse")]:
            found = self.comparison(self.pair(around(1), around(centre)))
            self.assertEqual(found["verdict"], verdict)
            self.assertAlmostEqual(found["ratio"], centre, delta=0.005)
        self.assertEqual(self.comparison("--margin", "15%", "pair.json")["verdict"], "same")
        self.assertEqual(self.comparison("--baseline", "new", "pair.json")["verdict"], "better")

    def test_a_higher_rate_is_better(self):
        rates = self.pair(around(100), around(110), metric="ops", unit="1/s", better="higher")
        self.assertEqual(self.comparison(rates)["verdict"], "better")

    def test_pairing_sees_through_drift(self):
        old = [1 + round_ for round_ in range(8)]
        new = [value * 0.95 for value in old]
        self.assertEqual(self.comparison(self.pair(old, new))["verdict"], "better")
        apart = self.comparison(self.pair(old, new, race=None))
        self.assertEqual(apart["verdict"], "unclear")
        self.assertGreater(apart["rounds_needed"], 8)

    def test_a_missing_round_does_not_shift_the_pairs(self):
        name = self.save("gap.json", series("old", [1, 2, 3, 4, 5, 6, 7]),
                         series("new", [2, 6, 8, 10, 12, 14], rounds=[0, 2, 3, 4, 5, 6]))
        found = self.comparison(name)
        self.assertAlmostEqual(found["low"], 2)
        self.assertAlmostEqual(found["high"], 2)
        self.assertIn("no partner", self.text(name))

    def test_too_few_samples_give_a_ratio_and_a_reason(self):
        found = self.comparison(self.pair([1] * 5, [2] * 5))
        self.assertEqual((found["ratio"], found["low"], found["verdict"]), (2, None, "unclear"))
        self.assertIn("6 rounds", found["reason"])

    def test_three_runs_give_no_interval_however_many_they_meet(self):
        self.assertIsNone(self.comparison(self.pair(around(1, 50), around(2, 3), race=None))["low"])
        self.assertEqual(self.comparison(self.pair(around(1, 4), around(2, 4), race=None))["verdict"],
                         "worse")

    def test_slow_runs_withhold_a_verdict_of_same(self):
        new = [value * (1 if place % 10 else 5) for place, value in enumerate(around(1, 100, seed=1))]
        result = self.result(self.pair(around(1, 100), new))
        self.assertEqual(result["comparisons"][0]["verdict"], "unclear")
        self.assertIn("slow runs make new 36% worse on average", result["conclusion"])

    def test_zeros_give_a_difference(self):
        found = self.comparison(self.pair([0] * 8, [3] * 8))
        self.assertEqual((found["ratio"], found["difference"], found["verdict"]), (None, 3, "worse"))
        self.assertEqual(self.comparison(self.pair([0] * 8, [0] * 8))["verdict"], "same")

    def test_coarse_cells_are_not_exact(self):
        for new in (12, 13):
            found = self.comparison(self.pair([12] * 8, [new] * 8, race=None, steps=[1] * 8))
            self.assertEqual(found["verdict"], "unclear")
            self.assertIn("rounded", found["reason"])

    def rows(self, count, runs):
        """One row that differs, among others that do not."""
        return self.save("rows.json", *(
            series(side, around(1.1 if (row, side) == (0, "new") else 1, runs), f"row {row}", None)
            for row in range(count) for side in ("old", "new")))

    def test_222_rows_need_eight_a_side(self):
        few = self.result(self.rows(222, 7))
        self.assertEqual(codes(few), ["uncorrected"])
        self.assertRegex(few["warnings"][0]["text"], r"11\.1 false alarms.* 8 runs")
        self.assertEqual(few["comparisons"][0]["verdict"], "worse")
        self.assertEqual(codes(self.result(self.rows(222, 8))), [])

    def test_holm_withholds_what_alone_would_pass(self):
        old, new = [1] * 10, [1.1, 1.11, 1.12, 1.13, 1.14, 1.15, 1.16, 1.17, 0.99, 0.98]
        name = self.save("family.json", series("old", old), series("new", new), *(
            series(side, old, f"idle {row}") for row in range(9) for side in ("old", "new")))
        self.assertEqual(self.result(name)["comparisons"][0]["verdict"], "unclear")
        self.assertEqual(self.comparison("--only", "work", name)["verdict"], "worse")

    def test_controls(self):
        def race(control):
            return self.result("--control", "idle", self.save(
                "control.json", series("old", around(1)), series("new", around(0.8)),
                series("old", around(1), "idle"), series("new", around(control, seed=1), "idle")))
        self.assertEqual(codes(race(1)), [])
        moved = race(0.8)
        self.assertEqual(codes(moved), ["control-moved"])
        self.assertNotIn("noise", moved["warnings"][0]["text"])
        once = self.result("--control", "work", self.pair([1], [2]))
        self.assertIn("may be only noise", once["warnings"][0]["text"])
        self.assertAlmostEqual(moved["comparisons"][0]["over_control"], 1, delta=0.01)
        self.assertIn('did you mean "idle"', self.refusal("--control", "idel", "control.json"))

    def test_a_value_that_is_not_finite_is_not_dropped_in_silence(self):
        for value, noted in ("inf", True), ("-", False):
            (self.folder / "t.csv").write_text(f"benchmark,variant,value\na,x,1\na,x,{value}\n")
            self.assertEqual("NaN or infinite" in self.text("t.csv"), noted)

    def test_a_failed_gate_has_the_last_word(self):
        text = self.text("--fail-above", "5%", "--fail-above", "user=5%", self.save(
            "two.json", series("old", around(1)), series("new", around(2)),
            series("old", around(1), metric="user"), series("new", around(1), metric="user")), status=3)
        self.assertLess(text.index("Gate passed"), text.index("Gate failed"))

    def test_odd_shapes_are_pointed_out(self):
        self.assertEqual(codes(self.result(self.pair([3] + around(1, 11), around(1)))),
                         ["slow-first-run"])
        self.assertEqual(codes(self.result(self.pair(around(1) + around(1.4), around(1, 24)))),
                         ["two-modes"])


class Notes(ReportCase):
    def test_a_ratio_that_contradicts_the_medians_is_explained(self):
        old = [1, 1.1, 1.2, 2, 2.8, 2.9, 3]
        new = [value * (0.9 if value == 2 else 1.05) for value in old]
        self.assertRegex(self.run_report(self.pair(old, new)).said,
                         r"median time of work under new falls, yet its ratio is 1\.050.*same round")
        self.assertNotIn("yet", self.text(self.pair(old, [value * 1.05 for value in old])))

    def test_pooled_files_give_one_count_of_allocations(self):
        proof = {"benchmark": "work", "variant": "old", "allocations": 7}
        names = [self.save(f"{race}.json", series("old", [1], race=race),
                           series("new", [1], race=race), proofs=[proof]) for race in "ab"]
        self.assertIn("work made 7 allocations.", self.text("--label", "x", *names))


if __name__ == "__main__":
    unittest.main()
