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

    def field(self, **figures):
        """The conclusion on variants that each have a time and a peak, against ones."""
        return self.result(self.save("field.json", *(
            series(name, around(value, seed=name), metric=metric, unit=unit)
            for name, both in {"old": (1, 1), **figures}.items()
            for value, metric, unit in zip(both, ("wall", "peak-rss"), "sB"))))["conclusion"]

    def test_memory_decides_where_time_does_not(self):
        self.assertRegex(self.field(fat=(0.79, 1.2), lean=(0.8, 0.9), slow=(0.9, 0.5)),
                         "^Of 4 variants, 2 do about equally well, and lean is the leanest.* 20% less")
        self.assertIn("fat does best", self.field(fat=(0.7, 1.2), lean=(0.8, 0.9)))
        self.assertIn("; lean has 20% less peak memory", self.field(fat=(1, 1.2), lean=(1, 0.8)))
        self.assertIn("; 2 variants have more peak memory", self.field(a=(1, 1.2), b=(1, 1.3)))

    def test_a_winner_within_the_noise_is_not_called_best(self):
        for noisy, steady in (0.7, 0.73), (0.73, 0.7):
            self.save("near.json", series("old", [1] * 12), series("steady", [steady] * 12),
                      series("noisy", [noisy * (0.85 + 0.3 * i / 11) for i in range(12)]))
            self.assertIn("2 do about equally well", self.result("near.json")["conclusion"])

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


class Wording(ReportCase):
    def conclusion(self, *samples):
        sides = map(series, ("old", "near", "far"), samples)
        return self.result(self.save("three.json", *sides))["conclusion"]

    def test_where_all_lose_the_nearest_is_named(self):
        self.assertEqual(self.conclusion([1] * 9, [1.1] * 9, [1.5] * 9),
                         "Nothing beats old: even near takes 10% more time than old.")
        self.assertEqual(self.conclusion([1] * 9, [1] * 9, [1.5] * 9),
                         "Nothing beats old: far takes 50% more time than old.")

    def test_nothing_is_ranked_without_a_verdict(self):
        self.assertEqual(self.conclusion([1], [0.9], [1.5]),
                         "near takes 10% less time than old, on too few samples for a verdict.")

    def test_pooled_files_give_one_count_of_allocations(self):
        proof = {"benchmark": "work", "variant": "old", "allocations": 7}
        names = [self.save(f"{race}.json", series("old", [1], race=race),
                           series("new", [1], race=race), proofs=[proof]) for race in "ab"]
        self.assertIn("work made 7 allocations.", self.text(*names))


class Gate(ReportCase):
    def gate(self, name, status, limit="5%"):
        return self.result("--fail-above", limit, name, status=status)["gate"][0]["outcome"]

    def test_exit_statuses(self):
        self.assertEqual(self.gate(self.pair(around(1), around(1.03)), 0), "passed")
        self.assertEqual(self.gate(self.pair(around(1), around(1.07)), 3), "regression")
        self.assertEqual(self.gate(self.pair(around(1), [1, 1.1] * 6), 4), "undecided")
        self.assertEqual(self.gate(self.pair([1], [9]), 4), "undecided")
        self.assertEqual(self.gate(self.save("one.json", series("old", around(1))), 4), "undecided")

    def test_a_rate_regresses_by_baseline_over_variant(self):
        rates = self.pair([100] * 8, [80] * 8, metric="ops", unit="1/s", better="higher")
        self.gate(rates, 3, "22%")
        self.gate(rates, 0, "26%")
        self.assertIn("beyond 25.5%", self.text("--fail-above", "25.5%", rates))

    def test_a_named_metric(self):
        memory = {"metric": "peak-rss", "unit": "B"}
        name = self.save("both.json", series("old", around(1)), series("new", around(1)),
                         series("old", around(50), **memory), series("new", around(60), **memory))
        self.gate(name, 0)
        self.gate(name, 3, "peak-rss=10%")
        self.assertIn("peak-rss", self.refusal("--fail-above", "peak-rs=10%", name))

    def test_what_a_variant_lacks_is_not_ruled_out(self):
        both = series("old", around(1)), series("new", around(1))
        lost = self.save("lost.json", *both, series("old", around(1), "parse"))
        self.assertEqual(self.gate(lost, 4), "undecided")
        self.assertIn("new lacks parse", " ".join(self.text("--fail-above=5%", lost, status=4).split()))
        self.text("--fail-above", "5%", "--only", "work", lost)
        self.gate(self.save("worse.json", both[0], series("new", around(2)),
                            series("old", around(1), "parse")), 3)
        memory = [series(side, around(9), metric="peak-rss", unit="B") for side in ("old", "new")]
        partly = self.save("partly.json", *both, *memory, series("third", around(1)))
        self.gate(partly, 0)
        self.gate(partly, 4, "peak-rss=5%")

    def test_a_new_benchmark_passes_and_is_named(self):
        name = self.save("added.json", series("old", around(1)), series("new", around(1)),
                         series("new", around(1), "parse"))
        self.assertIn("old lacks parse", " ".join(self.text("--fail-above", "5%", name).split()))

    def test_a_failed_run_never_passes(self):
        failure = {"benchmark": "work", "variant": "new", "round": 12, "reason": "timeout"}
        name = self.save("failed.json", series("old", around(1)), series("new", around(0.5)),
                         failures=[failure])
        self.assertEqual(self.gate(name, 1), "failed-run")
        self.assertIn("timed out", self.text(name, status=1))


if __name__ == "__main__":
    unittest.main()
