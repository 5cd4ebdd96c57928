"""The programs and libraries that the runner's tests race."""

import tool

_FOLDER = tool.BUILD / "tests" / "run"
WORKER = _FOLDER / "run-worker"
STATIC_WORKER = _FOLDER / "run-worker-static"
OWN_MALLOC_WORKER = _FOLDER / "run-worker-own"
LINKED_WORKER = _FOLDER / "run-worker-linked"  # linked with BUMP
BUMP = _FOLDER / "librun-bump.so"
FAMILY = _FOLDER / "run-family"
WITNESS = _FOLDER / "run-witness"
NEWS = _FOLDER / "run-news"

# Two variants that differ only in $SIDE, which is "b" in the second.
TWO_SIDES = ("-a", "a=system,b=system", "--env", "a:SIDE=a", "--env", "b:SIDE=b")
