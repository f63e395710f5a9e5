-- How counts survive an edit of a running server.
--
-- A rule's keys begin with its id, and an edit gives the rule another id. Moving the keys would refill everyone on the
-- servers that still have the old policy. So the keys stay where they are, and Redis holds two kinds of note:
--
--   edited:POLICY   for each rule of an edited policy, its place: the id under which its keys are, and its version
--   history:ID      the versions of the rule whose keys are under this id, each with the time from which it applies
--
-- Once a rule has a history, each state ends with the version that wrote it and the time. A server that meets the state
-- of another version converts it first, as of the time of each edit in between.

local KINDS = {
  fixed_window = fixed_window, sliding_log = sliding_log, sliding_counter = sliding_counter,
  bucket = bucket, interval_bucket = interval_bucket, float_bucket = float_bucket,
}

local function places_of(namespace, policy_id, rule_ids)
  local edited = redis.call('GET', namespace .. 'edited:' .. policy_id)
  if edited then return cjson.decode(edited) end
  local places = {}
  for i, id in ipairs(rule_ids) do places[i] = {id = id, version = 0} end
  return places
end

local function history_of(namespace, place)
  return namespace .. 'history:' .. place.id
end

-- A version's rule, with its text, the time from which it applies, and the highest limit of any version up to it.
-- The index -1 is the last version.
local function version_at(history, index)
  local since, highest_limit, json = string.match(redis.call('LINDEX', history, index) or '', '^(%d+) (%d+) (.*)')
  if not json then return nil end
  local rule = cjson.decode(json)
  rule.kind, rule.json, rule.since, rule.highest_limit = KINDS[rule.kind], json, tonumber(since), tonumber(highest_limit)
  return rule
end

local function sign(key, version)
  signatures[key] = string.format(' v%d %d', version, now)
end

-- The version that wrote a key's state, and when. Nothing if the key has no state.
local function signature_of(key)
  local is_log = redis.call('TYPE', key).ok == 'zset'
  local state = is_log and redis.call('ZRANGE', key, -1, -1)[1] or redis.call('GET', key)
  if not state then return nil end
  local version, time = string.match(state, ' v(%d+) (%d+)$')
  return tonumber(version) or 0, tonumber(time) or 0
end

local function convert(key, history, version)
  local from, written = signature_of(key)
  if not from or from == version then return end
  local old = version_at(history, from)
  local real_now, really_on_clock = now, on_clock
  for step = math.min(from + 1, version), version do
    local new = version_at(history, step)
    -- A history that Redis has evicted leaves no way to read the state.
    if not (old and new) then
      redis.call('DEL', key)
      break
    end
    if step == version or new.since >= written then
      -- A state from a later version was under that version until now.
      now = from > version and real_now or math.min(real_now, math.max(new.since, written))
      -- The state must not expire under a version that is already over.
      on_clock = really_on_clock and step == version
      sign(key, step)
      carry_over(old, new, key)
      old, written = new, now
    end
  end
  now, on_clock = real_now, really_on_clock
end

-- Makes each rule use the keys at its place, and convert them where it must.
local function follow_edits(namespace, policy_id, rule_ids, rules)
  local places = places_of(namespace, policy_id, rule_ids)
  for i, rule in ipairs(rules) do
    local kind = rule.kind
    rule.kind = function(_, given)
      local key = namespace .. places[i].id .. string.sub(given, #namespace + #rule_ids[i] + 1)
      local history = history_of(namespace, places[i])
      if redis.call('EXISTS', history) == 1 then
        convert(key, history, places[i].version)
        sign(key, places[i].version)
      end
      return kind(rule, key)
    end
  end
end
