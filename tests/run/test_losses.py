"""Nothing that was measured is lost, and nothing private gets out."""

import json
import os
import resource
import signal
import time
import unittest

import tool
from fixtures import BUMP, TWO_SIDES

ONCE = ("-r", 1, "-a", "system")
SANITIZED = b"__asan_init" in tool.GAUNTLET.read_bytes()


class Output(tool.TestCase):
    def test_opening_a_stream_again_erases_nothing(self):
        for stream, again in [(1, ">/dev/stdout"), (1, ">/proc/self/fd/1"), (1, "1<>/dev/fd/1"),
                              (1, "| tee /dev/stdout"), (2, ">/dev/stderr")]:
            with self.subTest(again):
                run = self.race(*ONCE, "--metric", "score=score ([0-9]+)", "--expect", "done",
                                "--shell", "sh", f"echo score 42 >&{stream}; echo done {again}")
                self.assertEqual(run.samples("system", "score"), [42])

    def test_a_flood_is_kept_whole_and_in_order(self):
        run = self.race("-r", 1, *TWO_SIDES, "--same-output", "--shell", "sh",
                        "seq 700000; echo $SIDE", status=1)
        self.assertIn("at line 700001", run.said)

    def limited(self, limit, size):
        return self.race(*ONCE, "--", "head", "-c", "100000000", "/dev/zero", status=2,
                         preexec_fn=lambda: resource.setrlimit(limit, (size, size)))

    @unittest.skipIf(SANITIZED, "AddressSanitizer needs its address space")
    def test_output_that_cannot_be_mapped_is_not_taken_for_none(self):
        self.assertIn("cannot map", self.limited(resource.RLIMIT_AS, 90 << 20).said)

    def test_output_that_cannot_be_written_is_not_taken_for_less(self):
        self.assertIn("cannot keep", self.limited(resource.RLIMIT_FSIZE, 8 << 20).said)


class Signals(tool.TestCase):
    def test_kill_9_leaves_the_finished_rounds_and_no_scratch_folder(self):
        for name in "kept.json.partial", "kept.json.partial-2":
            process = self.start("compare", "-r", 100000, "--export-json", "kept.json", *TWO_SIDES,
                                 "--shell", "sh", "mkdir {dir}/made; sleep 0.01",
                                 start_new_session=True)
            tool.wait_until((self.folder / name).exists)
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
            tool.wait_until(lambda: not list(self.temporary.iterdir()))
            run = self.race(name, command="report")
            self.assertIn("interrupted", run.warnings)
            self.assertEqual(len(run.samples("a", "wall")), len(run.samples("b", "wall")))
            self.assertTrue(run.samples("a", "wall"))

    def test_a_race_that_ends_leaves_only_its_export(self):
        self.race("-r", 3, "-a", "system", "--", "sleep", 0.1)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["result.json"])

    def test_a_suspension_is_not_charged_to_the_budget(self):
        process = self.start("compare", "--budget", "3s", "--export-json", "result.json",
                             "-a", "system", "--shell", "sh", "echo >>log; sleep 0.05")
        tool.wait_until(lambda: len(self.lines("log")) >= 2)
        os.kill(process.pid, signal.SIGSTOP)
        time.sleep(3)
        os.kill(process.pid, signal.SIGCONT)
        self.assertEqual(len(self.finish(process).samples("system", "wall")), 7)


class Crashes(tool.TestCase):
    CRASH = 'case $LD_PRELOAD in *gtmalloc*) echo "free(): invalid pointer" >&2; kill -ABRT $$; esac'

    def test_one_under_a_default_allocator_leaves_the_others_racing(self):
        run = self.race("-r", 2, "--", "sh", "-c", self.CRASH, status=1)
        self.assertEqual([each["variant"] for each in run.result["failures"]], ["gtmalloc"])
        self.assertEqual(len(run.samples("system", "wall")), 2)
        self.assertIn("RTLD_DEEPBIND", run.said)

    def test_one_under_an_allocator_that_was_named_stops_the_race(self):
        run = self.race("-r", 2, "-a", f"system,gtmalloc,bump={BUMP}", "--", "sh", "-c", self.CRASH,
                        status=1)
        self.assertEqual(run.result["series"], [])


class Privacy(tool.TestCase):
    def test_only_kernel_parameters_that_bear_on_performance_are_exported(self):
        result = self.race(*ONCE, "--", "true").result
        self.assertNotRegex(result["environment"]["kernel-cmdline"], r"\b(root|console|init)=")
        result["environment"]["kernel-cmdline"] = (
            'root=iscsi:me:SECRET@host mitigations=off note="a nosmt SECRET" nohz-full=1-3 '
            "zswap.enabled=1 memmap=SECRET -- isolcpus=SECRET")
        (self.folder / "old.json").write_text(json.dumps(result))
        run = self.race("old.json", "--export-html", "page.html", command="report")
        self.assertEqual(run.result["environment"]["kernel-cmdline"],
                         "mitigations=off nohz-full=1-3 zswap.enabled=1")
        self.assertNotIn("SECRET", (self.folder / "page.html").read_text())

    def test_systemd_is_not_left_to_expand_the_command(self):
        log = 'printf "%s\\n" "$@" >words'
        older = 'case "$*" in *--expand-environment*) exit 1; esac'
        for body, has_option in (log, True), (f"{older}; {log}", False):
            self.script("systemd-run", body)
            self.gauntlet("compare", "--memory", "16M", "--", "echo", "$HOME",
                          env={"PATH": f"{self.folder}:{os.environ['PATH']}"})
            self.assertEqual(self.lines("words")[-1], "$HOME")
            self.assertEqual("--expand-environment=no" in self.lines("words"), has_option)


if __name__ == "__main__":
    unittest.main()
