# shellcheck shell=sh disable=SC2034 # read by the scripts that source this
# What install.sh and uninstall.sh share.

manifest=share/gauntlet/installed-files

# Sets $root to the absolute path of a prefix under $DESTDIR.
find_root() {
    # Only bash expands the tilde in `make PREFIX=~/folder`.
    case $1 in
    \~ | \~/*) root=$HOME${1#\~} ;;
    /* | '') root=$1 ;;
    *) root=$PWD/$1 ;;
    esac
    root=$(realpath -ms -- "${DESTDIR:-}$root/")
}

# The loader finds libraries in these prefixes through its cache.
tell_loader() {
    case $root in
    /usr | /usr/local) [ "$(id -u)" != 0 ] || PATH=$PATH:/sbin ldconfig || true ;;
    esac
}
