"""The process suite on boots of the test guest, as the docs have users run it on their own."""

import guest
import tool

_PRIVATE = tool.BUILD / "lib" / "gauntlet"
RUNNER_PARTS = [tool.GAUNTLET, _PRIVATE / "gauntlet-launch", _PRIVATE / "libgauntlet-proof.so"]


def boot(kernel, path, *options):
    """Runs the suite on a fresh boot, labelled with the kernel, and saves its result at `path`."""
    outcome = guest.run(
        f"'{tool.GAUNTLET}' suite process --label {kernel} --export-json /out/result.json "
        f"--only '^[^,]*$' {' '.join(options)}",
        programs=[*RUNNER_PARTS, _PRIVATE / "process", _PRIVATE / "tiny",
                  tool.BUILD / "share/gauntlet/suites/process.yaml"],
        kernel=kernel)
    assert outcome.status == 0, outcome.output
    path.write_bytes(outcome.files["result.json"])
    return path
