"""`gauntlet tune`, mostly on scripts that print a cost, so that a busy machine changes nothing."""

import signal
import subprocess
import unittest
import xml.etree.ElementTree

import tool

PLANTED = tool.BUILD / "bench" / "tune" / "tune-planted"
BY_COST = ("--metric", "cost=cost ([0-9]+)", "--keep", "peak-rss=10000%")
ONE_ARENA = 'case $GLIBC_TUNABLES in *arena_max=1*) cost=$((cost - 30));; esac'
TOP_PAD = 'case $GLIBC_TUNABLES in *top_pad*) cost=$((cost - 20));; esac'


class Tuning(tool.TestCase):
    def costing(self, *rules):
        return self.script("app", "\n".join(["cost=100", *rules, "echo cost $cost"]))

    def tune(self, *arguments, **options):
        run = self.race(*arguments, command="tune", **options)
        if run.result:
            self.tried = {each["name"]: each for each in run.result["tuning"]["tried"]}
        return run

    def candidates(self, *entries):
        text = "candidates:\n" + "".join(f"  - {entry}\n" for entry in entries)
        (self.folder / "mine.yaml").write_text(text)
        return "--candidates", "mine.yaml"


class Choosing(Tuning):
    def test_it_finds_the_setting_and_reports_the_fresh_race_alone(self):
        app = self.costing('case $MALLOC_CONF in *narenas:1*) cost=60;; esac')
        run = self.tune(*BY_COST, "--", app)
        tuned = run.result["tuned"]
        self.assertEqual((tuned["allocator"], tuned["env"]),
                         ("jemalloc", {"MALLOC_CONF": "narenas:1"}))
        for key in "ratio", "low", "high":
            self.assertAlmostEqual(tuned[key], 0.6)
        self.assertEqual(run.variants, ["system", "jemalloc+one-arena"])
        self.assertEqual(len(run.samples("system", "cost")), len(run.samples(run.variants[1], "cost")))
        self.assertIn("Use jemalloc with MALLOC_CONF=narenas:1: cost -40.0%", run.said)
        self.assertGreater(len(self.tried), 25)
        self.assertLessEqual(self.tried["tcmalloc+decommit"]["runs"], 2)
        self.assertEqual([each for each in self.tried.values() if each["outcome"] == "failed"], [])

    def test_nothing_is_recommended_where_nothing_helps(self):
        run = self.tune(*BY_COST, "-a", "system,gtmalloc", "--", self.costing())
        self.assertIsNone(run.result["tuned"])
        self.assertIn("Change nothing", run.said)
        self.assertNotIn("export ", run.stdout)

    def test_luck_in_the_search_is_not_believed(self):
        lucky = ("case $GLIBC_TUNABLES in *top_pad*) echo >>runs\n"
                 "[ $(wc -l <runs) -gt 8 ] || cost=50;; esac")
        run = self.tune(*BY_COST, "-a", "system", "--", self.costing(lucky))
        self.assertEqual(self.tried["system+big-steps"]["outcome"], "proposed")
        self.assertIsNone(run.result["tuned"])

    def test_settings_that_help_are_combined_and_no_others(self):
        run = self.tune(*BY_COST, "-a", "system", "--", self.costing(ONE_ARENA, TOP_PAD))
        self.assertEqual(run.result["tuned"]["env"],
                         {"GLIBC_TUNABLES": "glibc.malloc.top_pad=16777216:glibc.malloc.arena_max=1"})

    def test_the_simplest_wins_a_tie(self):
        preloaded = 'case $LD_PRELOAD in *gtmalloc*) cost=69;; esac'
        tuned = self.tune(*BY_COST, "-a", "gtmalloc,system", "--",
                          self.costing(ONE_ARENA, preloaded)).result["tuned"]
        self.assertEqual(tuned["allocator"], "system")
        tuned = self.tune(*BY_COST, "-a", "gtmalloc", "--", "./app").result["tuned"]
        self.assertEqual((tuned["allocator"], tuned["env"]), ("gtmalloc", {}))
        self.assertEqual([name for name in self.tried if name.startswith("system")], ["system"])

    def test_keep_rules_out_what_costs_too_much(self):
        app = self.costing(ONE_ARENA, TOP_PAD, "size=100",
                           'case $GLIBC_TUNABLES in *arena_max=1*) size=130;; esac', "echo size $size")
        both = (*BY_COST, "--metric", "size=size ([0-9]+)", "-a", "system")
        run = self.tune(*both, "--keep", "size=20%", "--", app)
        self.assertAlmostEqual(run.result["tuned"]["ratio"], 0.8)
        self.assertIn("--keep ruled out system+one-arena", run.said)
        self.assertAlmostEqual(self.tune(*both, "--keep", "size=31%", "--", app)
                               .result["tuned"]["ratio"], 0.5)

    def test_a_cost_that_shows_late_gives_way_to_the_next_best(self):
        both = (*BY_COST, "--metric", "size=size ([0-9]+)", "--keep", "size=10%", "-a", "system")
        app = self.costing("size=100", "case $GLIBC_TUNABLES in *top_pad*arena_max=1*) cost=90;;",
                           "*arena_max=1*) cost=50; echo >>runs",
                           "[ $(wc -l <runs) -le 8 ] || size=200;; *top_pad*) cost=80;; esac",
                           "echo size $size")
        run = self.tune(*both, "--", app)
        self.assertEqual(run.variants, ["system", "system+big-steps"])
        self.assertAlmostEqual(run.result["tuned"]["ratio"], 0.8)
        self.assertIn("one-arena was dropped: in a fresh race, it was beyond", run.said)

    def test_a_rate_is_better_higher(self):
        app = self.costing(ONE_ARENA, 'case $GLIBC_TUNABLES in *top_pad*) cost=150;; esac')
        run = self.tune("--rate", "ops=cost ([0-9]+)", *BY_COST[2:], "-a", "system", "--", app)
        self.assertAlmostEqual(run.result["tuned"]["ratio"], 1.5)

    def test_a_real_saving_in_memory(self):
        run = self.tune("-a", "system", "--main-metric", "peak-rss", "--keep", "wall=10000%", "--",
                        PLANTED, "workers", 0)
        self.assertEqual(run.result["tuned"]["env"], {"GLIBC_TUNABLES": "glibc.malloc.arena_max=1"})
        self.assertLess(run.result["tuned"]["high"], 0.5)

    def test_the_default_bounds(self):
        for goal, bound in ("cpu", ("peak-rss", 0.1)), ("peak-rss", ("wall", 0.05)):
            run = self.tune("-a", "system", "--main-metric", goal, "--budget", "0.2s", "--", "true")
            self.assertEqual([(each["metric"], each["limit"]) for each in run.result["tuning"]["keep"]],
                             [bound])

    def test_a_server_gets_the_settings_and_its_client_does_not(self):
        server = self.script("server", f"cost=100\n{ONE_ARENA}\necho ready $cost; exec sleep 100")
        client = self.script("client", '[ -z "$GLIBC_TUNABLES" ] && echo cost $1')
        run = self.tune(*BY_COST[:2], "--keep", "server-peak-rss=1000%", "-a", "system", "--idle",
                        "1ms", "--server", server, "--ready-line", "ready ([0-9]+)", "--", client,
                        "{ready}")
        self.assertAlmostEqual(run.result["tuned"]["ratio"], 0.7)


class Candidates(Tuning):
    def test_a_users_own_are_tried_and_proved(self):
        mine = self.candidates(
            "{allocator: glibc, name: typo, env: {GLIBC_TUNABLES: glibc.malloc.mxfas=0}}",
            "{allocator: glibc, name: future, since: 2.1000, env: {MALLOC_ARENA_MAX: 3}}",
            "{allocator: glibc, name: past, before: 2.9, env: {MALLOC_ARENA_MAX: 3}}",
            "{name: pool, env: {POOL: on}}")
        app = self.costing('[ -z "$POOL" ] || cost=70',
                           "case $GLIBC_TUNABLES in *mxfas*) cost=1;; esac")
        run = self.tune(*BY_COST, *mine, "-a", "system", "--", app)
        self.assertEqual(run.result["tuned"]["env"], {"POOL": "on"})
        self.assertEqual(self.tried["system+typo"]["outcome"], "refused")
        self.assertIn("did you mean glibc.malloc.mxfast?", run.said)
        self.assertFalse({"system+future", "system+past"} & set(self.tried))

    def test_each_built_in_one_takes_effect(self):
        self.tune(*BY_COST, "--", self.costing())
        refused = [name for name, each in self.tried.items() if each["outcome"] == "refused"]
        self.assertEqual([name for name in refused if not name.endswith("+huge-pages")], [])

    def test_system_gets_the_settings_of_the_allocator_that_is_linked(self):
        linked = tool.BUILD / "tests" / "settings" / "settings-worker"
        self.tune("-a", "system,jemalloc", "--runs", 1, "--budget", "1s", "--", linked)
        self.assertEqual(self.tried["system+one-arena"]["env"], {"MALLOC_CONF": "narenas:1"})
        self.assertEqual(self.tried["jemalloc"]["outcome"], "not-run")
        self.assertNotIn("jemalloc+one-arena", self.tried)

    def test_inherited_tunables_stay(self):
        run = self.tune(*BY_COST, "-a", "system", "--", self.costing(ONE_ARENA),
                        env={"GLIBC_TUNABLES": "glibc.malloc.mxfast=0"})
        self.assertEqual(run.result["tuned"]["env"],
                         {"GLIBC_TUNABLES": "glibc.malloc.mxfast=0:glibc.malloc.arena_max=1"})

    def test_one_that_fails_or_prints_something_else_cannot_win(self):
        app = self.costing(ONE_ARENA, TOP_PAD, "case $GLIBC_TUNABLES in *arena_max=1*) echo odd;;",
                           "*top_pad*) exit 9;; *tcache_count*) cost=90;; esac")
        run = self.tune(*BY_COST, "-a", "system", "--", app)
        self.assertAlmostEqual(run.result["tuned"]["ratio"], 0.9)
        self.assertIn("output differs", self.tried["system+one-arena"]["reason"])
        self.assertIn("system+big-steps was dropped: exited with status 9", run.said)

    def test_a_failing_baseline_or_named_allocator_is_a_failure(self):
        self.assertIn("status 1", self.tune("--", "false", status=1).said)
        run = self.tune(*BY_COST, "-a", "system,lost=./lost.so", "--", self.costing(ONE_ARENA),
                        status=1)
        self.assertEqual(run.result["tuned"]["allocator"], "system")
        self.assertEqual(run.result["failures"][0]["variant"], "lost")

    def test_mistakes_are_refused_before_any_run(self):
        app = self.script("app", "touch ran")
        for arguments, message in [
            (["--keep", "5%"], "METRIC=PERCENT"),
            (["--keep", "rss=5%"], "no metric \"rss\""),
            (["--keep", "wall=5%"], "is the goal"),
            (["--baseline", "gtmalloc"], "always system"),
            (["--candidates", "absent.yaml"], "absent.yaml"),
            (["--server", "sleep 1", "--ready", "true", "--keep", "peak-rss=1%"], "server-peak-rss"),
            ("{allocator: jemaloc, env: {A: 1}}", "jemalloc"),
            ("{allocator: glibc}", "mine.yaml:2"),
            ("{since: new, env: {A: 1}}", "not a version"),
            ("{evn: {A: 1}}", "env"),
        ]:
            with self.subTest(arguments):
                if isinstance(arguments, str):
                    arguments = self.candidates(arguments)
                self.assertIn(message, self.tune(*arguments, "--", app, status=2).stderr)
        self.assertIn("one program", self.tune(app, app, status=2).stderr)
        self.assertFalse((self.folder / "ran").exists())


class Running(Tuning):
    def test_hooks_run_once_and_piped_input_lasts(self):
        app = self.costing('read word; [ "$word" = hello ] || exit 1', ONE_ARENA)
        run = self.tune(*BY_COST, "-a", "system", "--input", "-", "--shell", "sh", "--setup",
                        "echo setup >>log", "--cleanup", "echo cleanup >>log", "--", app,
                        stdin="hello\n")
        self.assertEqual(self.lines("log"), ["setup", "cleanup"])
        self.assertTrue(run.result["tuned"])

    def test_a_short_budget_is_kept_and_said_to_be_short(self):
        app = self.script("app", "echo >>runs; exec sleep 0.1")
        run = self.tune("--budget", "2s", "--", app)
        self.assertLessEqual(len(self.lines("runs")), 21)
        self.assertIn("short-budget", run.warnings)

    def test_an_interrupt_keeps_what_is_known(self):
        app = self.costing(ONE_ARENA, "echo >>runs", "[ $(wc -l <runs) -lt 13 ] || exec sleep 100")
        process = self.start("tune", *BY_COST, "-a", "system", "--cleanup", "touch cleaned",
                             "--export-json", "result.json", "--export-html", "page.html",
                             "--export-svg", "plot.svg", "--export-markdown", "page.md", "--", app)
        tool.wait_until(lambda: len(self.lines("runs")) >= 13)
        process.send_signal(signal.SIGINT)
        run = self.finish(process, 130)
        self.assertIsNone(run.result["tuned"])
        self.assertEqual(run.result["series"], [])
        self.assertTrue((self.folder / "cleaned").exists())
        for said in run.said, self.gauntlet("report", "result.json").said:
            self.assertIn("best so far was system with GLIBC_TUNABLES=glibc.malloc.arena_max=1", said)


class Showing(Tuning):
    def test_it_ends_with_lines_to_paste(self):
        value = "5% of $HOME's \"a\\b\" <i>"
        mine = self.candidates("{allocator: jemalloc, env: {ODD: '%s'}}" % value.replace("'", "''"))
        run = self.tune(*BY_COST, *mine, "-a", "jemalloc", "--export-html", "page.html", "--",
                        self.costing('[ -z "$ODD" ] || cost=50'))
        library = run.result["tuned"]["library"]
        shell, systemd, docker = (part.splitlines()[1:] for part in run.stdout.split("\n\n")[-3:])
        shown = subprocess.check_output(
            ["sh", "-c", "\n".join([*shell, 'printenv ODD LD_PRELOAD'])], text=True)
        self.assertEqual(shown.splitlines(), [value, library])
        self.assertEqual(systemd, ["[Service]", f'Environment="LD_PRELOAD={library}"',
                                   r'''Environment="ODD=5%% of $HOME's \"a\\b\" <i>"'''])
        self.assertEqual(docker, ["RUN apt-get update && apt-get install -y libjemalloc2",
                                  f'ENV LD_PRELOAD="{library}"',
                                  r'''ENV ODD="5% of \$HOME's \"a\\b\" <i>"'''])
        self.assertNotIn("<i>\"", (self.folder / "page.html").read_text())

    def test_the_plot_has_all_that_was_tried_and_a_saved_search_reads_back(self):
        run = self.tune(*BY_COST, "-a", "system", "--export-svg", "plot.svg", "--export-html",
                        "page.html", "--", self.costing(ONE_ARENA))
        plot = xml.etree.ElementTree.parse(self.folder / "plot-search.svg")
        titles = [title.text.split(":")[0] for title in plot.iterfind(".//{*}circle/{*}title")]
        self.assertCountEqual(titles, [name for name, each in self.tried.items() if each["runs"]])
        self.assertIn("All that was tried", (self.folder / "page.html").read_text())
        self.assertEqual(self.gauntlet("report", "result.json").stdout, run.stdout)


if __name__ == "__main__":
    unittest.main()
