"""Finding allocators, and proving that they served the program."""

import re
import shutil
import sys
import unittest

import tool
from fixtures import BUMP, LINKED_WORKER, NEWS, OWN_MALLOC_WORKER, STATIC_WORKER, WORKER

PEERS = "system,jemalloc,tcmalloc,mimalloc"


def proofs(run):
    return {proof["variant"]: proof for proof in run.result["proofs"]}


class Listing(tool.TestCase):
    def test_allocators_have_versions_and_paths(self):
        listing = self.gauntlet("allocators").stdout
        for name in "glibc", "jemalloc", "tcmalloc", "mimalloc":
            self.assertRegex(listing, re.compile(rf"^{name} +\d+\.\d+\S* +/\S+\.so", re.M))

    def test_the_default_is_all_found_but_glibc_and_the_classics(self):
        variants = self.race("-r", 1, "--", WORKER).variants
        self.assertEqual(variants[0], "system")
        self.assertLessEqual(set(PEERS.split(",")), set(variants))
        self.assertEqual([name for name in variants if re.match("glibc|classic", name)], [])

    def test_glibc_joins_when_the_system_allocator_is_another(self):
        run = self.race("-r", 1, "--", LINKED_WORKER)
        self.assertEqual(proofs(run)["system"]["served_by"], "run-bump")
        self.assertRegex(proofs(run)["glibc"]["served_by"], "^glibc ")

    def test_classic_names_four(self):
        self.assertEqual(len(self.race("-r", 1, "-a", "classic", "--", WORKER).variants), 4)

    def test_a_library_may_have_any_path(self):
        library = shutil.copy(BUMP, self.folder / "lib a:b.so")
        run = self.race("-r", 1, "-a", f"odd={library}", "--", WORKER)
        self.assertEqual(run.variants, ["odd"])


class Counts(tool.TestCase):
    def assert_counts(self, expected, *program):
        run = self.race("-r", 1, "-a", PEERS, "--", *program)
        self.assertEqual(len(proofs(run)), 4)
        for name, proof in proofs(run).items():
            self.assertTrue(expected <= proof["allocations"] < expected * 1.05, proof)
            self.assertIn(name.replace("system", "glibc"), proof["served_by"])

    def test_malloc(self):
        self.assert_counts(5000, WORKER, "churn", 5000)

    def test_each_cpp_allocation_counts_once(self):
        self.assert_counts(3000, NEWS)

    def test_exceptions_pass_through_the_tap(self):
        run = self.race("-r", 1, "-a", "system,jemalloc", "--", NEWS, "throw")
        self.assertGreaterEqual(min(proof["allocations"] for proof in proofs(run).values()), 3000)

    def test_children_count(self):
        self.assert_counts(10000, self.script("both", f"{WORKER} churn 5000 | {WORKER} churn 5000"))

    def test_memory_from_elsewhere_gets_a_warning(self):
        for steps, bypassed in ("hold 2 map 32", True), ("hold 32 map 12", False), ("map 1", False):
            run = self.race("-r", 1, "-a", "system,glibc", f"{WORKER} {steps}")
            self.assertEqual("bypassed" in run.warnings, bypassed, steps)

    def test_a_lone_system_allocator_gets_that_warning_only_from_blame(self):
        for command, bypassed in ("blame", True), ("compare", False):
            run = self.race("-r", 1, "-a", "system", f"{WORKER} hold 2 map 32", command=command)
            self.assertEqual("bypassed" in run.warnings, bypassed, command)

    def test_the_tap_leaves_no_loader_error_behind(self):
        # Python has no C++ runtime, so only the tap defines the operator, and finds none behind it.
        program = ("import ctypes; c = ctypes.CDLL(None); error = c.dlerror\n"
                   "if hasattr(c, '_Znwm'): c._Znwm(8); print(error(), file=open('seen', 'w'))")
        self.race("-r", 1, "-a", "system", "--", sys.executable, "-c", program)
        self.assertEqual(self.lines("seen"), ["0"])


class Refusals(tool.TestCase):
    def assert_refused(self, cause, *program, allocator="jemalloc"):
        run = self.race("-r", 1, "--keep-going", "-a", f"system,it={allocator}", "--", *program,
                        status=1)
        self.assertEqual([each["variant"] for each in run.result["failures"]], ["it"])
        self.assertEqual(run.variants, ["system"])
        self.assertIn(cause, run.said)

    def test_libraries_that_cannot_serve(self):
        image = bytearray(BUMP.read_bytes())
        (self.folder / "nameless.so").write_bytes(image.replace(b"malloc\0", b"mi_foo\0"))
        (self.folder / "cut.so").write_bytes(image[:100])
        (self.folder / "text.so").write_text("INPUT(libfoo.so.1)\n")
        image[18:20] = (8).to_bytes(2, "little")  # e_machine: MIPS
        (self.folder / "foreign.so").write_bytes(image)
        for name, cause in [("missing.so", "is missing"), ("nameless.so", "exports no malloc"),
                            ("foreign.so", "another architecture"), ("cut.so", "cut.so"),
                            ("text.so", "not a shared library")]:
            with self.subTest(name):
                self.assert_refused(cause, WORKER, allocator=name)

    def test_a_static_program(self):
        self.assert_refused("statically linked", STATIC_WORKER)
        self.assert_refused("statically linked", "env", STATIC_WORKER)
        self.assert_refused("statically linked", self.script("wrapper", f"{STATIC_WORKER}; true"))

    def test_a_program_with_its_own_malloc(self):
        self.assert_refused("its own malloc", OWN_MALLOC_WORKER)
        self.assert_refused("its own malloc", self.script("wrapper", f"{OWN_MALLOC_WORKER}; true"))

    def test_wrappers_that_drop_the_preload(self):
        for wrapper in [["env", "-i", WORKER], ["env", "-u", "LD_PRELOAD", WORKER],
                        [self.script("unsets", f"unset LD_PRELOAD; {WORKER}; true")],
                        [self.script("replaces", f"LD_PRELOAD={BUMP} exec {WORKER}")],
                        [self.script("helped", f"cat /dev/null; env -i {WORKER}")],
                        [WORKER, "bare", "spawn", WORKER, "spin", 50],
                        [WORKER, "bare", "execle", WORKER, "spin", 50]]:
            with self.subTest(wrapper):
                self.assert_refused("drops LD_PRELOAD", *wrapper)

    def test_a_wrapper_that_puts_another_allocator_first(self):
        self.assert_refused(BUMP.name, self.script("w", f"LD_PRELOAD={BUMP}:$LD_PRELOAD {WORKER}"))

    def test_a_wrapper_that_hides_the_libraries(self):
        hider = self.script("hider", f"LD_PRELOAD=/no/libgauntlet-proof.so exec {WORKER}")
        self.assert_refused("did not load", hider)

    def test_a_small_helper_out_of_reach_is_only_a_warning(self):
        program = self.script("program", f"{STATIC_WORKER}; {WORKER} spin 100")
        self.assertIn("partly-served", self.race("-r", 1, "-a", "jemalloc", "--", program).warnings)


if __name__ == "__main__":
    unittest.main()
