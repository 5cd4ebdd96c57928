#!/usr/bin/env python3
"""run.py BUILD [NAME...]: runs each script of programs/ on glibc and on gtmalloc, and compares.

A script's standard output must be the same both times. Its `# Runs:` line names the programs that
gtmalloc must be seen to serve. It gets a fresh folder, a free loopback port and the functions of
common.sh, and does not run as root.
"""

import contextlib
import difflib
import os
import pathlib
import pwd
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time

HERE = pathlib.Path(__file__).resolve().parent
TIMEOUT = 300


class Failure(Exception):
    pass


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


def play(script: pathlib.Path, libraries: list[pathlib.Path]) -> tuple[str, set[str]]:
    """Returns what the script printed, and the programs that gtmalloc served."""
    account = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="gtmalloc-") as name:
        folder = pathlib.Path(name)
        if account:
            os.chown(folder, account.pw_uid, account.pw_gid)
        for source in script, HERE / "common.sh", *libraries:
            pathlib.Path(shutil.copy(source, folder)).chmod(0o755)
        variables = {
            "PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": name, "TMPDIR": name, "TZ": "UTC",
            "LANG": "C.UTF-8", "DBUS_SESSION_BUS_ADDRESS": "disabled:", "PORT": str(free_port()),
            "LD_PRELOAD": ":".join(f"{name}/{library.name}" for library in libraries),
            "WITNESS_LOG": f"{name}/witnessed"}
        with tempfile.TemporaryFile("w+", errors="replace") as output, \
                tempfile.TemporaryFile("w+", errors="replace") as errors:
            process = subprocess.Popen(
                ["bash", "-euo", "pipefail", "-c", f". ./common.sh; . ./{script.name}"], cwd=folder,
                env=variables, stdin=subprocess.DEVNULL, stdout=output, stderr=errors,
                start_new_session=True, user=account.pw_uid if account else None,
                group=account.pw_gid if account else None, extra_groups=[] if account else None)
            try:
                ending = f"status {process.wait(TIMEOUT)}"
            except subprocess.TimeoutExpired:
                ending = "a timeout"
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            output.seek(0)
            errors.seek(0)
            printed, said = output.read(), errors.read()
        if process.returncode or not printed or "gtmalloc: " in said:
            allocator = "gtmalloc" if libraries else "glibc"
            raise Failure(f"on {allocator} it ended with {ending}:\n{printed[-500:]}{said[-2000:]}")
        log = folder / "witnessed"
        return printed, set(log.read_text().split() if log.exists() else ())


def compare(script: pathlib.Path, libraries: list[pathlib.Path]) -> None:
    expected, _ = play(script, [])
    printed, served = play(script, libraries)
    missed = set(re.findall("^# Runs: (.*)", script.read_text(), re.M)[0].split()) - served
    if missed:
        raise Failure(f"gtmalloc did not serve {', '.join(sorted(missed))}")
    if printed != expected:
        lines = difflib.unified_diff(expected.splitlines(), printed.splitlines(), "glibc",
                                     "gtmalloc", lineterm="")
        raise Failure("the output differs:\n" + "\n".join(list(lines)[:20]))


def passes(script: pathlib.Path, libraries: list[pathlib.Path]) -> bool:
    start = time.monotonic()
    try:
        compare(script, libraries)
    except Failure as failure:
        print(f"FAILED {script.stem}: {failure}", flush=True)
        return False
    print(f"same   {time.monotonic() - start:5.1f} s  {script.stem}", flush=True)
    return True


def main(arguments: list[str]) -> int:
    scripts = {path.stem: path for path in sorted(HERE.glob("programs/*.sh"))}
    names = arguments[1:] or list(scripts)
    if not arguments or not set(names) <= set(scripts):
        print("usage: run.py BUILD [NAME...]; the names are", *scripts, file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory() as folder:
        witness = pathlib.Path(folder, "witness.so")
        subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-I", HERE.parents[1] / "include",
                        HERE / "witness.c", "-o", witness], check=True)
        libraries = [pathlib.Path(arguments[0], "lib/libgtmalloc.so"), witness]
        failures = sum(not passes(scripts[name], libraries) for name in names)
    print(f"{len(names) - failures} of {len(names)} give the same output on gtmalloc as on glibc")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
