"""Every library that stands in for malloc has every entry point, and the proof counts them all."""

import re
import subprocess
import unittest

import tool

HERE = tool.BUILD / "tests/entry"
LIB = tool.BUILD / "lib"
BLOCKS = 1400


def exported(library):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return set(re.findall(r" (\S+)$", listing, re.M))


class Symbols(unittest.TestCase):
    def test_none_lacks_what_gtmalloc_has(self):
        wanted = {name for name in exported(LIB / "libgtmalloc.so")
                  if re.match("_Z|free|malloc$|[a-z_]*(alloc|align|array)$", name)
                  and not name.startswith(("gt_", "__"))}
        self.assertEqual(len(wanted), 32)
        for name in ("libgtmalloc-check.so", "gauntlet/libgauntlet-proof.so",
                     "gauntlet/libgauntlet-blame.so", "gauntlet/libclassic-pages.so"):
            self.assertEqual(wanted - exported(LIB / name), set(), name)


class Proof(tool.TestCase):
    def counts(self, allocators, *program):
        run = self.race("-r", 1, "-a", allocators, "--", *program)
        self.assertEqual(len(run.variants), len(allocators.split(",")))
        return {proof["variant"]: proof["allocations"] for proof in run.result["proofs"]}

    def assert_each_counted_once(self, allocators, *program):
        for variant, count in self.counts(allocators, *program).items():
            self.assertTrue(BLOCKS <= count < BLOCKS + 40, (variant, count))

    def test_every_way_to_get_a_block_counts_once(self):
        self.assert_each_counted_once(
            f"system,glibc,gtmalloc,tcmalloc,mimalloc,classic-pages,own={HERE}/libentry-thorough.so",
            HERE / "entry-calls")

    def test_no_call_reaches_a_linked_allocator(self):
        self.assert_each_counted_once("glibc,classic-buckets", HERE / "entry-calls-rival", "throw")

    def test_a_program_with_gtmalloc_linked_in(self):
        run = self.race("-r", 1, HERE / "entry-calls", HERE / "entry-calls-static")
        self.assertEqual(run.result["proofs"][1]["served_by"], "its own malloc")

    def test_blocks_of_another_librarys_operator_are_not_the_allocators(self):
        self.assertLess(self.counts("system", HERE / "entry-calls-pool")["system"], BLOCKS - 150)

    def test_a_program_that_is_linked_with_a_real_allocator(self):
        for library in "libjemalloc.so.2", "libtcmalloc_minimal.so.4":
            subprocess.run(["c++", "-std=c++17", "-fno-builtin", "-o", self.folder / "linked",
                            tool.SOURCE / "tests/entry/calls.cpp", "-Wl,--no-as-needed",
                            f"-l:{library}"], check=True)
            # tcmalloc's constructor allocates too.
            self.assertGreaterEqual(min(self.counts("glibc,classic-pages", "./linked").values()),
                                    BLOCKS)


if __name__ == "__main__":
    unittest.main()
