# shellcheck shell=bash disable=SC2154 # common.sh sets $server
# Runs: nginx curl
make_site
cat >nginx.conf <<END
daemon off; worker_processes 2; pid pid;
events {}
http {
    access_log off; gzip on; gzip_types text/plain;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t;
    scgi_temp_path t;
    server { listen 127.0.0.1:$PORT; root site; sub_filter_types text/plain; sub_filter e E;
             sub_filter_once off; }
}
END
start_server nginx -p "$PWD" -e stderr -c nginx.conf
fetch_site
kill -HUP "$server"
fetch_site --http1.0
stop_server
