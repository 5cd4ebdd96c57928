"""The pages that have slow commands, from start to finish."""

import unittest

import desk
from pages import PAGES, blocks


class Commands(desk.TestCase):
    def test_the_slow_ones_succeed(self):
        pages = [page for page in PAGES if any(block.mark == "slow" for block in blocks(page))]
        self.assertGreater(sum(self.follow(page, slow=True) for page in pages), len(pages))


if __name__ == "__main__":
    unittest.main()
