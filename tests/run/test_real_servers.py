"""Redis and Xvfb, each on a Unix socket of its own."""

import unittest

import tool

MIB = 1 << 20


class RealServers(tool.TestCase):
    def test_redis(self):
        run = self.race(
            "-r", 1, "--idle", "10ms",
            "--server", "redis-server --port 0 --unixsocket {dir}/s --save '' --dir {dir}",
            "--ready", "redis-cli -s {dir}/s ping",
            "--load", "redis-benchmark -s {dir}/s -t set -r 100000000 -n 2000 -d 10000 -P 16",
            "--rate", "get=([0-9.]+) requests per second",
            "--", "redis-benchmark", "-s", "{dir}/s", "-t", "get", "-n", 2000, "-q")
        served_by = {proof["variant"]: proof["served_by"] for proof in run.result["proofs"]}
        self.assertRegex(served_by["system"], "^jemalloc ")
        self.assertRegex(served_by["glibc"], "^glibc ")
        for variant in "system", "glibc", "tcmalloc", "mimalloc":
            self.assertGreater(run.samples(variant, "get")[0], 0)
            self.assertGreater(run.samples(variant, "server-idle-rss")[0], 20 * MIB)
        self.assertNotIn("output-differs", run.warnings)

    def test_xvfb(self):
        run = self.race(
            "-r", 1, "--idle", "10ms", "-a", "system,mimalloc",
            "--server", "Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 640x480x24",
            "--ready-line", "^([0-9]+)$", "--expect", "640x480 pixels",
            "--", "xdpyinfo", "-display", ":{ready}")
        for proof in run.result["proofs"]:
            self.assertGreater(proof["allocations"], 1000)
            self.assertGreater(run.samples(proof["variant"], "server-peak-rss")[0], 8 * MIB)
        self.assertEqual(run.variants, ["system", "mimalloc"])
        self.assertNotIn("bypassed", run.warnings)


if __name__ == "__main__":
    unittest.main()
