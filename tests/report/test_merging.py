"""How several files line up."""

import json
import unittest

import tool
from reporting import ReportCase, around, codes, series


def variants(result):
    return [variant["name"] for variant in result["variants"]]


class Merging(ReportCase):
    def lone(self, name, centre=1, **environment):
        return self.save(name, series("system", around(centre, seed=name), race=name),
                         environment=environment)

    def test_files_name_lone_variants(self):
        self.assertEqual(variants(self.result(self.lone("old.json"), self.lone("new.json"))),
                         ["old", "new"])
        self.assertEqual(variants(self.result(self.lone("a/r.json"), self.lone("b/r.json"))),
                         ["a/r.json", "b/r.json"])

    def test_labels(self):
        a, b, c = (self.lone(name) for name in "abc")
        self.assertEqual(variants(self.result("--label=x", "--label=y", a, b)), ["x", "y"])
        pooled = self.result("--label", "x", a, b, "--label", "y", c)
        self.assertEqual([len(each["samples"]) for each in pooled["series"]], [24, 12])
        self.assertEqual(variants(self.result("--label", "x", self.pair([1], [1]))),
                         ["x/old", "x/new"])
        self.assertIn("names no file", self.refusal(a, b, "--label", "x"))

    def both(self, name, slowdown=1, **more):
        prefix = more["label"] + "/" if "label" in more else ""
        return self.save(name, *(series(prefix + variant, around(centre, seed=name), row, name)
                                 for row in ("work", "idle")
                                 for variant, centre in (("system", 1), ("gt", slowdown / 4))), **more)

    def ratios(self, *words, status=0):
        return {(each["baseline"], each["variant"], each["benchmark"]): round(each["ratio"], 1)
                for each in self.result("--only", "^work$", *words, status=status)["comparisons"]}

    def test_each_variant_is_compared_with_itself(self):
        expected = {("a", "b", "system/work"): 1, ("a", "b", "gt/work"): 2}
        files = self.both("a.json", baseline="gt"), self.both("b.json", 2)
        self.assertEqual(self.ratios("--fail-above", "25%", *files, status=3), expected)
        self.assertEqual(self.ratios("--label=a", "--label=b", self.both("1"), self.both("2", 2)),
                         expected)
        self.assertEqual(self.ratios(self.both("1", label="a", environment={"host": "ant"}),
                                     self.both("2", 2, label="b", environment={"host": "bee"})),
                         expected)
        self.assertEqual(self.result("--control", "idle", *files)["controls"],
                         ["system/idle", "gt/idle"])

    def test_a_variant_that_the_second_file_lacks_stops_the_gate(self):
        after = self.save("after", *(series("system", around(1), row) for row in ("work", "idle")))
        self.text("--fail-above", "5%", self.both("before"), after, status=4)

    def test_files_pool_under_one_label(self):
        for words in (("--label", "x", self.both("a"), self.both("b")),
                      (self.both("c", label="x"), self.both("d", label="x"))):
            first = self.result(*words)["comparisons"][0]
            self.assertEqual((first["variant"], first["variant_samples"]), ("x/gt", 24))

    def test_a_labelled_baseline_meets_every_variant(self):
        found = self.result("--baseline", "a/system", "--label=a", "--label=b",
                            self.both("1"), self.both("2"))
        self.assertEqual(variants(found), ["a/system", "a/gt", "b/system", "b/gt"])

    def test_files_with_other_benchmarks_are_joined(self):
        other = self.save("other", series("system", [1], "more"), series("gt", [1], "more"))
        self.assertEqual(variants(self.result(self.both("a"), other)), ["system", "gt"])

    def test_lmbench_runs_pool_by_kernel(self):
        run = (tool.SOURCE / "tests/read/samples/lmbench-raw.txt").read_text()
        for name in "0", "1":
            (self.folder / name).write_text(run)
        once, twice = self.result("0"), self.result("0", "1")
        self.assertEqual(variants(twice), variants(once))
        self.assertIn("duplicate", codes(self.result("0", "0")))
        self.assertEqual(len(twice["series"][0]["samples"]), 2 * len(once["series"][0]["samples"]))

    def test_a_copy_adds_no_samples(self):
        name = self.pair(around(1), around(1.1))
        twice = self.result(name, name)
        self.assertEqual(twice["comparisons"], self.result(name)["comparisons"])
        self.assertEqual(codes(twice), ["duplicate"])

    def test_a_busy_machine_is_mentioned_once(self):
        names = [self.save(name, series("system", [1], race=name),
                           warnings=[{"code": code, "text": name} for code in ("busy-machine", "own")])
                 for name in "ab"]
        found = codes(self.result("--label", "x", *names))
        self.assertEqual((found.count("busy-machine"), found.count("own")), (1, 2))

    def test_machines_are_never_pooled(self):
        result = self.result("--label", "x", self.lone("a", host="ant"), self.lone("b", host="bee"))
        self.assertEqual([each["benchmark"] for each in result["series"]], ["ant/work", "bee/work"])

    def test_units_must_agree(self):
        other = self.save("other.json", series("system", [1], unit="cycles"))
        self.assertIn('"cycles"', self.refusal(self.lone("a"), other))

    def test_one_sided_benchmarks_are_listed_and_left_out(self):
        name = self.save("gaps.json", series("old", [1]), series("new", [2]),
                         series("old", [1], "gone"), series("new", [9], "added"))
        result = self.result(name)
        self.assertEqual([(each["ratio"], each["benchmarks"]) for each in result["overall"]], [(2, 1)])
        self.assertRegex(self.text(name), r"(?s)Missing from old.*added.*Missing from new.*gone")

    def test_environments_differ_above_the_table(self):
        files = self.lone("a", kernel="6.1", load="0.1"), self.lone("b", kernel="6.12", load="0.7")
        self.assertIn("environment-differs", codes(self.result(*files)))
        self.assertRegex(self.text(*files), r"(?s)kernel: 6\.1 \(a\).*kernel: 6\.12 \(b\).*verdict")
        self.assertNotIn("environment-differs", codes(self.result("a", self.lone("c", load="3"))))

    def boots(self, count):
        words = []
        for side, centre in (("old", 1), ("new", 1.1)):
            words += ["--label", side]
            for boot in range(count):
                name = f"{side}{boot}.json"
                rows = (series("system", around(centre, 8, seed=name), f"row {row}", name)
                        for row in range(10))
                words.append(self.save(name, *rows, environment={"boot-id": name}))
        return words

    def test_the_boot_is_the_sample_when_there_are_enough(self):
        for count, samples, warnings in [(5, 40, ["few-boots"]), (6, 6, [])]:
            result = self.result(*self.boots(count))
            first = result["comparisons"][0]
            self.assertEqual((first["variant_samples"], first["verdict"]), (samples, "worse"))
            self.assertEqual(codes(result), warnings)

    def test_a_saved_report_reads_back_whole(self):
        blame = [{"benchmark": "work", "variant": "old", "cause": None}]
        stopped = self.save("stopped.json", series("old", around(1), alpha=0.0125, steps=[0.001] * 12),
                            series("new", around(1.1), alpha=0.0125), blame=blame,
                            seed="18446744073709551615", margin=0.03)
        for words in ([stopped], self.boots(6), self.boots(2)):
            self.text("--export-json", "saved.json", *words)
            first = json.loads((self.folder / "saved.json").read_text())
            self.assertEqual(self.result("saved.json"), first)
        self.assertEqual(self.comparison(stopped)["confidence"], 0.9875)
        [entry] = self.result(stopped)["blame"]
        self.assertLessEqual(blame[0].items(), entry.items())

    def test_wrong_usage(self):
        name = self.pair([1], [1])
        self.assertIn("name the files", self.refusal())
        self.assertIn("absent.json", self.refusal(name, "absent.json"))
        self.assertIn('"old"', self.refusal("--baseline", "odl", name))
        self.assertIn("matches no benchmark", self.refusal("--only", "zzz", name))
        self.assertIn("would replace it", self.refusal("--export-csv", name, name))
        self.assertIn("both go to", self.refusal("--export-csv", "x", "--export-json", "./x", name))


if __name__ == "__main__":
    unittest.main()
