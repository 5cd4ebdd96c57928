"""The manual's quick commands run, and whatever else it names exists."""

import re
import unittest

import desk
import helptext
import tool
from pages import BLOCK, PAGES, blocks

BLOCKS = [block for page in PAGES for block in blocks(page)]


class Commands(desk.TestCase):
    def test_the_quick_ones_succeed(self):
        self.assertGreater(sum(self.follow(page, slow=False) for page in PAGES), 5)


class Text(unittest.TestCase):
    def test_no_block_escapes_by_a_wrong_mark_or_language(self):
        marks = sum(len(re.findall(r"^<!-- test", page.read_text(), re.M)) for page in PAGES)
        self.assertEqual(sum(bool(block.mark) for block in BLOCKS), marks)
        for block in BLOCKS:
            self.assertIn((block.mark, bool(block.argument)),
                          [("", False), ("slow", False), ("skip", True), ("file", True)],
                          block.place)
            if block.language in ("", "bash", "shell", "text"):
                self.assertNotRegex(block.text, r"(?m)^(\$ |gauntlet \w)",
                                    f"{block.place}: a block of commands is sh or console")

    def test_options_exist_even_where_nothing_runs(self):
        names = "|".join(helptext.commands())
        for page in PAGES:
            text = re.sub(r"'[^'\n]*'", "", page.read_text().replace("\\\n", ""))
            for command, words in re.findall(rf"gauntlet ({names})( [^`|#\n]*)", text):
                shown = re.findall(r" (--\w[\w-]*|-[a-zA-Z]\b)", words.partition(" -- ")[0])
                self.assertEqual(set(shown) - helptext.options(command), set(), page.name)

    def test_make_has_the_targets(self):
        targets = re.findall(r"^(\w+):", (tool.SOURCE / "Makefile").read_text(), re.M)
        for page in PAGES:
            scripts = "".join(block.script for block in blocks(page))
            shown = (re.findall(r"`(?:sudo )?make ([a-z]+)", page.read_text()) +
                     re.findall(r"(?:^|&& )(?:sudo )?make ([a-z]+)", scripts, re.M))
            self.assertEqual(set(shown) - set(targets), set(), page.name)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            prose = BLOCK.sub("", page.read_text())
            for name, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=f"{name}#{anchor}"):
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", heading).replace(" ", "-")
                                               for heading in headings])


if __name__ == "__main__":
    unittest.main()
