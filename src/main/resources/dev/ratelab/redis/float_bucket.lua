-- The usual recipe, in floats and whole milliseconds. State: the last request that passed, and the tokens it left.
local function float_bucket(rule, key)
  local last, left = read(key)
  local now_ms = divide(now, 1000)

  local function tokens(ms)
    if not last or ms - last > rule.ttl_ms then return rule.limit end
    return math.min(rule.limit, left + math.max(0, ms - last) / 1000 * rule.per_second)
  end
  local function remaining()
    return math.max(0, math.floor(tokens(now_ms)))
  end
  local function shortfall(cost)
    local lacking, enough = now_ms, last + rule.ttl_ms + 1
    while enough - lacking > 1 do
      local middle = math.floor((lacking + enough) / 2)
      if tokens(middle) >= cost then enough = middle else lacking = middle end
    end
    return enough * 1000 - now
  end
  local function charge(cost)
    last, left = now_ms, tokens(now_ms) - cost
    write(key, (last + rule.ttl_ms + 1) * 1000, last, left, 0)
  end
  return remaining, shortfall, charge
end
