# shellcheck shell=bash
# Runs: mariadbd mariadb
options=(--no-defaults --datadir="$PWD/data" --innodb-log-file-size=8M --innodb-use-native-aio=0)
mkdir data
start_server mariadbd "${options[@]}" --skip-networking --skip-grant-tables --socket="$PWD/socket"
ask() { mariadb --no-defaults --socket="$PWD/socket" -N -e "$1"; }
patiently ask 'select 1'
ask 'create database shop; create table shop.orders (id int primary key, note text, key (note(8)))'
clients=()
for client in 0 1 2 3; do
    ask "use shop; insert into orders
         select seq * 4 + $client, repeat(md5(seq), seq % 9) from seq_1_to_10000" &
    clients+=($!)
done
for client in "${clients[@]}"; do wait "$client"; done
ask 'select left(note, 2), count(*), sum(crc32(note)) from shop.orders group by 1 order by 1'
stop_server
