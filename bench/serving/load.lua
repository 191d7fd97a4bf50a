-- For wrk: sends one MCP call over and over, and checks every answer.
-- Arguments: the body, with "id":0 in it, and a text that each answer must hold.

local threads = {}
local before_id, after_id, proof
local id = 0
wrong = 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  before_id, after_id = args[1]:match('^(.-"id":)0(.*)$')
  proof = args[2]
end

-- A server that keeps sessions needs each call in flight to have an id of its own.
function request()
  id = id + 1
  return wrk.format("POST", nil, nil, before_id .. id .. after_id)
end

function response(status, _, body)
  if status ~= 200 or not body:find('"isError":false', 1, true) or not body:find(proof, 1, true) then
    wrong = wrong + 1
  end
end

function done(summary, latency)
  local errors = summary.errors
  local failures = errors.connect + errors.read + errors.write + errors.timeout
  for _, thread in ipairs(threads) do
    failures = failures + thread:get("wrong")
  end
  io.write(string.format(
    '{"calls":%d,"failures":%d,"micros":%d,"p50":%d,"p99":%d}\n',
    summary.requests, failures, summary.duration, latency:percentile(50), latency:percentile(99)
  ))
end
