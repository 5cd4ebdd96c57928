"""--fail-above."""

import unittest

from reporting import ReportCase, around, series

RATE = {"metric": "ops", "unit": "1/s", "better": "higher"}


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


def slowed(samples, factor, *places):
    return [value * (factor if place in places else 1) for place, value in enumerate(samples)]


class GateCase(ReportCase):
    def says(self, status, *words):
        return self.result("--fail-above", "5%", *words, status=status)["gate"][0]["text"]


class Mean(GateCase):
    def test_one_run_in_five_three_times_slower(self):
        for race in "race", None:
            for count, status in (10, 4), (30, 3), (100, 3):
                new = slowed(around(1, count, 0.01, seed=1), 3, *range(0, count, 5))
                self.says(status, self.pair(around(1, count, 0.01), new, race=race))
            self.assertIn("worse on average", self.says(3, "pair.json"))

    def test_the_slow_runs_of_a_rate_count_by_their_time(self):
        new = slowed(around(100, 200, seed=1), 0.1, *range(0, 200, 25))
        self.says(3, self.pair(around(100, 200), new, **RATE))

    def test_one_stall_among_many_is_forgiven(self):
        for race in "race", None:
            for factor in 1.5, 3, 100:
                old, new = around(1, 20, 0.02), around(1, 20, 0.02, seed=1)
                self.says(0, self.pair(old, slowed(new, factor, 7), race=race))
                self.says(0, self.pair(slowed(old, factor, 3), slowed(new, factor, 7), race=race))
                self.says(0, self.pair(slowed(old, factor, 3, 4), new, race=race))

    def test_a_stall_is_found_under_drift(self):
        old = [1 + round_ / 4 for round_ in range(20)]
        self.says(0, self.pair(old, slowed(old, 4, 0)))

    def test_a_stall_among_few_is_not(self):
        self.says(4, self.pair(around(1, 9), slowed(around(1, 9, seed=1), 3, 0), race=None))

    def test_a_baseline_of_zeros(self):
        count = {"metric": "allocs/op", "unit": "allocs/op"}
        self.says(0, self.pair([0] * 8, [0] * 8, **count))
        self.assertIn("at least 3 allocs/op worse", self.says(3, self.pair([0] * 8, [3] * 8, **count)))
        sometimes = self.pair([0] * 8, [0, 0, 0, 3] * 2, **count)
        self.assertIn("up to 1.50 allocs/op worse", self.says(4, sometimes))
        self.assertNotIn("inf", self.says(3, self.pair([5] * 8, [0] * 8, **RATE)))


class BrokenRuns(GateCase):
    def go(self, name, ending):
        figures = "".join(f"BenchmarkParse-8 \t 1000000\t {1000 + i} ns/op\n" for i in range(6))
        (self.folder / name).write_text(f"goos: linux\npkg: example.com/codec\n{figures}{ending}")
        return name

    def test_a_go_run_that_died(self):
        good = self.go("good", "PASS\nok  \texample.com/codec\t7.2s\n")
        end = "FAIL\texample.com/codec\t7.3s\nFAIL\n"
        for ending, culprit, detail in [
                ("panic: oops\n\ngoroutine 7 [running]:\nexit status 2\n" + end, "codec", "panic: oops"),
                ("fatal error: out of memory\n", "codec", "out of memory"),
                ("BenchmarkDraw-8 \tpanic: oops\n\ngoroutine 7 [running]:\n", "Draw-8", "goroutine"),
                ("signal: killed\n" + end, "codec", "killed"),
                ("PASS\nFAIL\texample.com/other [build failed]\nFAIL\n", "other", "FAIL"),
                ("--- FAIL: BenchmarkDraw-8\nFAIL\nexit status 1\n" + end, "Draw-8", "FAIL"),
                ("--- FAIL: TestDraw (0.00s)\nFAIL\n", "codec", "FAIL")]:
            result = self.result("--fail-above", "5%", good, self.go("bad", ending), status=1)
            (failure,) = result["failures"]
            self.assertIn(culprit, failure["benchmark"])
            self.assertIn(detail, failure["detail"])
        self.says(0, good, self.go("chatty", "panic: recovered\nPASS\n"))

    def outputs(self, flag=True, **more):
        return self.save("outputs.json", series("old", around(1)), series("new", around(0.8)),
                         series("broken", around(0.1), output_differs=flag), **more)

    def test_differing_output(self):
        self.assertIn("the output of broken on work differs", self.says(4, self.outputs()))
        self.assertEqual(self.result("outputs.json")["conclusion"],
                         "new takes 20% less time than old; the output of broken differs.")

    def test_differing_output_in_a_file_of_the_first_release(self):
        text = "work: the output of broken differs from that of old at line 1."
        self.says(4, self.outputs(False, warnings=[{"code": "output-differs", "text": text}]))


class Drift(GateCase):
    def apart(self, name, centre, control=None, speed=None, busy=0, cpu_share=1, error=0):
        def runs(value, **more):
            return series("system", around(value, seed=f"{name} {more}"), race=name, **more)
        rows = [runs(centre), runs(centre * cpu_share, metric="user"), runs(1e-6, metric="system"),
                runs(1e6 * centre, metric="peak-rss", unit="B")]
        record = {"machine-speed": str(speed), "machine-speed-error": str(error),
                  "machine-busy": str(busy)} if speed else {}
        return self.save(name, *rows, *([runs(control, benchmark="idle")] if control else []),
                         environment=record, controls=["idle"] if control else [])

    def test_controls_are_the_yardstick(self):
        before = self.apart("before", 1, control=1)
        for work, control, status in (1.2, 1.2, 0), (1.2, 1, 3), (1.5, 1.2, 3), (1, 0.8, 3):
            self.says(status, before, self.apart("after", work, control))
        both = self.result(before, self.apart("after", 1.2, 1.2))
        self.assertEqual([each["verdict"] for each in both["comparisons"][:2]], ["unclear", "worse"])

    def test_controls_outrank_the_record(self):
        self.says(3, self.apart("before", 1, 1, speed=100), self.apart("after", 1.2, 1, speed=50))

    def test_a_slower_or_busier_machine_explains_what_it_can(self):
        before = self.apart("before", 1, speed=100)
        for change in ({"speed": 75}, {"speed": 100, "busy": 0.25}, {"speed": 125, "busy": 0.25},
                       {"speed": 100, "error": 0.2}):
            after = self.apart("after", 1.3, **change)
            self.assertIn("speed or load may have changed", self.says(4, before, after))
            self.assertIn("machine changed", self.result(before, after)["conclusion"])
            self.says(3, before, self.apart("after", 2, **change))

    def test_a_faster_machine_may_hide_a_regression(self):
        before = self.apart("before", 1, speed=100)
        self.says(4, before, self.apart("after", 1, speed=130))
        self.says(0, before, self.apart("after", 1, speed=101))

    def test_sleep_and_memory_do_not_follow_the_machine(self):
        self.says(3, self.apart("before", 1, speed=100, cpu_share=0.01),
                  self.apart("after", 1.3, speed=50, cpu_share=0.01))
        self.says(3, "--fail-above", "peak-rss=5%",
                  self.apart("before", 1, speed=100), self.apart("after", 1.3, speed=50))

    def test_cpu_time_follows_the_speed_and_not_the_load(self):
        before, words = self.apart("before", 1, speed=100), ("--main-metric", "user")
        self.says(3, *words, before, self.apart("after", 1.3, speed=100, busy=0.5))
        self.says(4, *words, before, self.apart("after", 1.3, speed=70))

    def test_without_a_sound_record_the_samples_decide(self):
        for speed in None, "fast", "-1", "inf":
            self.says(3, self.apart("before", 1, speed=100), self.apart("after", 1.3, speed=speed))


if __name__ == "__main__":
    unittest.main()
