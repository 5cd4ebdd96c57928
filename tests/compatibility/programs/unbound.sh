# shellcheck shell=bash
# Runs: unbound
{
    cat <<END
server:
    interface: 127.0.0.1@$PORT
    num-threads: 2
    username: ""
    chroot: ""
    directory: "$PWD"
    pidfile: "pid"
    use-syslog: no
    module-config: "iterator"
    local-zone: "." refuse
    local-zone: "test." static
END
    words 20000 | awk '{ printf "    local-data: \"n%s.test. TXT %s\"\n", $1, $2 }'
} >unbound.conf
start_server unbound -d -c unbound.conf
ask() { dig -r @127.0.0.1 -p "$PORT" +short "$@"; }
patiently ask n1.test TXT
seq -f "@127.0.0.1 -p $PORT +short n%g.test TXT" 1 20 20000 >questions
ask -f questions
stop_server
