"""Each case must get its cause in 19 of 20 tries. Arguments choose cases; the default is all."""

import collections
import sys
import unittest

import blaming

TRIES, NEEDED = 20, 19
CHOSEN = sys.argv[1:] or list(blaming.CASES)


class Causes(blaming.TestCase):
    def test_each_case(self):
        for name in CHOSEN:
            cause, arguments = blaming.CASES[name]
            with self.subTest(name):
                # Seven rounds are where the stopping rule first looks.
                found = collections.Counter(
                    self.last(*arguments, runs=7 if cause == "none" else 10)["cause"]
                    for _ in range(TRIES))
                print(f"| {name} | `{cause}` | {found[cause]} of {TRIES} |", flush=True)
                self.assertGreaterEqual(found[cause], NEEDED, found)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
