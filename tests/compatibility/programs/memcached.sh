# shellcheck shell=bash
# Runs: memcached
start_server memcached -s "$PWD/socket" -t 4 -m 256
patiently test -S socket
python3 <<'END'
import hashlib, socket
from concurrent.futures import ThreadPoolExecutor
def client(number):
    with socket.socket(socket.AF_UNIX) as link:
        link.connect("socket")
        stream, seen = link.makefile("rwb"), hashlib.md5()
        for i in range(100):
            key, value = b"%d-%d" % (number, i), b"%d" % i * (i * number)
            stream.write(b"set %s 0 0 %d noreply\r\n%s\r\nget %s\r\n" % (key, len(value), value, key))
            stream.flush()
            for _ in range(3): seen.update(stream.readline())
        return seen.hexdigest()
print(*ThreadPoolExecutor(8).map(client, range(100)))
END
stop_server
