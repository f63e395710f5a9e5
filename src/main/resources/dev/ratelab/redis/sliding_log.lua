-- State: a sorted set. A score is when some cost stops counting, and its member is the key's running total before
-- and after that cost, so a sum takes two look-ups however large the limit. Segments share one entry each.
local function sliding_log(rule, key)
  local WRAP = 2 ^ 52
  local function entry(index)
    local found = redis.call('ZRANGE', key, index, index, 'WITHSCORES')
    if not found[1] then return nil end
    local before, after = string.match(found[1], '(%d+) (%d+)')
    return {member = found[1], before = tonumber(before), after = tonumber(after), expiry = tonumber(found[2])}
  end
  redis.call('ZREMRANGEBYSCORE', key, '-inf', string.format('%d', now))
  local first = entry(0)
  local last = first and entry(-1)
  local base = first and first.before or 0

  local function used()
    return last and (last.after - base) % WRAP or 0
  end
  local function remaining()
    return math.max(0, rule.limit - used())
  end
  local function shortfall(cost)
    if cost == rule.limit then return last.expiry - now end
    local must_expire = used() + cost - rule.limit
    if first and (first.after - base) % WRAP >= must_expire then return first.expiry - now end
    local low, high = 0, redis.call('ZCARD', key) - 1
    while low < high do
      local middle = math.floor((low + high) / 2)
      if (entry(middle).after - base) % WRAP >= must_expire then high = middle else low = middle + 1 end
    end
    return entry(low).expiry - now
  end
  local function charge(cost)
    local expiry = start_of(rule.tick or 1) + rule.window
    if rule.segments then
      local start = start_of(rule.window)
      local segment = mul_div(now - start, rule.segments, rule.window)
      expiry = start + round_up(mul_div(segment + rule.segments, rule.window, rule.segments))
    end
    local total = last and last.after or 0
    local before = total
    if last and last.expiry >= expiry then
      redis.call('ZREM', key, last.member)
      before, expiry = last.before, last.expiry
    end
    last = {after = (total + cost) % WRAP, expiry = expiry}
    redis.call('ZADD', key, string.format('%d', expiry), string.format('%d %d', before, last.after) .. (signatures[key] or ''))
    if on_clock then redis.call('PEXPIREAT', key, millis(expiry)) end
  end
  return remaining, shortfall, charge, rule.count_rejected and charge
end
