# shellcheck shell=bash
# Runs: gpg
words 300000 >plain
options=(--batch --no-autostart --no-symkey-cache --pinentry-mode loopback --passphrase words)
gpg "${options[@]}" --s2k-count 65536 --compress-algo bzip2 --symmetric --armor plain
gpg "${options[@]}" --decrypt plain.asc | digest
