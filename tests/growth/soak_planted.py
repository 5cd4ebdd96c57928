"""Every planted service under five allocators. Prints the table of docs/overheads.md."""

import sys
import unittest

import planted

ALLOCATORS = ("system", "jemalloc", "tcmalloc", "mimalloc", "gtmalloc")
SECONDS = 3


class Planted(planted.TestCase):
    def check(self, allocator):
        wrong, errors, sites = [], {}, {}
        for service, (cause, function) in planted.SERVICES.items():
            entry, is_right, errors[service] = self.plant(service, allocator, SECONDS)
            if not is_right:
                wrong.append(f"{service}: {entry['sentence']}")
            elif function and entry["cause"] == cause:
                sites[service] = entry["sites"][0]["function"] == function
        worst = max(errors, key=lambda service: abs(errors[service]))
        print(f"| {allocator} | {len(errors) - len(wrong)} of {len(errors)} | {sum(sites.values())} of "
              f"{len(sites)} | {errors[worst]:+.1%} ({worst}) |", *wrong, sep="\n", file=sys.stderr)
        self.assertLessEqual(len(wrong), len(errors) // 20)
        self.assertEqual([service for service in sites if not sites[service]], [])
        self.assertLess(abs(errors[worst]), 0.1)


for name in ALLOCATORS:
    setattr(Planted, f"test_{name}", lambda self, allocator=name: self.check(allocator))

if __name__ == "__main__":
    unittest.main()
