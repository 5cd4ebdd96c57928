"""`gauntlet run`, in a copy of the tree whose path has a space, with stand-ins for gtmalloc."""

import shutil
import signal
import unittest

import tool
from fixtures import BUMP, OWN_MALLOC_WORKER, STATIC_WORKER


class RunCommand(tool.TestCase):
    def setUp(self):
        super().setUp()
        self.tree = self.folder / "moved tree"
        (self.tree / "bin").mkdir(parents=True)
        (self.tree / "lib").mkdir()
        shutil.copy(tool.GAUNTLET, self.tree / "bin")
        for name in "libgtmalloc.so.0", "libgtmalloc-check.so":
            shutil.copy(BUMP, self.tree / "lib" / name)

    def run_on_it(self, *arguments, **options):
        return self.gauntlet("run", *arguments, tool=self.tree / "bin" / "gauntlet", **options)

    def test_it_loads_the_library_beside_the_tool(self):
        plain, checked = (self.run_on_it(*options, "--", "cat", "/proc/self/maps").stdout
                          for options in ([], ["--check"]))
        self.assertIn(f"{self.tree}/lib/libgtmalloc.so.0", plain)
        self.assertIn(f"{self.tree}/lib/libgtmalloc-check.so", checked)
        self.assertNotIn("libgtmalloc.so.0", checked)

    def test_stats(self):
        for option, value in ("--stats", "1\n"), ("--stats=json", "json\n"):
            self.assertEqual(self.run_on_it(option, "printenv", "GTMALLOC_STATS").stdout, value)
        self.run_on_it("--stats=xml", "true", status=2)

    def test_the_program_keeps_its_options_streams_and_status(self):
        run = self.run_on_it("sh", "-c", "cat; exit 42", stdin="through", status=42)
        self.assertEqual((run.stdout, run.stderr), ("through", ""))
        self.run_on_it("sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)

    def test_it_looks_behind_wrappers(self):
        for options in ["-i"], ["-"], ["-u", "LD_PRELOAD"], ["A=1", "LD_PRELOAD="]:
            run = self.run_on_it("nice", "-n", 1, "env", *options, "true", status=1)
            self.assertIn("env drops LD_PRELOAD", run.stderr)
        run = self.run_on_it("timeout", 60, STATIC_WORKER, status=1)
        self.assertIn("statically linked", run.stderr)
        self.assertEqual(self.run_on_it("env", "-u", "A", "echo", "-i").stdout, "-i\n")

    def test_refusals(self):
        self.assertIn("statically linked", self.run_on_it(STATIC_WORKER, status=1).stderr)
        self.assertIn("its own malloc", self.run_on_it(OWN_MALLOC_WORKER, status=1).stderr)
        self.assertIn("not found", self.run_on_it("no-such-program", status=127).stderr)
        self.script("here", "")
        self.assertIn("write ./here", self.run_on_it("here", status=127).stderr)
        self.run_on_it(status=2)
        (self.tree / "lib" / "libgtmalloc.so.0").unlink()
        self.assertIn("is missing", self.run_on_it("true", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
