"""What the allocator's end-to-end tests share."""

import os
import pathlib
import subprocess

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ["GAUNTLET_BUILD"]).resolve()
LIBRARY = BUILD / "lib/libgtmalloc.so"
PROGRAMS = BUILD / "tests/gtmalloc"

# Under `make soak`, tests that have a short form run the long one.
SOAK = os.environ.get("GAUNTLET_SOAK") == "1"


def environment(preload=(), **settings):
    """The caller's environment, with only these libraries preloaded and only these options."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GTMALLOC_")}
    return {**kept, "LD_PRELOAD": " ".join(map(str, preload)), **settings}


def run(*command, preload=(), settings=None, check=True, timeout=280, **options):
    """Runs a command to its end, and returns it with its output as text."""
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    done = subprocess.run(list(map(str, command)), env=environment(preload, **(settings or {})),
                          capture_output=True, text=True, errors="backslashreplace", check=False,
                          timeout=timeout, **options)
    if check and done.returncode:
        raise AssertionError(f"{' '.join(done.args)} ended with status {done.returncode}:\n"
                             f"{done.stdout[-4000:]}{done.stderr[-6000:]}")
    return done
