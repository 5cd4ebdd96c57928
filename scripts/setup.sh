#!/bin/sh
# setup.sh [--name] GROUP...: installs the Debian packages of scripts/packages/GROUP that are
# missing. With --name it only names them, and succeeds: they may be there by other means.
set -eu

only_name=
if [ "$1" = --name ]; then
    only_name=yes
    shift
fi

wanted=$(cd "$(dirname "$0")/packages" && sed 's/#.*//' "$@" | sort -u | xargs)

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This system has no apt. Make sure that it has its equivalents of: $wanted" >&2
    exit 0
fi

# A name may list alternatives as a|b, for a package that Debian renamed between releases.
alternatives() { echo "$1" | tr '|' ' '; }

installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
missing=
for entry in $wanted; do
    alternatives "$entry" | tr ' ' '\n' | grep -qxF "$installed" || missing="$missing $entry"
done
[ -n "$missing" ] || exit 0

if [ -n "$only_name" ]; then
    echo "These Debian packages are missing, so the build may fail:$missing" >&2
    echo "Install them yourself, or run 'make setup', which uses sudo and apt-get." >&2
    exit 0
fi

echo "Installing missing packages:$missing" >&2
as_root=
if [ "$(id -u)" != 0 ]; then
    if ! command -v sudo >/dev/null; then
        echo "There is no sudo here. Install them as root with apt-get, then try again." >&2
        exit 1
    fi
    as_root=sudo
fi
$as_root apt-get update -qq

chosen=
for entry in $missing; do
    for name in $(alternatives "$entry"); do
        apt-cache show "$name" 2>/dev/null | grep -q '^Package:' && break
    done
    chosen="$chosen $name"
done
# dpkg prints several lines for each of hundreds of packages, which matter only if it fails.
# shellcheck disable=SC2086 # one word for each package
if ! said=$($as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
    --no-install-recommends -o DPkg::Lock::Timeout=300 $chosen 2>&1 </dev/null); then
    printf '%s\n' "$said" "Could not install them. Mend the fault above, then try again." >&2
    exit 1
fi
