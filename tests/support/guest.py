"""Runs a shell script in a throw-away Linux guest, for tests that need what they must not change
on the host: cgroups, swap, huge-page settings, or the kernel itself.

    outcome = guest.run(f"{gauntlet} --version > /out/version", programs=[gauntlet])
    outcome.status, outcome.output, outcome.files["version"]

The guest is emulated, so its times are noisy and its counters steady: assert on counters. It has
no network but loopback, and boots and powers off in a few seconds.
"""

import dataclasses
import fcntl
import io
import os
import pathlib
import platform
import re
import shutil
import subprocess
import tarfile
import tempfile
import unittest

KERNELS = ("6.1", "6.12")
CGROUP = "/sys/fs/cgroup/test"

# On a busy host the kernel's test of its timer runs out of time, and it would panic.
_BOOT_OPTIONS = "console=ttyS0 quiet panic=-1 no_timer_check"

_INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/usr/local/bin:/usr/bin:/bin HOME=/root
mkdir -p /proc /sys /dev /tmp /root /out /outcome
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
ln -s /proc/self/fd /dev/fd
ip link set lo up
hostname guest
cd /tmp
if sh -e /setup; then
    sh /script </dev/null >/outcome/output 2>&1
    echo $? >/outcome/status
fi
stty -F /dev/ttyS1 raw
tar -c -C / outcome out | gzip -1 >/dev/ttyS1
poweroff -f
"""


@dataclasses.dataclass
class Outcome:
    status: int  # the script's
    output: str  # its standard output and error
    files: dict  # from a path under /out, relative to it, to the bytes that the script left there


def run(script, *, programs=(), files=None, kernel="6.12", memory_mib=256, cpus=1, swap_mib=0,
        cgroup=False, huge_pages=None, timeout=240):
    """Boots a guest and runs `script` there as root, in /tmp, with busybox's sh and commands.

    programs    programs, libraries and folders of the host, or names on its PATH. Each has the
                same path in the guest, and brings the libraries that it is linked with.
    files       from a path in the guest to its contents, as text or bytes.
    kernel      one of KERNELS.
    swap_mib    the size of a swap device, if there is to be one.
    cgroup      mounts cgroup v2, with an empty group at CGROUP that has the memory controller.
    huge_pages  "always", "madvise" or "never".
    """
    image = kernel_image(kernel)
    with tempfile.TemporaryDirectory(prefix="gauntlet-guest-") as scratch:
        folder = pathlib.Path(scratch)
        contents = {"/init": _INIT, "/script": script,
                    "/setup": _setup(swap_mib, cgroup, huge_pages), **(files or {})}
        _pack(folder, programs, contents)
        command = [
            "qemu-system-x86_64", "-accel", "tcg", "-smp", str(cpus), "-m", str(memory_mib),
            "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot",
            "-kernel", image, "-initrd", "initrd", "-append", _BOOT_OPTIONS,
            "-serial", "file:console", "-serial", "file:outcome"]
        if swap_mib:
            with open(folder / "swap", "wb") as swap:
                swap.truncate(swap_mib << 20)
            # NVMe is the one disk whose driver is built into these kernels.
            command += ["-drive", "file=swap,format=raw,if=none,id=swap,cache=unsafe",
                        "-device", "nvme,drive=swap,serial=swap"]
        subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, check=True, timeout=timeout)
        return _read_outcome(folder)


def kernel_image(series):
    """The path of a Debian cloud kernel, fetched once into the build folder and never installed."""
    if platform.machine() != "x86_64" or not shutil.which("apt-get"):
        raise unittest.SkipTest("the test guest needs Debian on x86-64")
    cache = pathlib.Path(os.environ["GAUNTLET_BUILD"]).resolve()
    if cache.name == "sanitize":
        cache = cache.parent
    cache /= "guest"
    cache.mkdir(exist_ok=True)
    image = cache / f"vmlinuz-{series}"
    with open(cache / f"{series}.lock", "w", encoding="ascii") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not image.exists():
            _fetch_kernel(series, image)
    return image


def _kernel_packages(series):
    """Newest first."""
    pattern = rf"^linux-image-{re.escape(series)}\.[0-9].*-cloud-amd64$"
    found = subprocess.run(["apt-cache", "search", "--names-only", pattern],
                           capture_output=True, text=True, check=True).stdout
    names = [line.split()[0] for line in found.splitlines()]
    return sorted(names, key=lambda name: [int(n) for n in re.findall(r"\d+", name)], reverse=True)


def _fetch_kernel(series, image):
    packages = _kernel_packages(series)
    if not packages:
        raise unittest.SkipTest(f"apt lists no cloud kernel {series}; Debian 12 has it")
    with tempfile.TemporaryDirectory(dir=image.parent) as scratch:
        subprocess.run(["apt-get", "download", "-qq", "-o", "APT::Sandbox::User=root", packages[0]],
                       cwd=scratch, stdin=subprocess.DEVNULL, check=True)
        package = next(pathlib.Path(scratch).glob("*.deb"))
        with subprocess.Popen(["dpkg-deb", "--fsys-tarfile", package], stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as unpacker:
            with tarfile.open(fileobj=unpacker.stdout, mode="r|") as archive:
                member = next(m for m in archive if m.name.startswith("./boot/vmlinuz"))
                whole = pathlib.Path(scratch, "vmlinuz")
                whole.write_bytes(archive.extractfile(member).read())
        whole.rename(image)


def _setup(swap_mib, cgroup, huge_pages):
    lines = []
    if swap_mib:
        lines += ["for _ in $(seq 200); do [ -b /dev/nvme0n1 ] || sleep 0.1; done",
                  "mkswap /dev/nvme0n1", "swapon /dev/nvme0n1"]
    if cgroup:
        lines += ["mount -t cgroup2 cgroup2 /sys/fs/cgroup",
                  "echo +memory >/sys/fs/cgroup/cgroup.subtree_control", f"mkdir {CGROUP}"]
    if huge_pages:
        # On a machine this small the kernel ignores the boot option.
        lines += [f"echo {huge_pages} >/sys/kernel/mm/transparent_hugepage/enabled"]
    return "\n".join(lines) + "\n"


def _host_files(programs):
    """Every file that `programs` name or hold, with the libraries that those need."""
    found = set()
    for program in map(str, programs):
        path = pathlib.Path(os.path.abspath(program) if "/" in program else _on_path(program))
        found |= {file for file in path.rglob("*") if file.is_file()} if path.is_dir() else {path}
    binaries = [file for file in found if _is_elf(file)]
    # ldd fails on a static program, and still lists the others' libraries.
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=False).stdout
    return found | set(map(pathlib.Path, re.findall(r"(/.*) \(0x", listing)))


def _on_path(name):
    path = shutil.which(name)
    if not path:
        raise FileNotFoundError(f"{name} is not installed; `make test` installs what tests need")
    return path


def _is_elf(path):
    with open(path, "rb") as file:
        return file.read(4) == b"\x7fELF"


def _pack(folder, programs, contents):
    """Writes folder/initrd."""
    root = folder / "root"

    def place(path):
        target = root / os.path.normpath(path).lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        return target

    shutil.copy(_on_path("busybox"), place("/bin/busybox"))
    for file in _host_files(programs):
        shutil.copy(file, place(file))
    for path, content in contents.items():
        place(path).write_bytes(content.encode() if isinstance(content, str) else content)
        place(path).chmod(0o755)
    names = b"\0".join(os.fsencode(path.relative_to(root)) for path in sorted(root.rglob("*")))
    with open(folder / "initrd", "wb") as initrd:
        subprocess.run(["cpio", "--quiet", "--null", "-o", "-H", "newc", "-R", "0:0"],
                       cwd=root, input=names, stdout=initrd, check=True)


def _read_outcome(folder):
    try:
        with tarfile.open(fileobj=io.BytesIO((folder / "outcome").read_bytes())) as archive:
            sent = {m.name: archive.extractfile(m).read() for m in archive if m.isfile()}
        return Outcome(
            status=int(sent["outcome/status"]),
            output=sent["outcome/output"].decode(errors="replace"),
            files={name[len("out/"):]: data for name, data in sent.items()
                   if name.startswith("out/")})
    except (tarfile.TarError, EOFError, KeyError) as error:
        console = (folder / "console").read_text(errors="replace")
        raise RuntimeError(f"the guest did not finish; its console:\n{console[-4000:]}") from error
