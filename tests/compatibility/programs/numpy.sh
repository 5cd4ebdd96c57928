# shellcheck shell=bash
# Runs: python3
PYTHONMALLOC=malloc python3 <<'END'
import ctypes, hashlib, os, sys
sys.setdlopenflags(os.RTLD_NOW | os.RTLD_DEEPBIND)
import numpy, sqlite3
numbers = numpy.random.default_rng(1).integers(0, 1000, (600, 600))
print(hashlib.md5(numpy.sort(numbers @ numbers, axis=None).tobytes()).hexdigest())
print(sqlite3.connect(":memory:").execute("select length(randomblob(1000000))").fetchone())
libc = ctypes.CDLL("libc.so.6")
libc.strdup.restype = ctypes.c_void_p
for size in range(1000):
    libc.free(ctypes.c_void_p(libc.strdup(b"x" * size)))
END
