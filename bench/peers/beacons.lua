-- wrk's side of the ingest load: one beacon a request, each with a view id of its own.
-- Arguments: a file of beacons in which VIEW stands for the id, a seed, and requests a second (0 for no limit).
local ffi = require("ffi")
ffi.cdef [[
  typedef struct { long seconds; long nanoseconds; } timespec;
  int clock_gettime(int clock, timespec *time);
]]

local CLOCK_MONOTONIC = 1
local VIEW = "VIEWVIEWVIEWVIEW"
local HEADERS = {
  ["Content-Type"] = "text/plain;charset=UTF-8",
  ["Origin"] = "https://shop.example",
  ["User-Agent"] = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
}

local heads, tails, place = {}, {}, 0
local time = ffi.new("timespec")

local function milliseconds()
  ffi.C.clock_gettime(CLOCK_MONOTONIC, time)
  return tonumber(time.seconds) * 1000 + tonumber(time.nanoseconds) / 1e6
end

local function eight_digits()
  return bit.tohex(math.floor(math.random() * 2 ^ 32))
end

function init(arguments)
  for body in io.lines(arguments[1]) do
    local text = wrk.format("POST", "/b", HEADERS, body)
    local first, last = text:find(VIEW, 1, true)
    heads[#heads + 1], tails[#tails + 1] = text:sub(1, first - 1), text:sub(last + 1)
  end
  math.randomseed(tonumber(arguments[2]))
  place = math.random(#heads)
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
  place = place % #heads + 1
  return heads[place] .. eight_digits() .. eight_digits() .. tails[place]
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"answers": %d, "seconds": %f, "p99_millis": %f, "refusals": %d, "failures": %d}',
    summary.requests, summary.duration / 1e6, latency:percentile(99) / 1000, errors.status,
    errors.connect + errors.read + errors.write + errors.timeout
  ))
end
