#!/bin/sh
# install.sh BUILD PREFIX: installs under $DESTDIR, with a list of what was added for uninstall.sh.
set -eu
umask 022
# shellcheck source=scripts/prefix.sh
. "$(dirname "$0")/prefix.sh"
build=$1
find_root "$2"

stage=$(mktemp -d)
# CMake's own list goes too: if root wrote it, it would be in the user's way.
trap 'rm -rf "$stage" "$build/install_manifest.txt"' EXIT
DESTDIR='' cmake --install "$build" --prefix "$stage/tree" >/dev/null
mkdir -p "$stage/tree/${manifest%/*}"
touch "$stage/tree/$manifest"

# Every file, the folders that are not there yet, and whatever an earlier version added.
(cd "$stage/tree" && find .) | while IFS= read -r path; do
    [ -d "$root/$path" ] || printf '%s\n' "$path"
done >"$stage/added"
[ ! -f "$root/$manifest" ] || cat "$root/$manifest" >>"$stage/added"

if ! { mkdir -p "$root/${manifest%/*}" && touch "$root/$manifest"; } 2>/dev/null; then
    echo "Cannot write to $root. Use sudo, or another folder: make install PREFIX=~/.local" >&2
    exit 1
fi
LC_ALL=C sort -ru "$stage/added" >"$root/$manifest"
DESTDIR='' cmake --install "$build" --prefix "$root" >/dev/null
tell_loader
echo "Installed in $root"
