"""The checker, preloaded by hand: what it reports, and what it leaves alone."""

import shutil
import signal
import subprocess
import unittest

import checked
import tool
from checked import LIBRARY, PLUGIN, reports_in

SIZES = (1, 15, 16, 24, 1000, 4096, 100_000, 3 << 20, 40 << 20)


class Faults(checked.TestCase):
    def test_one_byte_at_every_size(self):
        for size in (0, *SIZES):
            for case, kind, offset in (("write_past", "write past a block", size),
                                       ("write_past_aligned", "write past a block", size),
                                       ("write_before", "write before a block", -1),
                                       ("write_after_free", "write after free", size // 2)):
                with self.subTest(case, size=size):
                    self.only_report(self.by_hand("faults", case, size), kind,
                                     f"^1 byte at offset {offset} of .* block of {size} byte")

    def test_double_frees_at_every_size(self):
        for size in SIZES:
            self.only_report(self.by_hand("faults", "double_free_after_reuse", size),
                             "double free", f"block of {size} byte")

    def test_each_kind(self):
        for case, kind, phrase in (
                ("realloc_after_free", "double free", "^realloc of"),
                ("repeated", "double free", "24 bytes"),
                ("in_two_threads", "double free", "24 bytes"),
                ("free_inside", "invalid free", "at offset 16 of .* block of 24 bytes"),
                ("free_of_stack", "invalid free", "in no block"),
                ("free_of_static", "invalid free", "in no block"),
                ("free_of_nonsense", "invalid free", "in no block"),
                ("write_far_past", "write past a block", "^at least .* offset 24"),
                ("write_past_after_shrinking", "write past a block", "offset 24"),
                ("write_past_never_freed", "write past a block", "offset 24"),
                ("write_past_then_exit_at_once", "write past a block", "offset 24"),
                ("write_past_then_quick_exit", "write past a block", "offset 24"),
                ("write_past_then_close_stderr", "write past a block", "offset 24"),
                ("write_after_realloc", "write after free", "offset 0"),
                ("wrong_size", "wrong size", "given 23 for .* 24 bytes"),
                ("wrong_alignment", "mismatch", "alignment 128 .* alignment 64")):
            with self.subTest(case):
                self.only_report(self.by_hand("faults", case), kind, phrase)

    def test_damage_is_found_on_leaving_the_quarantine_and_on_abort(self):
        self.only_report(self.by_hand("faults", "write_after_free_then_churn", status=0),
                         "write after free")
        self.only_report(self.by_hand("faults", "write_past_then_abort", status=-signal.SIGABRT),
                         "write past a block")

    def test_frames_are_file_and_offset(self):
        report = self.only_report(self.by_hand("faults", "double_free"), "double free")
        self.assertRegex(report.stacks["allocated"][0], r"^/.*/check_faults\+0x[0-9a-f]+$")

    def test_operators(self):
        for case, kind, phrase in (
                ("new_then_free", "mismatch", "^free of .* 4 bytes from new "),
                ("malloc_then_delete", "mismatch", "^delete of .* from malloc"),
                ("new_then_realloc", "mismatch", "^realloc of .* from new "),
                ("array_then_delete", "mismatch", r"^delete of .* 12 bytes from new\[\]"),
                ("objects_then_delete", "mismatch", r"^delete of .* from new\[\]"),
                ("new_then_delete_array", "mismatch", r"^delete\[\] of .* from new "),
                ("object_then_delete_array", "mismatch", r"^delete\[\] of .* from new "),
                ("aligned_then_plain", "mismatch", "alignment 16 .* alignment 64"),
                ("delete_as_base", "wrong size", "given 4 for .* 40 bytes"),
                ("write_before_object", "write before a block", "offset -1")):
            with self.subTest(case):
                self.only_report(self.by_hand("operators", case), kind, phrase)

    def test_heaps_and_pools(self):
        self.only_report(self.by_hand("extras", "write_after_destroy"), "write after free")
        self.only_report(self.by_hand("extras", "write_past_pool_object"), "write past a block")


class Leaks(checked.TestCase):
    def test_a_block_of_every_size(self):
        for size in (0, *SIZES):
            self.only_report(self.by_hand("leaks", "lost_block", size), "leak",
                             f"^{size} bytes? in 1 block ")

    def test_stale_copies_hide_nothing(self):
        for case in ("lost_with_its_holder", "lost_by_an_ended_thread",
                     "lost_beside_running_threads", "lost_after_the_first_thread"):
            with self.subTest(case):
                self.only_report(self.by_hand("leaks", case), "leak", "^24 bytes in 1 block ")

    def test_plugins_that_take_one_anothers_addresses_are_told_apart(self):
        copies = [shutil.copy(PLUGIN, self.folder / name) for name in ("a.so", "b.so", "c.so")]
        run = self.by_hand("leaks", "lost_by_an_unloaded_plugin", *copies)
        files = [leak.stacks["allocated"][0].rpartition("+")[0] for leak in reports_in(run.stderr)]
        self.assertEqual(sorted(files), list(map(str, copies)))

    def test_what_hangs_from_a_leak_is_indirect(self):
        for subject, case, direct, indirect in (
                ("leaks", "lost_list", "16 bytes in 1 ", "128 bytes in 8 "),
                ("leaks", "lost_cycle", "16 bytes in 1 ", "16 bytes in 1 "),
                ("extras", "lost_heap", " in 1 ", "24 bytes in 1 ")):
            first, second = reports_in(self.by_hand(subject, case).stderr)
            self.assertEqual((first.kind, second.kind), ("leak", "indirect leak"))
            self.assertIn(direct, first.headline)
            self.assertIn(indirect, second.headline)


class Silence(checked.TestCase):
    def cases(self, subject, prefix=""):
        names = self.by_hand(subject, "--list", status=0).stdout.split()
        return [(subject, name) for name in names if name.startswith(prefix)]

    def test_sound_programs(self):
        for subject, case in (*self.cases("sound"), *self.cases("leaks", "held_"),
                              *self.cases("replaced"), ("operators", "every_pair"),
                              ("operators", "failure"), ("extras", "sound")):
            with self.subTest(case):
                self.assertEqual(self.by_hand(subject, case, PLUGIN, status=0).stderr, "")

    def test_blocks_are_recycled_safely(self):
        run = self.by_hand("sound", "threads_and_forks", status=0, GTMALLOC_CHECK_QUARANTINE="16K")
        self.assertEqual(run.stderr, "")

    def test_it_exports_what_gtmalloc_does_and_mcheck(self):
        def exports(library):
            listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
            return {line.split()[-1] for line in listing.splitlines()}
        more = {"mcheck", "mcheck_pedantic", "mcheck_check_all", "mprobe", "mtrace", "muntrace",
                "_exit", "_Exit"}
        plain = exports(tool.BUILD / "lib" / "libgtmalloc.so")
        self.assertEqual(exports(LIBRARY), plain | more)
        self.assertFalse(plain & more)


class Mcheck(checked.TestCase):
    def test_statuses_and_handlers(self):
        for case in ("probes", "checks_all", "pedantic"):
            self.assertIn("write past a block", self.by_hand("mcheck", case).stderr)

    def test_the_default_handler_aborts(self):
        self.only_report(self.by_hand("mcheck", "aborts", status=-signal.SIGABRT), "double free")

    def test_mtrace(self):
        self.by_hand("mcheck", "traces", status=0, MALLOC_TRACE="log")
        caller = r"@ /\S+:\[0x\w+\]"
        self.assertRegex("\n".join(self.lines("log")),
                         rf"^= Start\n{caller} \+ (0x\w+) 0x2a\n{caller} - \1\n= End$")


class Options(checked.TestCase):
    def test_each(self):
        self.by_hand("leaks", "lost_block", status=0, GTMALLOC_CHECK_LEAKS=0)
        self.by_hand("operators", "new_then_free", status=0, GTMALLOC_CHECK_MISMATCHES=0)
        self.by_hand("faults", "write_after_free", status=0, GTMALLOC_CHECK_QUARANTINE=0)
        for case in ("double_free", "wrong_size", "write_past"):
            self.by_hand("faults", case, status=-signal.SIGABRT, GTMALLOC_CHECK_ABORT=1)
        [report] = reports_in(self.by_hand("leaks", "lost_block", GTMALLOC_CHECK_FRAMES=2).stderr)
        self.assertEqual(len(report.stacks["allocated"]), 2)

    def test_a_linked_gtmalloc_keeps_quiet(self):
        run = self.by_hand("extras", "sound", status=0, GTMALLOC_STATS=1, GTMALLOC_NONSENSE=1)
        self.assertEqual((run.stderr.count("statistics"), run.stderr.count("NONSENSE")), (1, 1))

    def test_a_bad_one_gets_a_line_and_its_default(self):
        for name, value in (("LEAK", 0), ("LEAKS", "maybe"), ("FRAMES", 0), ("FRAMES", 65),
                            ("FRAMES", "1.5"), ("QUARANTINE", "-1"), ("ABORT", "a\nb")):
            variable = f"GTMALLOC_CHECK_{name}"
            lines = self.by_hand("leaks", "lost_block", **{variable: value}).stderr.splitlines()
            self.assertTrue(lines[0].startswith(f"gtmalloc: {variable}="), lines)
            self.assertTrue(lines[1].startswith("gtmalloc-check: leak"), lines)


if __name__ == "__main__":
    unittest.main()
