-- wrk's side of the ingest load: one beacon a request, each with a view id of its own.
-- Arguments: a file of beacons in which VIEW stands for the id, a seed, and requests a second (0 for no limit).
local ffi = require("ffi")
ffi.cdef [[
  typedef struct { long seconds; long nanoseconds; } timespec;
  int clock_gettime(int clock, timespec *time);
  void *malloc(size_t bytes);
]]

local CLOCK_MONOTONIC = 1
local VIEW = "VIEWVIEWVIEWVIEW"
local HEADERS = {
  ["Content-Type"] = "text/plain;charset=UTF-8",
  ["Origin"] = "https://shop.example",
  ["User-Agent"] = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
}

-- The requests lie end to end outside Lua's heap. As strings, they would stall wrk for 100 ms at each collection.
local pool, starts, views, count, place
local time = ffi.new("timespec")

local function milliseconds()
  ffi.C.clock_gettime(CLOCK_MONOTONIC, time)
  return tonumber(time.seconds) * 1000 + tonumber(time.nanoseconds) / 1e6
end

function init(arguments)
  local texts = {}
  for body in io.lines(arguments[1]) do
    texts[#texts + 1] = wrk.format("POST", "/b", HEADERS, body)
  end
  count = #texts
  starts, views = ffi.new("int[?]", count + 1), ffi.new("int[?]", count)
  for number, text in ipairs(texts) do
    starts[number] = starts[number - 1] + #text
    views[number - 1] = starts[number - 1] + text:find(VIEW, 1, true) - 1
  end
  pool = ffi.cast("char *", ffi.C.malloc(starts[count]))
  for number, text in ipairs(texts) do
    ffi.copy(pool + starts[number - 1], text, #text)
  end
  texts = nil
  for _ = 1, 8 do
    collectgarbage()
  end
  math.randomseed(tonumber(arguments[2]))
  place = math.random(count) - 1
  local rate, due = tonumber(arguments[3]), nil
  if rate > 0 then
    -- Requests keep to a timetable, so a slow answer does not lower the rate.
    delay = function()
      local now = milliseconds()
      due = (due or now) + 1000 / rate
      return math.max(0, math.floor(due - now))
    end
  end
end

function request()
  place = (place + 1) % count
  for half = 0, 1 do
    ffi.copy(pool + views[place] + 8 * half, bit.tohex(math.floor(math.random() * 2 ^ 32)), 8)
  end
  return ffi.string(pool + starts[place], starts[place + 1] - starts[place])
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"answers": %d, "seconds": %f, "p99_millis": %f, "refusals": %d, "failures": %d}',
    summary.requests, summary.duration / 1e6, latency:percentile(99) / 1000, errors.status,
    errors.connect + errors.read + errors.write + errors.timeout
  ))
end
