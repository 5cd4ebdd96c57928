# shellcheck shell=bash
# What the scripts of programs/ share. Servers listen on loopback, or on a socket file of their own.

# words COUNT: lines of a number and a word, the same each time.
words() {
    awk -v count="$1" 'BEGIN {
        for (i = 1; i <= count; i++) {
            state = (state * 75 + 74) % 65537
            print i, substr("etaoinshrdlucmfwypvbgkqjxz", state % 20 + 1, state % 6 + 2) state % 97
        }
    }'
}

digest() { sha256sum | cut -c1-32; }

# patiently COMMAND...: waits until it succeeds.
patiently() {
    for _ in $(seq 600); do
        if "$@" >/dev/null 2>&1; then return; fi
        sleep 0.1
    done
    echo "gave up waiting for: $*" >&2
    return 1
}

start_server() {
    "$@" >&2 &
    server=$!
}

# It must still be running, and end in good order.
stop_server() {
    kill -TERM "$server"
    wait "$server"
}

make_site() {
    mkdir site
    for page in $(seq 40); do words $((page * page * 5)) >"site/$page.txt"; done
}

# fetch_site [CURL-OPTION...]: gets each page 10 times, over 8 connections.
fetch_site() {
    local site="http://127.0.0.1:$PORT"
    patiently curl --noproxy '*' -fs "$site/1.txt"
    curl --noproxy '*' -fsS --no-progress-meter --compressed --parallel --parallel-max 8 "$@" \
        --create-dirs -o 'got/#1-#2' "$site/[1-40].txt?[1-10]"
    cat got/* | digest
}

picture() { convert -size 900x600 -seed 7 plasma:fractal -depth 8 -strip "$1"; }

start_display() {
    Xvfb -displayfd 3 -screen 0 800x600x24 -nolisten tcp -noreset 3>display >&2 &
    server=$!
    patiently test -s display
    DISPLAY=:$(cat display)
    export DISPLAY
}

screenshot() { import -window root -depth 8 rgb:- | digest; }
