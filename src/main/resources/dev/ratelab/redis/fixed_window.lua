-- State: the window's end, its count, and 1 while it is blocked.
local function fixed_window(rule, key)
  local ends, used, blocked = read(key)
  if not ends or now >= ends then ends, used, blocked = nil, 0, 0 end

  local function remaining()
    return blocked == 1 and 0 or math.max(0, rule.limit - used)
  end
  local function shortfall()
    return ends - now
  end
  local function charge(cost)
    ends = ends or start_of(rule.first_request and (rule.tick or 1) or rule.window) + rule.window
    used = math.min(used + cost, 2 ^ 52)
    write(key, ends, ends, used, blocked)
  end
  local function refuse(cost, had_room)
    if rule.count_rejected then charge(cost) end
    if rule.block and not had_room and blocked == 0 then
      ends, blocked = now + rule.block, 1
      write(key, ends, ends, used, blocked)
    end
  end
  return remaining, shortfall, charge, refuse
end
