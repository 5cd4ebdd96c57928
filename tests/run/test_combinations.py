"""Options that must still be right when they are used together."""

import json
import os
import signal
import unittest

import tool
from fixtures import TWO_SIDES


class KilledRace(tool.TestCase):
    def saved(self):
        return list(self.state.glob("gauntlet/race-*.partial"))

    def start_long_race(self, *options):
        return self.start("compare", "-r", 100000, *options, *TWO_SIDES, "--", "sleep", 0.01,
                          start_new_session=True)

    def test_with_a_label_and_no_export_it_keeps_its_rounds_under_the_label(self):
        process = self.start_long_race("--label", "old")
        tool.wait_until(self.saved)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        tool.wait_until(lambda: not list(self.temporary.iterdir()))
        run = self.race(*self.saved(), command="report")
        self.assertEqual((run.result["label"], run.variants), ("old", ["old/a", "old/b"]))
        self.assertTrue(run.samples("old/b", "wall"))

    def test_a_race_that_reports_has_every_round_and_leaves_no_copy(self):
        process = self.start_long_race("--label", "old", "--export-json", "-")
        tool.wait_until(self.saved)
        process.send_signal(signal.SIGINT)
        result = json.loads(self.finish(process, status=130).stdout)
        rounds = result["series"][0]["rounds"]
        self.assertEqual(rounds, list(range(max(rounds) + 1)))
        self.assertEqual(self.saved(), [])


class IgnoredFailures(tool.TestCase):
    def gate(self, old, new, *options, status):
        return self.race("-i", "-r", 6, "--metric", "score=score ([0-9]+)", "--fail-above", "5%",
                         *options, "-S", "sh", f"echo score 200; exit {old}",
                         f"echo score 100; exit {new}", status=status)

    def test_a_status_that_the_baseline_never_gave_stops_the_gate(self):
        for old, new in (0, 3), (3, 0), (1, 2):
            run = self.gate(old, new, status=4)
            self.assertIn(f"exited with status {new}", run.warnings["output-differs"])

    def test_the_same_status_or_free_output_passes(self):
        self.gate(3, 3, status=0)
        self.gate(0, 3, "--output", "free", status=0)


class SavedGrowth(tool.TestCase):
    def test_files_with_the_same_allocators_are_told_apart(self):
        for name in "before.json", "after.json":
            entries = [{"benchmark": "app", "variant": variant, "cause": "steady"}
                       for variant in ("a", "b")]
            (self.folder / name).write_text(json.dumps(
                {"format": "gauntlet", "version": 1, "series": [], "growth": entries}))
        run = self.race("before.json", "after.json", command="report")
        self.assertEqual([entry["variant"] for entry in run.result["growth"]],
                         ["before/a", "before/b", "after/a", "after/b"])


if __name__ == "__main__":
    unittest.main()
