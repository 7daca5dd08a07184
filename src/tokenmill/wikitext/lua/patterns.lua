-- Lua pattern matching with step accounting.
--
-- The C matcher can backtrack for hours without triggering the instruction hook. It is therefore
-- used only if the worst-case cost for the pattern and subject length is small, and that cost is
-- charged. Otherwise the Lua matcher in this file runs, and the hook counts its instructions.
local import = ...
local budget, programs = import("budget"), import("programs")
local consume_steps, program_by_pattern, estimate_comparisons =
  budget.consume_steps, programs.by_pattern, programs.estimate_comparisons
local byte, char, sub = string.byte, string.char, string.sub
local c_find, c_gmatch, c_gsub, c_match = string.find, string.gmatch, string.gsub, string.match
local concat, error, tonumber, type, unpack = table.concat, error, tonumber, type, unpack

local COMPARISONS_PER_STEP = 32
-- Worst-case costs in comparisons: the maximum that is charged a flat rate, the maximum for which
-- the C matcher is always used, and the total of larger costs that it may use per {{#invoke:}}.
local FLAT_RATE_COST, MAX_NATIVE_COST, NATIVE_COST_BUDGET = 4096, 250000, 64e6
local FLAT_RATE_STEPS = 64
local TRIM_PATTERN = "^%s*(.-)%s*$"

local patterns = {}

-- The fast paths evaluate `#subject` first, and a subject may be a number.
debug.setmetatable(0, { __len = function(number) return #(number .. "") end })

function patterns.check_string(value)
  if type(value) == "number" then return value .. "" end
  if type(value) ~= "string" then
    error("bad argument (string expected, got " .. type(value) .. ")", 3)
  end
  return value
end
local check_string = patterns.check_string

-- By pattern: the maximum subject length that is charged the flat rate.
local max_flat_rate_length = budget.memoize(function(pattern)
  if #check_string(pattern) > programs.MAX_PATTERN then return -1 end
  local program = program_by_pattern[check_string(pattern)]
  local length = FLAT_RATE_COST / program.factor
  while length >= 1 and estimate_comparisons(program, length) > 2 * FLAT_RATE_COST do
    length = length * 0.7
  end
  return length >= 1 and length or -1
end, 4000)

-- Charge for a C match over `length` bytes and return true, unless its worst case is too costly.
local function try_charge_native(program, length)
  local cost = estimate_comparisons(program, length)
  if cost > MAX_NATIVE_COST then
    local total = budget.invocation.comparisons + cost
    if total > NATIVE_COST_BUDGET then return false end
    budget.invocation.comparisons = total
  end
  consume_steps(cost / COMPARISONS_PER_STEP)
  return true
end

local set_members = budget.memoize(function(set)
  return budget.memoize(function(code) return c_find(char(code), set) ~= nil end, 256)
end, 1000)

local function escape_literal(character) return (c_gsub(character, "%p", "%%%0")) end

-- Match items[index...] at `position` and return the end of the match. `starts` and `lengths` hold
-- `count` captures; the length is -1 for an open capture and -2 for a position capture.
local function match_here(s, position, items, index, starts, lengths, count)
  while true do
    local item = items[index]
    if not item then return position, count end
    local kind = item.kind
    index = index + 1
    if kind == "set" then
      local is_member, quantifier, max_end = set_members[item.set], item.quantifier, position
      if quantifier == "-" then
        repeat
          local last, capture_count =
            match_here(s, position, items, index, starts, lengths, count)
          if last then return last, capture_count end
          position = position + 1
        until position > #s + 1 or not is_member[byte(s, position - 1)]
        return nil
      end
      local limit = (quantifier == "*" or quantifier == "+") and #s
        or position < #s and position
        or #s
      while max_end <= limit and is_member[byte(s, max_end)] do
        max_end = max_end + 1
      end
      local min_end = (quantifier == "*" or quantifier == "?") and position or position + 1
      if max_end < min_end then return nil end
      for split = max_end, min_end + 1, -1 do
        local last, capture_count = match_here(s, split, items, index, starts, lengths, count)
        if last then return last, capture_count end
      end
      position = min_end
    elseif kind == "open" or kind == "position" then
      count = count + 1
      if count > 32 then error("too many captures", 0) end
      starts[count], lengths[count] = position, kind == "open" and -1 or -2
    elseif kind == "close" then
      local open = count
      while open > 0 and lengths[open] ~= -1 do
        open = open - 1
      end
      if open == 0 then error("invalid pattern capture", 0) end
      lengths[open] = position - starts[open]
      local last, capture_count = match_here(s, position, items, index, starts, lengths, count)
      if not last then lengths[open] = -1 end
      return last, capture_count
    elseif kind == "end" then
      if position <= #s then return nil end
    elseif kind == "frontier" then
      local is_member = set_members[item.set]
      if
        is_member[position > 1 and byte(s, position - 1) or 0]
        or not is_member[byte(s, position) or 0]
      then
        return nil
      end
    elseif kind == "balance" then
      local right, depth = byte(item.right), 1
      if byte(s, position) ~= byte(item.left) then return nil end
      item.ends = item.ends
        or "[" .. escape_literal(item.left) .. escape_literal(item.right) .. "]"
      repeat
        local delimiter_index = c_find(s, item.ends, position + 1)
        consume_steps(((delimiter_index or #s) - position) / 4)
        if not delimiter_index then return nil end
        position, depth =
          delimiter_index, depth + (byte(s, delimiter_index) == right and -1 or 1)
      until depth == 0
      position = position + 1
    elseif kind == "backreference" then
      local start, length =
        starts[item.capture], item.capture <= count and lengths[item.capture]
      if not length or length == -1 then error("invalid capture index", 0) end
      if
        length < 0
        or sub(s, position, position + length - 1) ~= sub(s, start, start + length - 1)
      then
        return nil
      end
      consume_steps(length / COMPARISONS_PER_STEP)
      position = position + length
    else
      error("malformed pattern", 0)
    end
  end
end

-- Return a repetition-free pattern that every match starts with; the C matcher finds it in linear
-- time.
local function get_literal_prefix(items)
  local prefix = ""
  for _, item in ipairs(items) do
    if item.kind == "balance" then return prefix .. escape_literal(item.left) end
    if item.kind == "set" and (item.quantifier or "+") == "+" then
      prefix = prefix .. item.set
    end
    if item.quantifier or #prefix > 32 or not (item.kind == "set" or item.kind == "open") then
      break
    end
  end
  return prefix
end

-- Implement string.find in Lua.
local function find_in_lua(s, items, init)
  local starts, lengths = {}, {}
  items.prefix = items.prefix or items.is_anchored and "" or get_literal_prefix(items)
  while init <= #s + 1 do
    if items.prefix ~= "" then
      local prefix_index = c_find(s, items.prefix, init)
      consume_steps(((prefix_index or #s) - init + 1) * #items.prefix / COMPARISONS_PER_STEP)
      if not prefix_index then return nil end
      init = prefix_index
    end
    local last, count = match_here(s, init, items, 1, starts, lengths, 0)
    if last then
      for index = 1, count do
        local start, length = starts[index], lengths[index]
        if length == -1 then error("unfinished capture", 0) end
        starts[index] = length == -2 and start or sub(s, start, start + length - 1)
      end
      return init, last - 1, unpack(starts, 1, count)
    end
    if items.is_anchored then return nil end
    init = init + 1
  end
  return nil
end

-- Convert `init`, which may be negative, to an index into a string of `length`.
function patterns.normalize_index(init, length)
  init = tonumber(init) or 1
  init = init == init and init - init % 1 or 1
  if init < 0 then init = length + init + 1 end
  return init > length and length + 1 or init >= 1 and init or 1
end
local normalize_index = patterns.normalize_index

local function search_pattern(s, pattern, init)
  if #s <= max_flat_rate_length[pattern] then
    budget.steps = budget.steps - FLAT_RATE_STEPS
    return c_find(s, pattern, init)
  end
  local program = program_by_pattern[pattern]
  if try_charge_native(program, #s - init + 1) then return c_find(s, pattern, init) end
  return find_in_lua(s, program, init)
end

function patterns.find(s, pattern, init, is_plain)
  if
    is_plain and #s * #pattern <= FLAT_RATE_COST
    or not is_plain and #s <= max_flat_rate_length[pattern]
  then
    budget.steps = budget.steps - FLAT_RATE_STEPS
    return c_find(s, pattern, init, is_plain)
  end
  s, pattern = check_string(s), check_string(pattern)
  init = init and normalize_index(init, #s) or 1
  if not is_plain and c_find(pattern, "[%^$*+?.(%[%%-]") then
    return search_pattern(s, pattern, init)
  end
  consume_steps((#s - init) * #pattern / 4096)
  local first, last = c_find(s, pattern, init, true)
  consume_steps(((last or #s) - init + #pattern) / COMPARISONS_PER_STEP)
  if first then return first, last end
  return nil
end

-- Return the captures of a find, or the whole match if none. `slice(i, j)` returns a substring.
function patterns.get_captures(slice, first, last, ...)
  if not first then return nil end
  if ... == nil then return slice(first, last) end
  return ...
end
local get_captures = patterns.get_captures

-- gmatch and gsub, implemented over `find(init)` on a subject of `length`.
function patterns.iterate_matches(find, slice, length)
  local init = 1
  local function advance_match(first, last, ...)
    init = not first and length + 2 or last < first and first + 1 or last + 1
    return get_captures(slice, first, last, ...)
  end
  return function()
    if init <= length + 1 then return advance_match(find(init)) end
  end
end

local function expand_replacement(replace, slice, first, last, ...)
  local kind, value = type(replace), nil
  if kind == "string" or kind == "number" then
    local capture_values = { get_captures(slice, first, last, ...) }
    return (
      c_gsub(replace, "%%(.)", function(code)
        if code == "0" then return slice(first, last) end
        return not tonumber(code) and code
          or capture_values[tonumber(code)]
          or error("invalid capture index", 0)
      end)
    )
  elseif kind == "table" then
    value = replace[get_captures(slice, first, last, ...)]
  else
    value = replace(get_captures(slice, first, last, ...))
  end
  return value and check_string(value) or slice(first, last)
end

function patterns.replace_matches(find, slice, length, replace, max_count)
  local segments, count, copied_end, init = {}, 0, 0, 1
  local function append_match(first, last, ...)
    if not first then return false end
    segments[#segments + 1] = slice(copied_end + 1, first - 1)
    segments[#segments + 1] = expand_replacement(replace, slice, first, last, ...)
    count, copied_end, init = count + 1, last, last < first and first + 1 or last + 1
    return true
  end
  while count < max_count and init <= length + 1 and append_match(find(init)) do
  end
  segments[#segments + 1] = slice(copied_end + 1, length)
  return concat(segments), count
end

-- Return the maximum number of replacements for gsub.
function patterns.get_max_replacements(pattern, max_count)
  max_count = tonumber(max_count) or math.huge
  return sub(pattern, 1, 1) == "^" and max_count > 1 and 1 or max_count
end

-- In gmatch, "^" is an ordinary character.
function patterns.escape_anchor(pattern)
  return sub(pattern, 1, 1) == "^" and "%" .. pattern or pattern
end

local function make_lua_searcher(s, pattern)
  local program = program_by_pattern[pattern]
  return function(init) return find_in_lua(s, program, init) end, function(first, last)
    return sub(s, first, last)
  end
end

function patterns.match(s, pattern, init)
  if #s <= max_flat_rate_length[pattern] then
    budget.steps = budget.steps - FLAT_RATE_STEPS
    return c_match(s, pattern, init)
  end
  s, pattern = check_string(s), check_string(pattern)
  if pattern == TRIM_PATTERN and not init then -- the most common pattern; its worst case is cubic
    local first = c_find(s, "%S")
    consume_steps(#s / 8)
    return first and c_match(s, ".*%S", first) or ""
  end
  init = init and normalize_index(init, #s) or 1
  if try_charge_native(program_by_pattern[pattern], #s - init + 1) then
    return c_match(s, pattern, init)
  end
  local find, slice = make_lua_searcher(s, pattern)
  return get_captures(slice, find(init))
end

function patterns.gmatch(s, pattern)
  s, pattern = check_string(s), patterns.escape_anchor(check_string(pattern))
  if try_charge_native(program_by_pattern[pattern], #s) then return c_gmatch(s, pattern) end
  local find, slice = make_lua_searcher(s, pattern)
  return patterns.iterate_matches(find, slice, #s)
end

function patterns.gsub(s, pattern, replace, max_count)
  if type(replace) == "string" and #replace > 100 then consume_steps(#s * #replace / 4096) end
  if #s <= max_flat_rate_length[pattern] then
    budget.steps = budget.steps - FLAT_RATE_STEPS
    return c_gsub(s, pattern, replace, max_count)
  end
  s, pattern = check_string(s), check_string(pattern)
  if try_charge_native(program_by_pattern[pattern], #s) then
    return c_gsub(s, pattern, replace, max_count)
  end
  local find, slice = make_lua_searcher(s, pattern)
  return patterns.replace_matches(
    find,
    slice,
    #s,
    replace,
    patterns.get_max_replacements(pattern, max_count)
  )
end

patterns.search_pattern = search_pattern
return patterns
