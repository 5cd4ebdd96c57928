#!/bin/sh
# package.sh BUILD [FOLDER]: makes Debian packages of a finished build, in BUILD/packages or FOLDER.
set -eu
umask 022
source=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$1" && pwd)
packages=${2:-$1/packages}
version=$("$build/bin/gauntlet" --version | cut -d' ' -f2)
maintainer="${DEBFULLNAME:-The Gauntlet authors} <${DEBEMAIL:-gauntlet@example.org}>"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/gauntlet"
debian=$work/gauntlet/debian
cp -R "$source/packaging/debian" "$debian"
cp "$source/LICENSE" "$debian/copyright"
while IFS= read -r line; do
    [ "$line" = "Maintainer: @MAINTAINER@" ] && line="Maintainer: $maintainer"
    printf '%s\n' "$line"
done <"$source/packaging/debian/control" >"$debian/control"
cat >"$debian/changelog" <<END
gauntlet ($version) unstable; urgency=medium

  * Release $version.

 -- $maintainer  $(date -R -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END

if ! (cd "$work/gauntlet" && GAUNTLET_BUILD=$build dpkg-buildpackage -b -d --no-sign) \
    >"$work/log" 2>&1; then
    cat "$work/log" >&2
    exit 1
fi
mkdir -p "$packages/debug"
mv "$work"/*-dbgsym_* "$packages/debug"
mv "$work"/*.deb "$packages"
ls "$packages"/*.deb
