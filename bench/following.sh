#!/bin/sh
# What following a program with `gauntlet growth` costs: following.sh [BUILD [PART...]]
#   redis   Redis's throughput under it, over that without, in alternating runs
#   blocks  the instrument's memory for each of 50 million live blocks
# tests/growth/soak_planted.py measures how right it is.
set -eu
source=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "${1:-build}" && pwd)
[ $# -eq 0 ] || shift
[ $# -gt 0 ] || set -- redis blocks
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# serve PIPELINE REQUESTS COMMAND...: prints the seconds that the client took.
serve() {
    client="redis-benchmark -s {dir}/s -t set,get,lpush,lpop,hset -r 1000000 -q -P $1 -n $2"
    shift 2
    "$build/bin/gauntlet" "$@" -a system --shell sh --idle 1ms --ready 'redis-cli -s {dir}/s ping' \
        --server 'exec redis-server --port 0 --unixsocket {dir}/s --save "" --dir {dir}' \
        -- "date +%s.%N >began; $client; date +%s.%N >ended" >/dev/null
    echo "$(cat ended) $(cat began)" | awk '{ print $1 - $2 }'
}

redis() {
    printf '| Redis, commands in a batch | Throughput followed, over plain | Range |\n'
    printf '| ---: | ---: | ---: |\n'
    for load in '1 20000' '16 150000'; do
        for _ in $(seq "${ROUNDS:-5}"); do
            # shellcheck disable=SC2086 # two words. The last of compare's runs has no instrument.
            echo "$(serve $load compare --runs 1 --discard-output) $(serve $load growth)"
        done | awk '{ print $1 / $2 }' | sort -n | awk -v batch="${load% *}" '{ ratio[NR] = $1 }
            END { printf "| %d | %.2f | %.2f to %.2f |\n", batch, ratio[int((NR + 1) / 2)],
                  ratio[1], ratio[NR] }'
    done
}

blocks() {
    count=50000000 program=./awkward
    cc -O2 -D_GNU_SOURCE -fno-builtin -pthread -o $program "$source/tests/growth/fixtures/awkward.c"
    "$program" blocks $count
    plain=$(cat resident)
    "$build/bin/gauntlet" growth --export-json result -- "$program" blocks $count >/dev/null
    jq -r --argjson added $(($(cat resident) - plain)) --argjson count $count '.growth[0] |
        "\(.blocks) live blocks seen, at \($added / $count * 10 | round / 10) bytes each."' result
}

for part; do
    "$part"
    echo
done
