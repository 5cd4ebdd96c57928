# shellcheck shell=bash
# Runs: vim
words 60000 >input
vim -u NONE -es -c '%s/\(\d\+\) \(.*\)/\2 \1/' -c sort -c 'g/7$/d' -c wq input
digest <input
