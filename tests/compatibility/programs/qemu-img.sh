# shellcheck shell=bash
# Runs: qemu-img
words 1000000 >disk.raw
qemu-img convert -c -m 8 -f raw -O qcow2 disk.raw disk.qcow2
qemu-img check disk.qcow2
qemu-img convert -O raw disk.qcow2 again.raw
digest <again.raw
