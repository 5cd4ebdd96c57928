-- batches.lua N: builds, sums and drops N equal batches of small tables, so N sets the work exactly.
local total = 0
for _ = 1, tonumber(arg[1]) do
  local batch = {}
  for i = 1, 6000 do batch[i] = { i, i % 7, name = "item" .. i % 100 } end
  for _, item in ipairs(batch) do total = total + item[2] + #item.name end
end
assert(total > 0)
