"""A real program under a real squeeze, on each kernel: the older keeps no peak of swap."""

import unittest

import guest
from limits import CGROUP, race_in_guest

MIB = 1 << 20
TABLES = "t = {} for i = 1, 60000 do t[i] = {i, tostring(i)} end print(#t)"


class Kernels(unittest.TestCase):
    def test_lua_swaps_and_then_runs_out(self):
        for kernel in guest.KERNELS:
            with self.subTest(kernel):
                runs, left_behind = race_in_guest({"lua": (
                    "-r", 2, "-a", "system,glibc", *CGROUP, "--memory", "64M,7M,1M", "--benchmark",
                    "lua", "--", "lua5.4", "-e", TABLES)}, programs=["lua5.4"], kernel=kernel,
                    swap_mib=6)
                run = runs["lua"]
                self.assertEqual((run.status, left_behind), (0, []), run.stdout)
                self.assertEqual(run.samples("glibc", "swap-peak", "lua@64M"), [0, 0])
                self.assertGreater(min(run.samples("glibc", "swap-peak", "lua@7M")), MIB)
                self.assertEqual([[point["oom"] for point in curve["points"]]
                                  for curve in run.result["memory_curves"]],
                                 [[False, False, True]] * 2)


if __name__ == "__main__":
    unittest.main()
