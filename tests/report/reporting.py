"""Makes up results with a known truth, and runs `gauntlet report` on them."""

import json
import random

import tool


def around(centre, count=12, spread=0.002, seed=0):
    source = random.Random(f"{centre} {seed}")
    return [centre * source.gauss(1, spread) for _ in range(count)]


def series(variant, samples, benchmark="work", race="race", **more):
    rounds = list(range(len(samples))) if race else None
    return {"benchmark": benchmark, "variant": variant, "metric": "wall", "unit": "s",
            "better": "lower", "race": race, "rounds": rounds, "samples": samples, **more}


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


class ReportCase(tool.TestCase):
    def save(self, name, *all_series, **more):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"format": "gauntlet", "version": 1, "series": all_series, **more}))
        return name

    def pair(self, old, new, **more):
        return self.save("pair.json", series("old", old, **more), series("new", new, **more))

    def run_report(self, *words, status=0):
        return self.gauntlet("report", *words, status=status)

    def text(self, *words, status=0):
        return self.run_report(*words, status=status).stdout

    def refusal(self, *words):
        return self.run_report(*words, status=2).stderr

    def result(self, *words, status=0):
        return json.loads(self.text("--export-json", "-", *words, status=status))

    def comparison(self, *words):
        (only,) = self.result(*words)["comparisons"]
        return only
