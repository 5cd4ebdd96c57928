"""The closing sentence, and the figures across benchmarks that it rests on."""

import math
import random
import unittest

from reporting import ReportCase, around, series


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


class Ranking(ReportCase):
    def field(self, **figures):
        """The conclusion on variants that each have a time and a peak, against ones."""
        return self.result(self.save("field.json", *(
            series(name, around(value, seed=name + metric), metric=metric, unit=unit)
            for name, both in {"old": (1, 1), **figures}.items()
            for value, metric, unit in zip(both, ("wall", "peak-rss"), "sB"))))["conclusion"]

    def test_memory_decides_between_equals(self):
        self.assertRegex(self.field(fat=(0.795, 1.2), lean=(0.8, 0.9), slow=(0.9, 0.5)),
                         "^Of 4 variants, 2 do about equally well, and lean is the leanest.* 20% less")
        self.assertIn("is one of them", self.field(a=(0.8, 0.9), b=(0.8, 0.9)))
        self.assertIn("fat does best", self.field(fat=(0.7, 1.2), lean=(0.8, 0.9)))

    def test_memory_leads_where_it_is_the_news(self):
        self.assertRegex(self.field(new=(1, 8)),
                         r"^new has [78]\.?\d* times the peak memory of old; the time is the same")
        self.assertRegex(self.field(lean=(1, 0.8), fat=(1, 8)), "^fat has .* and lean has 20% less")
        self.assertRegex(self.field(lean=(1, 0.5), fat=(1, 1.2)), "^lean has 50% less .* and fat has")
        memory = {"metric": "peak-rss", "unit": "B"}
        self.save("noisy.json", series("old", [1] * 8), series("new", [0.9, 1.1] * 4),
                  series("old", [1] * 8, **memory), series("new", [8] * 8, **memory))
        self.assertRegex(self.result("noisy.json")["conclusion"],
                         "^new has 8.00 times .*; there is no clear difference in time")

    def test_noise_makes_neither_a_winner_nor_equals(self):
        for noisy, steady in (0.7, 0.73), (0.73, 0.7), (0.7, 0.8):
            self.save("near.json", series("old", [1] * 8), series("steady", [steady] * 8),
                      series("noisy", [noisy * (0.72 + 0.08 * i) for i in range(8)]))
            self.assertIn("cannot rank", self.result("near.json")["conclusion"])

    def test_one_of_two_identical_variants_is_seldom_called_best(self):
        noise, claims = random.Random(1), 0
        for _ in range(40):
            self.save("twins.json", *(
                series(name, [size * noise.uniform(0.75, 1.25) for _ in range(10)], row, None)
                for row in "ab" for name, size in (("old", 2), ("x", 1), ("y", 1))))
            claims += "does best" in self.result("twins.json")["conclusion"]
        self.assertLessEqual(claims, 2)

    def test_a_lead_over_several_benchmarks_is_found(self):
        self.save("lead.json", *(series(name, around(size, spread=0.03, seed=row), row)
                                 for row in "abc"
                                 for name, size in (("old", 1), ("x", 0.85), ("y", 0.8))))
        self.assertIn("y does best", self.result("lead.json")["conclusion"])


class Overall(ReportCase):
    def widths(self, seeds):
        """Of the overall interval, and of the first benchmark's."""
        result = self.result(self.save("rows.json", *(
            series(name, around(1, 30, 0.05, f"{name} {seed}"), f"row {row}")
            for row, seed in enumerate(seeds) for name in ("old", "new"))))
        return [math.log(each["high"] / each["low"])
                for each in (result["overall"][0], result["comparisons"][0])]

    def test_only_independent_benchmarks_narrow_the_interval(self):
        self.assertAlmostEqual(*self.widths([0]))
        self.assertAlmostEqual(*self.widths([0] * 9))
        overall, single = self.widths(range(9))
        self.assertLess(overall, single / 2)

    def test_it_has_none_unless_every_benchmark_has_one(self):
        self.save("part.json", series("old", around(1)), series("new", around(2)),
                  series("old", [1], "once"), series("new", [2], "once"))
        self.assertIsNone(self.result("part.json")["overall"][0]["low"])


if __name__ == "__main__":
    unittest.main()
