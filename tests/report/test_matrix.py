"""The terminal's matrix of ratios, for several variants on several benchmarks."""

import unittest

from reporting import ReportCase, series


def race(ratios, benchmarks=("parse", "render")):
    return [series(variant, [0.5 * ratio] * 12, benchmark) for benchmark in benchmarks
            for variant, ratio in {"old": 1, **ratios}.items()]


def rows(text):
    return [" ".join(line.split()) for line in text.splitlines()]


class Matrix(ReportCase):
    THREE = {"fast": 0.8, "equal": 1, "slow": 1.25}

    def test_each_cell_has_its_ratio_and_verdict(self):
        failure = {"benchmark": "render", "variant": "slow", "round": 0, "reason": "exit"}
        name = self.save("race.json", *race(self.THREE)[:-1], failures=[failure])
        shown = rows(self.text(name, status=1))
        at = shown.index("benchmark old fast equal slow")
        self.assertRegex(shown[at + 1], r"^parse 500\S* ms 0.800 \+ 1.000 = 1.250 -$")
        self.assertRegex(shown[at + 2], r"^render 500\S* ms 0.800 \+ 1.000 = failed$")
        self.assertIn("fast over old: time", self.text("--all", name, status=1))

    def test_columns_that_do_not_fit_go_on_in_another_table(self):
        names = [f"allocator-{number}" for number in range(9)]
        text = self.text(self.save("wide.json", *race(dict.fromkeys(names, 0.8))))
        headings = [row.split()[2:] for row in rows(text) if row.startswith("benchmark ")]
        self.assertEqual(sum(headings, []), names)
        self.assertLess(len(headings), len(names))
        self.assertLessEqual(max(map(len, text.splitlines())), 80)

    def test_the_largest_changes_lead_a_long_one(self):
        quiet = race(self.THREE, [f"quiet{number}" for number in range(60)])
        shown = rows(self.text(self.save("long.json", *quiet,
                                         *race({**self.THREE, "slow": 3}, ["loud"]))))
        at = shown.index("benchmark old fast equal slow")
        self.assertTrue(shown[at + 1].startswith("loud "))
        self.assertRegex(" ".join(shown), r"and 5\d more; --all shows them")

    def test_a_moved_control_keeps_the_ratios_to_it(self):
        text = self.text("--control", "parse", self.save("race.json", *race(self.THREE)))
        self.assertIn("fast over old: time", text)


if __name__ == "__main__":
    unittest.main()
