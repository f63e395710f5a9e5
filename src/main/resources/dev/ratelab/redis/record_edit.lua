-- Records an edit. When several servers make the same edit, all but the first change nothing.
--
-- ARGV[1]  how many microseconds ago the edit was made
-- ARGV[3]  the namespace
-- ARGV[4], ARGV[5]  the policy before and after
-- ARGV[6]  for each new rule, the old rule that it continues, counted from 0; or -1

local namespace, before, after = ARGV[3], cjson.decode(ARGV[4]), cjson.decode(ARGV[5])
local old_places = places_of(namespace, before.id, before.rule_ids)

local function continued(place, old, new)
  if old == new then return place end
  local history = history_of(namespace, place)
  local function append(since, highest_limit, json)
    redis.call('RPUSH', history, string.format('%d %d ', since, math.max(highest_limit, cjson.decode(json).limit)) .. json)
  end
  if redis.call('EXISTS', history) == 0 then append(0, 0, old) end
  local last = version_at(history, -1)
  if last.json ~= new then append(now - ARGV[1], last.highest_limit, new) end
  return {id = place.id, version = redis.call('LLEN', history) - 1}
end

-- A new rule keeps its keys under its own id, unless those keys went with a rule that was edited.
local function fresh(id)
  local ids, taken = {}, false
  for i, place in ipairs(old_places) do ids[i], taken = place.id, taken or place.id == id end
  return {id = taken and string.sub(redis.sha1hex(table.concat(ids)), 1, 8) .. id or id, version = 0}
end

local places = {}
for i, old in ipairs(cjson.decode(ARGV[6])) do
  places[i] = old < 0 and fresh(after.rule_ids[i]) or continued(old_places[old + 1], before.rules[old + 1], after.rules[i])
end
redis.call('SET', namespace .. 'edited:' .. after.id, cjson.encode(places))
