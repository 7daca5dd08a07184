-- Parse a Lua pattern into a program (a list of items), and bound the C matcher's cost for it.
local import = ...
local budget = import("budget")
local find, gmatch, match, sub = string.find, string.gmatch, string.match, string.sub
local min, tonumber = math.min, tonumber

local QUANTIFIERS = { ["*"] = true, ["+"] = true, ["-"] = true, ["?"] = true }
local CAPTURES = { open = true, close = true, position = true }

local programs = { MAX_PATTERN = 10000 }

-- Return the end index of the set that starts at `position`, or nil.
local function find_set_end(pattern, position)
  position = position + (sub(pattern, position + 1, position + 1) == "^" and 2 or 1)
  repeat
    position =
      find(pattern, "[%%%]]", position + (sub(pattern, position, position) == "%" and 2 or 1))
  until not position or sub(pattern, position, position) == "]"
  return position
end

-- Return the item at `position` and its end index. `character_pattern` matches one character.
local function read_item(pattern, position, character_pattern)
  local first, second = match(pattern, "^(.)(.?)", position)
  if first == "(" and second == ")" then return { kind = "position" }, position + 1 end
  if first == "(" then return { kind = "open" }, position end
  if first == ")" then return { kind = "close" }, position end
  if first == "$" and position == #pattern then return { kind = "end" }, position end
  if first == "%" and second == "b" then
    local _, last, left, right =
      find(pattern, "^(" .. character_pattern .. ")(" .. character_pattern .. ")", position + 2)
    return { kind = "balance", left = left, right = right }, last
  end
  if first == "%" and second == "f" then
    local last = sub(pattern, position + 2, position + 2) == "["
        and find_set_end(pattern, position + 2)
      or nil
    return { kind = "frontier", set = last and sub(pattern, position + 2, last) }, last
  end
  if first == "%" and tonumber(second) then
    return { kind = "backreference", capture = tonumber(second) }, position + 1
  end
  local _, last =
    find(pattern, "^" .. character_pattern, first == "%" and position + 1 or position)
  if first == "[" then last = find_set_end(pattern, position) end
  if not last then return nil, nil end
  local set, quantifier = sub(pattern, position, last), sub(pattern, last + 1, last + 1)
  -- Escape each set so that its meaning does not depend on its position.
  if set == "^" or set == "$" or QUANTIFIERS[set] then set = "%" .. set end
  if not QUANTIFIERS[quantifier] then return { kind = "set", set = set }, last end
  return { kind = "set", set = set, quantifier = quantifier }, last + 1
end

-- Return the items of `pattern`. A syntax error becomes the last item, because Lua reports it only
-- when matching reaches it.
function programs.parse(pattern, character_pattern)
  if #pattern > programs.MAX_PATTERN then error("the pattern is too long", 0) end
  local items = { is_anchored = sub(pattern, 1, 1) == "^" }
  local position = items.is_anchored and 2 or 1
  while position <= #pattern do
    local item, last = read_item(pattern, position, character_pattern)
    items[#items + 1] = last and item or { kind = "malformed" }
    position = (last or #pattern) + 1
  end
  return items
end

local ALL_BYTES = ""
for code = 0, 255 do
  ALL_BYTES = ALL_BYTES .. string.char(code)
end

-- By set: a string of its member bytes.
local members = budget.memoize(function(set)
  if #set == 1 and set ~= "." then return set end
  local runs = {}
  for run in gmatch(ALL_BYTES, set .. "+") do
    runs[#runs + 1] = run
  end
  return table.concat(runs)
end, 1000)

local function is_optional(item) return item.quantifier and item.quantifier ~= "+" end

-- Return whether the byte before (`direction` -1) or after (1) a run of items[index] is never in
-- its set.
local function is_delimited(items, index, direction)
  local set_bytes = members[items[index].set]
  while true do
    index = index + direction
    local item = items[index]
    if not item then return items.is_anchored end
    if item.kind == "end" then return true end
    if not CAPTURES[item.kind] then
      if item.kind ~= "set" or find(set_bytes, item.set) then return false end
      if not is_optional(item) then return true end
      budget.consume_steps(8 * #item.set)
    end
  end
end

-- Return the index of the last item at which a match can fail.
local function find_last_fallible_item(items)
  local index = #items
  while index > 0 and (CAPTURES[items[index].kind] or is_optional(items[index])) do
    index = index - 1
  end
  return index
end

-- Set `factor` and `degree`: the worst case on n bytes is factor * binomial(n + degree, degree).
--
-- The matcher reaches an item n^`visits` times, n^`repeats` of them at any one position. A run that
-- is delimited on the left is entered only at its start, so its visits do not overlap. For a run
-- that is delimited on the right, only one length lets the match continue.
local function compute_complexity(items, length)
  local visits, repeats = items.is_anchored and 0 or 1, 0
  local degree, factor = visits, length + 1
  local last = find_last_fallible_item(items)
  for index = 1, last do
    local kind, quantifier = items[index].kind, index < last and items[index].quantifier
    if quantifier == "?" then
      factor = factor * 2
    elseif quantifier or kind == "balance" or kind == "backreference" then
      local is_entered_once = quantifier and is_delimited(items, index, -1)
      local cost = (is_entered_once and min(visits, repeats) or visits) + 1
      repeats = is_entered_once and repeats or min(repeats + 1, visits)
      if quantifier and not is_delimited(items, index, 1) then visits = cost end
      degree = math.max(degree, cost)
    end
  end
  items.degree, items.factor = math.max(degree, 1), factor
end

-- Programs by byte pattern. Lua's matcher treats a zero byte as the end of the pattern.
programs.by_pattern = budget.memoize(function(pattern)
  local items = programs.parse(match(pattern, "^%Z*"), ".")
  budget.consume_steps(16 * #pattern) -- each of its sets is tried on up to 256 bytes
  compute_complexity(items, #pattern)
  return items
end, 4000)

-- Return the maximum number of comparisons for one search, or for a whole gsub.
function programs.estimate_comparisons(program, length)
  local cost = program.factor
  for term = 1, program.degree do
    cost = cost * (length + term) / term
  end
  return cost
end

return programs
