# shellcheck shell=bash
# Runs: apache2
make_site
for module in mpm_event authz_core filter deflate substitute; do
    echo "LoadModule ${module}_module /usr/lib/apache2/modules/mod_$module.so"
done >apache.conf
cat >>apache.conf <<END
ServerName localhost
Listen 127.0.0.1:$PORT
PidFile pid
ErrorLog log
DocumentRoot site
SetOutputFilter SUBSTITUTE;DEFLATE
<Location />
    Substitute "s/([0-9])7/<\$1>/"
</Location>
END
start_server apache2 -d "$PWD" -f apache.conf -DNO_DETACH
fetch_site
stop_server
