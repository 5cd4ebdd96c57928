"""The commands and options that the tool's help gives, which comes from its one table."""

import functools
import re
import subprocess

import tool


@functools.cache
def text(*command):
    return subprocess.run([tool.GAUNTLET, *command, "--help"], capture_output=True, text=True,
                          check=True).stdout


def commands():
    return re.findall(r"^  (\w+)  +\w", text(), re.M)


def options(command):
    """Long and short, with their dashes."""
    pairs = re.findall(r"^  (?:(-\w), |    )(--[\w-]+)", text(command).partition("\nExamples:")[0],
                       re.M)
    return {name for pair in pairs for name in pair if name}
