# shellcheck shell=bash
# Runs: luajit
luajit - <<'END'
local ffi = require 'ffi'
ffi.cdef 'char *strdup(const char *); void *realloc(void *, size_t); void free(void *);'
local libc, total = ffi.load('libc.so.6'), 0
for i = 1, 200000 do
  local text = ffi.gc(libc.realloc(ffi.C.strdup(tostring(i)), 10 + i % 3000), libc.free)
  total = total + #ffi.string(text)
end
print(total)
END
