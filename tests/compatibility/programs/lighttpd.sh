# shellcheck shell=bash
# Runs: lighttpd
make_site
cat >lighttpd.conf <<END
server.modules = ("mod_rewrite", "mod_dirlisting")
server.document-root = "$PWD/site"
server.bind = "127.0.0.1"
server.port = $PORT
server.network-backend = "writev"
url.rewrite-once = ("^/([0-9])[0-9]\.txt" => "/\$1.txt")
END
start_server lighttpd -D -f lighttpd.conf
fetch_site
stop_server
