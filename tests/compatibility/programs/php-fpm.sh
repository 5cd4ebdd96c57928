# shellcheck shell=bash
# Runs: php-fpm
cat >page.php <<'END'
<?php
$list = simplexml_load_string('<a>' . str_repeat('<b>é</b>', 50 * $_GET['n']) . '</a>');
$base = new SQLite3(':memory:');
echo $base->querySingle('select ' . count($list->xpath('//b'))), mb_strtoupper($list->b), "\n";
END
cat >fpm.conf <<END
[global]
error_log = $PWD/log
[pool]
listen = $PWD/socket
pm = static
pm.max_children = 3
pm.max_requests = 20
END
ln -s /usr/sbin/php-fpm[0-9]* php-fpm
start_server ./php-fpm --nodaemonize --fpm-config fpm.conf
patiently test -S socket
for n in $(seq 150); do
    SCRIPT_FILENAME=$PWD/page.php REQUEST_METHOD=GET QUERY_STRING=n=$n \
        cgi-fcgi -bind -connect socket | grep É
done
stop_server
grep -c 'exited on signal' log || true
