#!/bin/sh
# uninstall.sh PREFIX: removes what install.sh added, wherever the tree is now. Needs no build.
set -eu
# shellcheck source=scripts/prefix.sh
. "$(dirname "$0")/prefix.sh"
find_root "$1"

if [ ! -f "$root/$manifest" ]; then
    echo "Gauntlet is not installed in $root. Give the PREFIX and DESTDIR that it is in." >&2
    exit 1
fi
if [ ! -w "$root/$manifest" ]; then
    echo "Cannot write to $root. Use sudo." >&2
    exit 1
fi

# The list has each folder after its contents. One that now holds other files stays.
paths=$(cat "$root/$manifest")
printf '%s\n' "$paths" | while IFS= read -r path; do
    path=$root${path#.}
    if [ -d "$path" ]; then rmdir "$path" 2>/dev/null || true; else rm -f "$path"; fi
done
tell_loader
echo "Removed from $root"
