"""The map in docs/architecture.md has every folder of the tool, and each uses only those above it."""

import re
import unittest

import tool

TOOL = tool.SOURCE / "src/gauntlet"


class Map(unittest.TestCase):
    def test_dependencies_point_up(self):
        page = (tool.SOURCE / "docs/architecture.md").read_text()
        table = page.partition("| Folder of `src/gauntlet`")[2].partition("\n\n")[0]
        rows = re.findall(r"^\| `([\w/]+/)`", table, re.M)

        def rank(path):
            """A file beside listed folders, such as read/read.c, comes after the last of them."""
            folder = path.rpartition("/")[0] + "/"
            inside = [place for place, row in enumerate(rows) if folder.startswith(row)]
            beside = [place + 0.5 for place, row in enumerate(rows) if row.startswith(folder)]
            self.assertTrue(inside or beside, f"{folder} is not in the map")
            return max(inside or beside)

        for source in TOOL.glob("*/**/*.[ch]"):
            name = str(source.relative_to(TOOL))
            for header in re.findall(r'^#include "(.*)"', source.read_text(), re.M):
                if (TOOL / header).exists():
                    with self.subTest(name, uses=header):
                        self.assertLessEqual(rank(header), rank(name))


if __name__ == "__main__":
    unittest.main()
