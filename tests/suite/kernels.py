"""The process suite on boots of the test guest, as the docs have users run it on their own."""

import guest
import tool

_PARTS = [tool.BUILD / "lib" / "gauntlet" / name
          for name in ("gauntlet-launch", "libgauntlet-proof.so", "process", "tiny")]


def boot(kernel, path, *options):
    """Runs the suite on a fresh boot, labelled with the kernel, and saves its result at `path`."""
    outcome = guest.run(
        f"'{tool.GAUNTLET}' suite process --label {kernel} --export-json /out/result.json "
        f"--only '^[^,]*$' {' '.join(options)}",
        programs=[tool.GAUNTLET, tool.BUILD / "share/gauntlet/suites/process.yaml", *_PARTS],
        kernel=kernel)
    assert outcome.status == 0, outcome.output
    path.write_bytes(outcome.files["result.json"])
    return path
