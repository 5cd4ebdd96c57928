# shellcheck shell=bash
# Runs: Xvfb xterm import
start_display
words 20000 >input
# The terminal answers the request for its status once it has taken all that came before.
xterm -fa 'DejaVu Sans Mono' -geometry 80x24+0+0 -e bash -c \
    'cat input; printf "\e[?25l\e[5n"; read -rsd n; touch shown; sleep 100' &
patiently test -e shown
sleep 1
screenshot
kill $!
stop_server
