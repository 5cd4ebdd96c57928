"""Plugins, library handles, fork handlers and sanitizers, in a process whose malloc is ours."""

import subprocess
import unittest

import tool

HERE = tool.BUILD / "tests/entry"
HOST = HERE / "entry-host"
LIB = tool.BUILD / "lib"
GTMALLOC, CHECKER = LIB / "libgtmalloc.so", LIB / "libgtmalloc-check.so"
MODES = "now", "lazy", "dlmopen", "handles"
PHP = ["php", "-r", """
    $page = new DOMDocument();
    $page->loadXML('<a>' . str_repeat('<b>é</b>', 500) . '</a>');
    echo mb_strlen(mb_strtoupper($page->textContent));"""]


def run(*command, preload=()):
    variables = tool.environment(LD_PRELOAD=":".join(map(str, preload)), GTMALLOC_CHECK_LEAKS=0)
    return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=60)


class TestCase(tool.TestCase):
    def assert_runs(self, *command, preload=(), output=""):
        done = run(*command, preload=preload)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, output, ""), command)


class Plugins(TestCase):
    def test_preloaded_and_checked(self):
        for mode in MODES:
            for host in HOST, HERE / "entry-host-fixed":
                for preload in [], [GTMALLOC], [CHECKER], [CHECKER, GTMALLOC]:
                    self.assert_runs(host, mode, preload=preload)

    def test_linked_with_the_archive(self):
        for mode in MODES:
            self.assert_runs(HERE / "entry-host-static", mode)

    def test_the_checker_sees_inside_a_plugin(self):
        self.assertIn("write past a block", run(HOST, "overflow", preload=[CHECKER]).stderr)

    def test_behind_another_malloc_libc_is_left_alone(self):
        self.assert_runs(HOST, "now", preload=["libc.so.6", GTMALLOC])

    def test_a_wrapper_that_asks_libc_for_the_real_malloc_gets_ours(self):
        self.assert_runs(HOST, "now", preload=[HERE / "libentry-by-handle.so", GTMALLOC])

    def test_the_proof_and_blame_see_a_plugins_calls(self):
        for host in HOST, HERE / "entry-host-fixed":
            result = self.race("-r", 1, "-a", "system,gtmalloc", "--", host, "now",
                               command="blame").result
            self.assertEqual([entry["calls"]["calloc"] // 1000 for entry in result["blame"]], [1, 1])
            self.assertGreaterEqual(min(proof["allocations"] for proof in result["proofs"]), 6000)

    def test_php_with_extensions(self):
        for library in GTMALLOC, CHECKER:
            self.assert_runs(*PHP, preload=[library], output="500")
        self.assertEqual(self.race("-r", 1, "-a", "system,gtmalloc", "--", *PHP).variants,
                         ["system", "gtmalloc"])


class Fork(TestCase):
    def test_a_handler_that_is_registered_before_our_constructor_may_wait_for_malloc(self):
        for library in GTMALLOC, CHECKER:
            self.assert_runs(HERE / "entry-forks", preload=[library])
        self.assert_runs(HERE / "entry-forks-static")


class Sanitizers(TestCase):
    def build(self, compiler, *flags):
        (self.folder / "p.c").write_text('#include <stdio.h>\nint main(void) { puts("ran"); }\n')
        subprocess.run([compiler, "p.c", *flags], cwd=self.folder, check=True)
        return self.folder / "a.out"

    def test_the_archive_names_the_conflict_and_its_advice_works(self):
        for compiler in "gcc", "clang":
            done = run(self.build(compiler, "-fsanitize=address", "-Wl,--undefined=gt_version",
                                  LIB / "libgtmalloc.a"))
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, "^gtmalloc: .*sanitizer.*link the shared library.*\n$")
            self.assert_runs(self.build(compiler, "-fsanitize=address", "-Wl,--no-as-needed",
                                        GTMALLOC, f"-Wl,-rpath,{LIB}"), output="ran\n")


if __name__ == "__main__":
    unittest.main()
