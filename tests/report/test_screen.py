"""The opening screen of a report at a terminal."""

import unittest

from reporting import ReportCase, around, series

SERVER = {"set": "1/s", "wall": "s", "peak-rss": "B", "server-cpu": "s", "server-peak-rss": "B",
          "server-idle-rss": "B"}


class Screen(ReportCase):
    def race(self, variants, benchmarks=1, metrics=None, runs=12):
        """Each variant is 10% above the one before, on every metric."""
        metrics = metrics or {"wall": "s", "peak-rss": "B"}
        return self.save("race.json", *(
            series(f"alloc{number}", around(1.1 ** number, runs), f"row {row}", metric=metric,
                   unit=unit, better="higher" if unit == "1/s" else "lower")
            for metric, unit in metrics.items() for row in range(benchmarks)
            for number in range(variants)), main_metric=next(iter(metrics)))

    def test_it_fits_and_has_every_variants_main_metric_and_memory(self):
        for variants, benchmarks in (2, 1), (6, 1), (12, 1), (2, 40), (5, 11):
            text = self.text(self.race(variants, benchmarks, runs=20))
            lines = text.splitlines()
            self.assertLessEqual(len(lines), 24, text)
            self.assertLessEqual(max(map(len, lines)), 80)
            for number in range(1, variants):
                own = " ".join(line for line in lines if line.startswith(f"  alloc{number} "))
                self.assertEqual(own.count("worse"), 2, text)

    def test_a_server_race_keeps_the_rest_for_all(self):
        text = self.text(self.race(4, metrics=SERVER))
        self.assertEqual(text.count("  variant "), 2)
        self.assertRegex(text, r"(?s)set \(higher is better\).*server peak memory")
        self.assertIn("--all adds time (3 worse), server CPU time (3 worse)", text)
        self.assertEqual(self.text("--all", "race.json").count("  variant "), len(SERVER))

    def test_gated_and_named_metrics_are_shown(self):
        self.race(2, metrics={**SERVER, "p99": "s"})
        self.assertIn("\np99\n", self.text("race.json"))
        self.assertIn("\nserver CPU time\n", self.text("--fail-above", "server-cpu=50%", "race.json"))

    def test_single_runs_give_no_table_for_each_variant(self):
        for words in (), ("--control", "row 0"):
            text = self.text(*words, self.race(5, 30, runs=1))
            self.assertLessEqual(len(text.splitlines()), 24, text)

    def test_a_moved_control_does_not_bring_them_back(self):
        self.assertNotIn("over alloc0: time", self.text("--control", "row 0", self.race(5, 11)))


if __name__ == "__main__":
    unittest.main()
