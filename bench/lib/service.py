"""service.py threads|workers: a small JSON service under made-up requests. Prints its MiB.

threads   200 threads take requests from a queue, a few at a time. The figure is the peak.
workers   A parent loads a catalogue and forks eight workers. The figure is the sum of their PSS.
"""
import json
import os
import queue
import random
import re
import sys
import threading
import zlib
from pathlib import Path


def field_mib(path: str, name: str) -> float:
    return int(re.findall(rf"^{name}:\s+(\d+)", Path(path).read_text("ascii"), re.M)[0]) / 1024


def make_records(rng: random.Random, count: int) -> list[dict[str, object]]:
    return [{"id": n, "text": "x" * int(20 * 400 ** rng.random()), "tags": list(range(n % 120))}
            for n in range(count)]


def handle(request: int) -> int:
    rng = random.Random(request)
    body = json.dumps(make_records(rng, rng.randrange(50, 600))).encode()
    return len(json.loads(body)) + len(zlib.compress(body[:20000], 1))


def threads() -> float:
    requests: queue.Queue[int] = queue.Queue()

    def serve() -> None:
        while True:
            handle(requests.get())
            requests.task_done()

    for _ in range(200):
        threading.Thread(target=serve, daemon=True).start()
    for request in range(400):
        requests.put(request)
        if request % 4 == 3:
            requests.join()
    return field_mib("/proc/self/status", "VmHWM")


def workers() -> float:
    catalogue = make_records(random.Random(0), 25000)
    done_reader, done_writer = os.pipe()
    stop_reader, stop_writer = os.pipe()
    pids = [os.getpid()]
    for worker in range(8):
        pid = os.fork()
        if pid == 0:
            os.close(stop_writer)
            for request in range(12):
                handle(100 * worker + request)
            os.write(done_writer, b".")
            os.read(stop_reader, 1)
            os._exit(0)
        pids.append(pid)
        os.read(done_reader, 1)
    total = sum(field_mib(f"/proc/{pid}/smaps_rollup", "Pss") for pid in pids)
    os.close(stop_writer)
    for pid in pids[1:]:
        os.waitpid(pid, 0)
    del catalogue
    return total


if __name__ == "__main__":
    print(f"{ {'threads': threads, 'workers': workers}[sys.argv[1]]():.1f}")
