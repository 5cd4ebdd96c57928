"""`gauntlet run` reports on a service however it is told to end, and each process keeps its profile."""

import json
import resource
import signal
import sys
import unittest

import tool

SERVICE = tool.BUILD / "tests/ending/ending-service"
PROFILE = {"GTMALLOC_PROFILE": "app.heap", "GTMALLOC_PROFILE_INTERVAL": "64K"}


def as_from_a_terminal():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        signal.signal(number, signal.SIG_DFL)


class TestCase(tool.TestCase):
    def large_blocks(self, name):
        return (self.folder / name).read_text().count("\n1: 1048576 [")


class Signals(TestCase):
    def end(self, number, *arguments, status=None, **options):
        process = self.start("run", *arguments, preexec_fn=as_from_a_terminal, **options)
        self.assertEqual(process.stdout.readline(), "ready\n")
        process.send_signal(number)
        return self.finish(process, status=-number if status is None else status)

    def each_ending(self):
        for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT:
            yield number, "waits", None
        yield signal.SIGTERM, "raises", None
        yield signal.SIGTERM, "resets", None
        yield signal.SIGTERM, "exits", int(signal.SIGTERM)
        for _ in range(5):
            yield signal.SIGTERM, "busy", None

    def test_the_check(self):
        for number, mode, status in self.each_ending():
            with self.subTest(signal=number, mode=mode):
                said = self.end(number, "--check", "--", SERVICE, mode, status=status).said
                self.assertIn("write past a block", said)
                self.assertIn("leak: 77 bytes", said)
                self.assertIn("found 2 problems", said)

    def test_statistics_and_the_profile(self):
        for number, mode, status in self.each_ending():
            with self.subTest(signal=number, mode=mode):
                run = self.end(number, "--stats=json", "--", SERVICE, mode, status=status,
                               env=PROFILE)
                self.assertGreater(json.loads(run.stderr)["in_use"]["now"], 8 << 20)
                self.assertEqual(self.large_blocks("app.heap"), 8)
                (self.folder / "app.heap").unlink()

    def test_the_program_sees_the_default_action(self):
        program = ("import signal, time\n"
                   "assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL\n"
                   "try: print('ready', flush=True); time.sleep(100)\n"
                   "except KeyboardInterrupt: print('interrupted')")
        run = self.end(signal.SIGINT, "--stats", "--", sys.executable, "-c", program, status=0)
        self.assertEqual(run.stdout, "interrupted\n")

    def test_an_ignored_signal_stays_ignored(self):
        run = self.gauntlet("run", "--stats", "--", "sh", "-c", "kill -HUP $$; echo alive",
                            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        self.assertEqual(run.stdout, "alive\n")


class Profiles(TestCase):
    def files(self):
        return sorted(path.name for path in self.folder.glob("app.heap*"))

    def test_a_child_writes_beside_its_parents_file(self):
        # `cat` keeps the output open until the child, which outlives its parent, has ended.
        script = f"(sleep 0.2; cd /; {SERVICE} done | cat) & exec true"
        self.gauntlet("run", "--", "sh", "-c", script, env=PROFILE)
        self.assertEqual(self.large_blocks("app.heap"), 0)
        self.assertEqual(sum(map(self.large_blocks, self.files())), 8)

    def test_the_file_follows_exec(self):
        self.gauntlet("run", "--", "env", "A=1", SERVICE, "done", env=PROFILE)
        self.assertEqual((self.files(), self.large_blocks("app.heap")), (["app.heap"], 8))

    def test_a_child_may_name_its_own_file(self):
        self.gauntlet("run", "--", "sh", "-c", f"GTMALLOC_PROFILE=own {SERVICE} done; true",
                      env=PROFILE)
        self.assertEqual(self.large_blocks("own"), 8)


if __name__ == "__main__":
    unittest.main()
