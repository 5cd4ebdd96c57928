"""Memory limits. Times in the guest are noisy, so these assert on counters."""

import unittest

from fixtures import WORKER
from limits import CGROUP, race_in_guest

MIB = 1 << 20
ONCE = ("-r", 1, "--benchmark", "w")

# Does what `systemd-run --scope --property=Delegate=yes` does.
SYSTEMD_RUN = """#!/bin/sh
case "$*" in *--scope*Delegate=yes*) ;; *) exit 1 ;; esac
while [ "$1" != -- ]; do shift; done
shift
mkdir /sys/fs/cgroup/run-$$.scope && echo 0 >/sys/fs/cgroup/run-$$.scope/cgroup.procs && exec "$@"
"""


class Limits(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        system = (*ONCE, "-a", "system")
        cls.runs, cls.left_behind = race_in_guest({
            "first_fit": (*ONCE, *CGROUP, "-a", "system,classic-first-fit", "--memory", "2M,64M",
                          "--", WORKER, "blocks", 545),
            "oom": (*ONCE, *CGROUP, "--memory", "4M", "-n", "small", "-n", "large",
                    f"{WORKER} hold 1", f"{WORKER} hold 24"),
            "neighbour": (*system, *CGROUP, "--memory", "32M", "--shell", "sh",
                          "--prepare", "mkfifo {dir}/full", "--neighbour",
                          f"{WORKER} hold 6 say full sleep 600 >{{dir}}/full",
                          "--", f"grep -q gauntlet /proc/self/cgroup || exit 0; "
                                f"read -r _ <{{dir}}/full; {WORKER} hold 6"),
            "quitter": (*system, *CGROUP, "--memory", "32M", "--neighbour", "false", "sleep 0.3"),
            "idler": (*system, *CGROUP, "--memory", "32M", "--neighbour", "true", "sleep 0.3"),
            "server": (*system, *CGROUP, "--memory", "32M", "--idle", "1ms", "--ready-line", "up",
                       "--server", f"{WORKER} hold 4 say up sleep 600", "--", WORKER, "hold", 12),
            "scope": (*system, "--memory", "4M", "--", WORKER, "hold", 5),
        }, files={"/usr/bin/systemd-run": SYSTEMD_RUN}, swap_mib=8)

    def race(self, name, status=0):
        run = self.runs[name]
        self.assertEqual(run.status, status, run.stdout)
        return run

    def test_first_fit_thrashes_under_a_limit_that_glibc_bears(self):
        run = self.race("first_fit")
        [glibc], [first_fit] = (run.samples(name, "refaults", "w@2M")
                                for name in ("system", "classic-first-fit"))
        self.assertGreater(first_fit, 1000 + 5 * glibc)
        self.assertEqual(run.samples("classic-first-fit", "refaults", "w@64M"), [0])
        for metric in "swap-peak", "stall", "major-faults":
            self.assertGreater(run.samples("classic-first-fit", metric, "w@2M")[0], 0)
        self.assertLessEqual(run.samples("classic-first-fit", "tree-peak", "w@2M")[0], 2.1 * MIB)

    def test_several_sizes_give_a_curve(self):
        run = self.race("first_fit")
        curve = run.result["memory_curves"][1]
        self.assertEqual([point["limit"] for point in curve["points"]], [64 * MIB, 2 * MIB])
        self.assertNotEqual(curve["smallest_limit"], 2 * MIB)
        self.assertIn("within 10%", run.said)

    def test_running_out_of_memory_is_a_result(self):
        run = self.race("oom")
        self.assertEqual([(each["benchmark"], each["variant"], each["reason"])
                          for each in run.result["failures"]], [("w@4M", "large", "oom")])
        self.assertEqual(run.variants, ["small"])
        self.assertIn("out of memory", run.said)

    def test_the_neighbour_shares_the_limit(self):
        run = self.race("neighbour")
        self.assertGreater(run.samples("system", "tree-peak")[0], 12 * MIB)
        self.assertLess(run.samples("system", "peak-rss")[0], 10 * MIB)

    def test_a_neighbour_that_ends_early_is_reported(self):
        self.assertIn("neighbour-finished", self.race("idler").warnings)
        self.assertIn("the neighbour exited", self.race("quitter", 1).said)

    def test_the_server_is_limited_and_not_its_client(self):
        self.assertTrue(4 * MIB < self.race("server").samples("system", "tree-peak")[0] < 8 * MIB)

    def test_systemd_run_provides_a_group(self):
        self.assertGreater(self.race("scope").samples("system", "swap-peak")[0], MIB)

    def test_no_group_is_left_behind(self):
        self.assertEqual(self.left_behind, [])


class Turns(unittest.TestCase):
    def test_copies_that_would_not_fit_together_are_refused(self):
        confine = ("mkdir /sys/fs/cgroup/small && echo 24M >/sys/fs/cgroup/small/memory.max && "
                   "echo $$ >/sys/fs/cgroup/small/cgroup.procs")
        runs, _ = race_in_guest({"turns": (*ONCE, "--turns", *[f"{WORKER} hold 8"] * 3)},
                                prelude=confine)
        self.assertEqual(runs["turns"].status, 2)
        self.assertIn("of memory together", runs["turns"].said)


if __name__ == "__main__":
    unittest.main()
