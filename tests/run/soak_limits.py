"""A whole curve on each kernel: the older keeps no peak of swap, so the tool samples it."""

import unittest

import guest
from fixtures import WORKER
from limits import CGROUP, race_in_guest

MIB = 1 << 20


class Kernels(unittest.TestCase):
    def test_a_program_fits_then_swaps_and_then_runs_out(self):
        for kernel in guest.KERNELS:
            with self.subTest(kernel):
                runs, left_behind = race_in_guest({"curve": (
                    "-r", 2, "-a", "system", *CGROUP, "--memory", "64M,9M,2M", "--benchmark", "w",
                    "--", WORKER, "hold", 12, "spin", 400)}, kernel=kernel, swap_mib=8)
                run = runs["curve"]
                self.assertEqual((run.status, left_behind), (0, []), run.stdout)
                self.assertEqual(run.samples("system", "swap-peak", "w@64M"), [0, 0])
                self.assertGreater(min(run.samples("system", "swap-peak", "w@9M")), 2 * MIB)
                [curve] = run.result["memory_curves"]
                self.assertEqual([point["oom"] for point in curve["points"]], [False, False, True])


if __name__ == "__main__":
    unittest.main()
