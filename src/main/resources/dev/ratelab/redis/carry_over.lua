-- Converts a key's state from one rule to another, as the limiters in memory do at a change. Windows of the same kind
-- and length keep the state as it is. Otherwise the new rule starts as if the key had just spent what it had spent
-- under the old one, even if that is above the new limit.

local LARGEST = 2 ^ 52

local function charge_of(rule, key)
  return (select(3, rule.kind(rule, key)))
end

local function keep_state(rule, key)
  if rule.kind == sliding_log then
    local last = redis.call('ZRANGE', key, -1, -1, 'WITHSCORES')
    if not last[1] then return end
    redis.call('ZREM', key, last[1])
    redis.call('ZADD', key, last[2], string.match(last[1], '%d+ %d+') .. signatures[key])
    if on_clock then redis.call('PEXPIREAT', key, millis(tonumber(last[2]))) end
  else
    local ends, count, third = read(key)
    if ends then write(key, rule.kind == sliding_counter and ends + rule.window or ends, ends, count, third) end
  end
end

-- What the key has spent, as whole + rest / parts. The fourth result is the end of its block, if it has one.
local function spent_under(rule, key)
  if rule.kind == sliding_log or rule.kind == sliding_counter then
    local unlimited = setmetatable({limit = LARGEST}, {__index = rule})
    return LARGEST - rule.kind(unlimited, key)(), 0, 1
  elseif rule.kind == fixed_window then
    local ends, used, blocked = read(key)
    if not ends or now >= ends then return 0, 0, 1 end
    return used, 0, 1, blocked == 1 and ends
  end
  -- A charge of nothing brings a bucket's state up to now. It must not make the key expire before it is read.
  local really_on_clock = on_clock
  on_clock = false
  charge_of(rule, key)(0)
  on_clock = really_on_clock
  local time, amount, held = read(key)
  if rule.kind == interval_bucket then
    local whole, rest = divide(rule.limit * rule.parts_per_token - amount, rule.parts_per_token)
    return whole, math.max(0, rest), rule.parts_per_token
  elseif rule.kind == float_bucket then
    local tokens = math.ceil(amount)
    return rule.limit - tokens, math.ceil((tokens - amount) * LARGEST), LARGEST
  elseif held >= 0 then
    return rule.limit - held, 0, 1
  end
  local whole, rest = mul_div(time - now, rule.count, rule.period)
  local more
  more, rest = divide(rest + amount, rule.period)
  return whole + more, rest, rule.period
end

local function start_bucket(rule, key, whole, rest, parts)
  local spent = round_up(whole, rest)
  if spent <= 0 then return write(key, rule.initial and NEVER or now, now, 0, rule.initial and rule.limit - spent or -1) end
  local time, part = mul_div(whole, rule.period, rule.count)
  local more
  more, part = divide(part + round_up(mul_div(rest, rule.period, parts)), rule.count)
  local gone = now + math.min(LARGEST, time + more)
  write(key, rule.initial and NEVER or round_up(gone, part), gone, part, -1)
end

-- Under the same period a key keeps the times of its refills. Otherwise they are timed from the change.
local function next_refill(old, new, key)
  if old.kind == interval_bucket and old.period == new.period and old.first_refill == new.first_refill then
    return (read(key))
  end
  local due = new.first_refill or now
  return now < due and due or due + (divide(now - due, new.period) + 1) * new.period
end

local function carry_over(old, new, key)
  if new.window and old.kind == new.kind and old.window == new.window and old.segments == new.segments and old.tick == new.tick then
    return keep_state(new, key)
  end
  local whole, rest, parts, blocked_until = spent_under(old, key)
  -- Otherwise one flood of rejections would become a debt of days.
  if old.count_rejected and not new.count_rejected then whole = math.min(whole, new.highest_limit) end
  -- Only a fixed window can block. For the others, the nearest thing is to have no room.
  if blocked_until and new.kind ~= fixed_window then whole = math.max(whole, new.limit) end
  local due = new.kind == interval_bucket and next_refill(old, new, key)
  local spent = round_up(whole, rest)

  redis.call('DEL', key)
  if new.kind == bucket then
    start_bucket(new, key, whole, rest, parts)
  elseif new.kind == interval_bucket then
    local missing = whole * new.parts_per_token + round_up(mul_div(rest, new.parts_per_token, parts))
    write(key, NEVER, due, math.max(-LARGEST, new.limit * new.parts_per_token - missing), 0)
    charge_of(new, key)(0)
  elseif new.kind == float_bucket then
    charge_of(new, key)(math.max(0, whole + rest / parts))
  elseif blocked_until and new.kind == fixed_window then
    write(key, blocked_until, blocked_until, spent, 1)
  elseif spent > 0 then
    charge_of(new, key)(spent)
  end
end
