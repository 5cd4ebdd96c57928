# shellcheck shell=bash disable=SC2154 # common.sh sets $server
# Runs: haproxy
make_site
{
    cat <<END
global
    nbthread 4
    maxconn 100
    tune.bufsize 262144
defaults
    mode http
    timeout client 30s
    timeout server 30s
    timeout connect 30s
listen front
    bind 127.0.0.1:$PORT
    compression algo gzip
    server back unix@$PWD/socket
frontend back
    bind unix@$PWD/socket
END
    for page in site/*; do
        echo "    http-request return content-type text/plain file $page if { path ${page#site} }"
    done
} >haproxy.cfg
start_server haproxy -db -f haproxy.cfg
fetch_site
kill -USR1 "$server"
wait "$server"
