"""The result files that each release saved open whole. Each release has a folder here."""

import json
import pathlib
import unittest

import tool

FILES = sorted(pathlib.Path(__file__).parent.glob("*/*.json"))
MEASURED = ("invocation", "seed", "label", "environment", "variants", "commands", "baseline",
            "main_metric", "margin", "controls", "series", "failures", "proofs", "blame")


class Files(tool.TestCase):
    def assert_kept(self, old, new, where):
        """Keys may have been added, but no value may be lost or changed."""
        if isinstance(old, dict):
            for key, value in old.items():
                self.assertIn(key, new, where)
                if key != "kernel-cmdline":  # exports keep only some of its parameters
                    self.assert_kept(value, new[key], f"{where}.{key}")
        elif isinstance(old, list):
            self.assertEqual(len(old), len(new), where)
            for place, pair in enumerate(zip(old, new)):
                self.assert_kept(*pair, f"{where}[{place}]")
        else:
            self.assertEqual(old, new, where)

    def test_each_opens_whole_in_every_format(self):
        self.assertGreaterEqual(len(FILES), 5)
        for path in FILES:
            with self.subTest(f"{path.parent.name}/{path.name}"):
                old = json.loads(path.read_text())
                run = self.race("--all", "--export-html", "page", "--export-markdown", "text",
                                "--export-csv", "table", path, command="report",
                                status=1 if old["failures"] else 0)
                self.assert_kept({key: old[key] for key in MEASURED if key in old}, run.result, "")
                self.assertLessEqual(set(old), set(run.result))
                self.assertLessEqual(set(old["notes"]), set(run.result["notes"]))
                self.assertEqual(len(run.result["comparisons"]), len(old["comparisons"]))
                for before, after in zip(old["comparisons"], run.result["comparisons"]):
                    self.assertLessEqual(set(before) - {"reason", "rounds_needed"}, set(after))
                for shown in run.stdout, *((self.folder / name).read_text()
                                           for name in ("page", "text", "table")):
                    for variant in old["variants"]:
                        self.assertIn(variant["name"], shown)

    def test_a_limit_in_a_name_still_gives_a_curve(self):
        old = json.loads(FILES[0].with_name("compare.json").read_text())
        name = old["series"][0]["benchmark"]
        old["series"] += [{**each, "benchmark": f"{name}@16M"} for each in old["series"]]
        (self.folder / "old.json").write_text(json.dumps(old))
        saved = self.race("old.json", command="report").result
        self.assertEqual(saved["memory_limits"], [{"benchmark": f"{name}@16M", "unlimited": name,
                                                   "label": "16M", "bytes": 16 << 20}])
        self.assertEqual(saved["memory_curves"][0]["smallest_limit"], 16 << 20)
        (self.folder / "new.json").write_text(json.dumps({**old, "memory_limits": []}))
        self.assertNotIn("memory_curves", self.race("new.json", command="report").result)


if __name__ == "__main__":
    unittest.main()
