"""Reads the code blocks of the README and docs/. docs/contributing.md explains their marks."""

import dataclasses
import re

import tool

PAGES = [tool.SOURCE / "README.md", *sorted(tool.SOURCE.glob("docs/*.md"))]
BLOCK = re.compile(r"^(?:<!-- test: (\w+) ?(.*?) -->\n)? *```(\w*)\n((?s:.*?))^ *```$", re.M)


@dataclasses.dataclass
class Block:
    place: str
    mark: str  # skip, slow, file or nothing
    argument: str
    language: str
    text: str

    @property
    def script(self):
        """Its commands, if it has any."""
        if self.language == "console":
            return "".join(re.findall(r"^\$ ((?:.*\\\n)*.*\n)", self.text, re.M))
        return self.text if self.language == "sh" else ""


def blocks(page):
    text = page.read_text()
    for found in BLOCK.finditer(text):
        line = text.count("\n", 0, found.start()) + 1
        yield Block(f"{page.name}:{line}", *found.groups(""))
