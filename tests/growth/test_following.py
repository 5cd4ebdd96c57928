"""The accounting, the instrument's cost, and every way in which a run can end.

A run that must get a cause lasts a second or more, since a cause rests on its last fifth, and a busy
machine can stall a program for a tenth of a second.
"""

import os
import shutil
import signal
import subprocess
import unittest

import planted
import tool
from planted import AWKWARD, FIXTURES, MIB, PARTS, PLANTED


class Accounting(planted.TestCase):
    def resident(self):
        return int(self.lines("resident")[0])

    def test_the_instrument_is_small_and_left_out(self):
        count = 1_000_000
        subprocess.run([AWKWARD, "blocks", str(count)], cwd=self.folder, check=True)
        plain = self.resident()
        entry = self.entry("--", AWKWARD, "blocks", count)
        self.assertLess(self.resident() - plain, 32 * count)
        self.assert_near(entry["instrument"], self.resident() - plain)
        self.assert_near(sum(entry[part] for part in PARTS), plain, 0.03)
        self.assert_near(entry["live"], 32 * count, 0.001)
        self.assert_near(entry["blocks"], count, 0.001)

    def test_its_tables_shrink_with_the_blocks(self):
        entry = self.entry("--", AWKWARD, "thinned", 8)
        self.assert_near(entry["blocks"], 250_000, 0.001)
        self.assertLess(entry["instrument"], 32 * 250_000 + 2 * MIB)

    def test_the_allocator_is_asked_for_the_same_sizes(self):
        spy, sizes = FIXTURES / "libgrowth-spy.so", self.folder / "sizes"
        subprocess.run([AWKWARD, "entries"], cwd=self.folder, env=tool.environment(LD_PRELOAD=spy),
                       check=True)
        plain = sizes.read_bytes()
        sizes.unlink()
        self.growth("-a", f"spy={spy}", "--", AWKWARD, "entries")
        self.assertGreaterEqual(len(plain), 8 * 4096)
        self.assertEqual(sizes.read_bytes()[-len(plain):], plain)

    def test_every_entry_point_is_seen(self):
        run = self.growth("-a", "system,jemalloc,tcmalloc,mimalloc,gtmalloc", "--", AWKWARD, "entries")
        for entry in run.result["growth"]:
            # mimalloc pads each aligned block.
            self.assertTrue(28 * MIB <= entry["live"] < 31.5 * MIB, entry["sentence"])

    def test_only_resident_pages_count(self):
        entry = self.entry("--", AWKWARD, "untouched")
        self.assert_near(entry["live"], 8 * MIB, 0.01)
        self.assertLess(entry["resident"], 14 * MIB)

    def test_forks_among_threads(self):
        entry = self.entry("--", AWKWARD, "forks", 100)
        self.assert_near(entry["live"], 32 * MIB)
        self.assertEqual(entry["ended"], "exit")

    def test_a_stripped_program_gets_offsets(self):
        site = self.entry("--", FIXTURES / "growth-stripped", "leak", 0.3)["sites"][0]
        self.assertEqual((site["function"], site["file"]), (None, None))
        self.assertRegex(site["name"], r"^growth-stripped\+0x[0-9a-f]+$")


class Endings(planted.TestCase):
    def check_leak(self, entry, ended):
        self.assertEqual((entry["cause"], entry["ended"]), ("live", ended))
        self.assertEqual(entry["sites"][0]["function"], "open_connection")

    def test_the_time_is_up(self):
        entry = self.entry("--for", "1.2s", "--", PLANTED, "leak_for_ever", 1)
        self.check_leak(entry, "time")
        self.assertGreaterEqual(entry["seconds"], 1.2)

    def test_an_interrupt_keeps_the_report_and_skips_the_rest(self):
        service = self.script("service", f"echo $$ > pid; (sleep 1.2; touch begun) & "
                                         f"exec '{PLANTED}' leak_for_ever 1")
        process = self.start("growth", "-a", "system,again=system", "--export-json", "result.json",
                             "--", service)
        tool.wait_until((self.folder / "begun").exists)
        process.send_signal(signal.SIGINT)
        run = self.finish(process, status=130)
        [entry] = run.result["growth"]
        self.check_leak(entry, "interrupt")
        self.assertEqual(run.result["failures"], [])
        self.assert_ended("pid")

    def test_a_killed_program_is_reported_up_to_then(self):
        run = self.growth("--", PLANTED, "leak_and_crash", 1.2, status=1)
        self.check_leak(run.result["growth"][0], "failure")
        self.assertIn("killed by signal 9", run.said)

    def test_a_script_that_outlives_the_service(self):
        script = self.script("service", f"'{PLANTED}' leak 1; sleep 0.2")
        self.check_leak(self.entry("--", script), "exit")

    def test_a_daemon_is_followed(self):
        entry = self.entry("--", AWKWARD, "detach", 100)
        self.assertEqual(entry["cause"], "live")
        self.assert_near(entry["live"], 100 * MIB)

    def test_a_server_is_followed_and_not_its_client(self):
        run = self.growth("--server", f"'{PLANTED}' leak_for_ever 1", "--ready", "true", "--idle",
                          "1ms", "--", "sleep", 1.2)
        self.check_leak(run.result["growth"][0], "exit")

    def test_the_time_is_up_for_a_server(self):
        self.check_leak(self.entry("--for", "1.2", "--server", f"'{PLANTED}' leak_for_ever 1",
                                   "--ready", "true", "--", "sleep", 1000), "time")

    def test_output_is_not_kept_without_bound(self):
        chatty = self.script("chatty", "head -c 60000000 /dev/zero; stat -Lc %s /proc/$PPID/fd/1 > kept")
        self.growth("--", chatty)
        self.assertLess(int(self.lines("kept")[0]), 17 * MIB)

    def test_bad_usage(self):
        self.assertIn("--for", self.growth("--for", "0", "--", "true", status=2).said)
        self.assertIn("not found", self.growth("--", "no-such-program", status=2).said)


class Unfollowed(planted.TestCase):
    def check(self, reason, *arguments):
        run = self.growth(*arguments, status=1)
        [entry] = run.result["growth"]
        self.assertEqual((entry["cause"], entry["live"]), (None, None))
        self.assertIn(reason, run.said)
        self.assertIn("Resident memory grows by", run.said)
        return entry

    def test_static(self):
        static = FIXTURES / "growth-static"
        entry = self.check("statically linked", "--", static, "leak", 1.2)
        self.assert_near(entry["resident"], 52 * MIB, 0.15)
        self.check("statically linked", "-a", "gtmalloc", "--",
                   self.script("service", f"'{static}' leak 1.2; exit"))

    def test_its_own_malloc(self):
        self.check("has its own malloc", "--", FIXTURES / "growth-own", "grow", 100)

    def test_a_cleared_environment(self):
        self.check("dropped LD_PRELOAD", "--", "env", "-i", PLANTED, "leak", 1.2)

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_setuid(self):
        program = shutil.copy(AWKWARD, self.folder)
        os.chown(program, 65534, 65534)
        os.chmod(program, 0o4755)
        if os.statvfs(program).f_flag & os.ST_NOSUID:
            self.skipTest("the folder ignores setuid")
        self.check("gains privileges", "--", program, "grow", 100)


if __name__ == "__main__":
    unittest.main()
