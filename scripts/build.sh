#!/bin/sh
# build.sh FOLDER JOBS [CMAKE-OPTION...]: configures and builds the project in the current folder.
set -eu

# After `sudo make install`, files of root's in the folder would stop the user's next build.
owner=$(stat -c %U .)
if [ "$(id -u)" = 0 ] && [ "$owner" != root ] && [ "$owner" = "${SUDO_USER:-}" ]; then
    exec sudo -E -H -u "$owner" "$0" "$@"
fi

folder=$1
jobs=$2
shift 2
# Ninja shows its progress on one line. A folder that exists keeps its generator.
if command -v ninja >/dev/null; then export CMAKE_GENERATOR="${CMAKE_GENERATOR:-Ninja}"; fi
cmake -S . -B "$folder" "$@" >/dev/null
cmake --build "$folder" --parallel "$jobs"
