-- mw.ustring: the string library, indexed by Unicode character.
--
-- A pattern distinguishes only a few equivalence classes of characters. Each non-ASCII class is
-- mapped to one byte, the subject and the pattern are rewritten in those bytes, and the byte
-- matcher runs on them.
local import = ...
local budget, patterns, standard = import("budget"), import("patterns"), import("standard")
local parse = import("programs").parse
local call_service, consume_steps, check_string =
  budget.call_service, budget.consume_steps, patterns.check_string
local byte, char, find, gsub, match, sub =
  string.byte, string.char, string.find, string.gsub, string.match, string.sub
local concat, floor, unpack = table.concat, math.floor, unpack

local CHARACTER, MULTIBYTE_CHARACTER = "[^\128-\191][\128-\191]*", "[\192-\255][\128-\191]*"
local CATEGORIES =
  { a = "^L", c = "Cc", d = "Nd", l = "Ll", p = "^P", s = "^Z", u = "Lu", w = "^L" }

local ustring = { maxPatternLength = 10000, maxStringLength = 2097152 }
for _, name in ipairs({ "byte", "format", "rep" }) do
  ustring[name] = standard.string[name]
end

local last_ascii
local function is_ascii(s)
  if s == last_ascii then return true end
  budget.steps = budget.steps - #s / 4
  local _, last = find(s, "^[%z\1-\127]*")
  if last < #s then return false end
  last_ascii = s
  return true
end

local function decode_code_point(character)
  local code_point = byte(character)
  if #character == 1 then return code_point end
  code_point = code_point % 2 ^ (7 - #character)
  for position = 2, #character do
    code_point = code_point * 64 + byte(character, position) % 64
  end
  return code_point
end

-- Return the byte offset of each character, then #s + 1. The last result is cached for loops.
local last_string, last_offsets
local function get_offsets(s)
  if s ~= last_string then
    local offsets, count = {}, 0
    for position in string.gmatch(s, "()[^\128-\191]") do
      count = count + 1
      offsets[count] = position
    end
    offsets[count + 1] = #s + 1
    last_string, last_offsets = s, offsets
  end
  return last_offsets
end

-- Normalize two indices as string.sub does, clamped to `length`.
local function normalize_range(first, last, length)
  last = floor(tonumber(last) or -1)
  if last < 0 then last = length + last + 1 end
  return patterns.normalize_index(first, length), last < length and last or length
end

function ustring.len(s)
  s = check_string(s)
  return is_ascii(s) and #s or call_service("count_characters", s)
end

function ustring.isutf8(s) return ustring.len(s) ~= nil end

function ustring.sub(s, first, last)
  s = check_string(s)
  if s ~= last_string and is_ascii(s) then return sub(s, first or 1, last or -1) end
  local offsets = get_offsets(s)
  first, last = normalize_range(first, last, #offsets - 1)
  return first <= last and sub(s, offsets[first], offsets[last + 1] - 1) or ""
end

function ustring.byteoffset(s, count, position)
  s, count = check_string(s), count or 1
  local offsets, index = get_offsets(s), 1
  position = patterns.normalize_index(position, #s)
  while offsets[index + 1] and offsets[index + 1] <= position do
    index = index + 1
  end
  index = index + count - (count > 0 and offsets[index] == position and 1 or 0)
  return index < #offsets and offsets[index] or nil
end

function ustring.gcodepoint(s, first, last)
  local next_character = string.gmatch(ustring.sub(s, first, last), CHARACTER)
  return function()
    local character = next_character()
    return character and decode_code_point(character)
  end
end

function ustring.codepoint(s, first, last)
  local code_points = {}
  for code_point in ustring.gcodepoint(s, first or 1, last or first or 1) do
    code_points[#code_points + 1] = code_point
  end
  return unpack(code_points)
end

function ustring.char(...) return call_service("encode_code_points", ...) end

for name, change_case in pairs({ upper = string.upper, lower = string.lower }) do
  ustring[name] = function(s)
    s = check_string(s)
    return is_ascii(s) and change_case(s) or call_service("change_case", name, s)
  end
end

for _, date_format in ipairs({ "NFC", "NFD", "NFKC", "NFKD" }) do
  ustring["to" .. date_format] = function(s)
    return call_service("normalize_unicode", date_format, check_string(s))
  end
end

local categories = budget.memoize(
  function(character) return call_service("get_category", character) end,
  20000
)

local function is_in_class(letter, character)
  local class, code_point = string.lower(letter), decode_code_point(character)
  local is_member
  if
    class == "x"
    or class == "z"
    or (code_point < 128 and class ~= "p" and CATEGORIES[class])
  then
    is_member = find(character, "^%" .. class) ~= nil
  elseif class == "w" then
    is_member = find(categories[character], "^L") ~= nil or categories[character] == "Nd"
  elseif CATEGORIES[class] then
    is_member = find(categories[character], CATEGORIES[class]) ~= nil
  else
    return letter == character
  end
  return is_member == (class == letter)
end

local function is_in_set(set, character)
  if sub(set, 1, 1) == "%" then return is_in_class(sub(set, 2), character) end
  if sub(set, 1, 1) ~= "[" then return set == character end
  local is_negated, code_point = sub(set, 2, 2) == "^", decode_code_point(character)
  local position = is_negated and 3 or 2
  while position < #set do
    local is_class = sub(set, position, position) == "%"
    local _, last, low =
      find(set, "^(" .. CHARACTER .. ")", is_class and position + 1 or position)
    local high = low
    if not is_class and sub(set, last + 1, last + 1) == "-" and last + 2 < #set then
      _, last, high = find(set, "^(" .. CHARACTER .. ")", last + 2)
    end
    if is_class and is_in_class(low, character) then return not is_negated end
    if
      not is_class
      and decode_code_point(low) <= code_point
      and code_point <= decode_code_point(high)
    then
      return not is_negated
    end
    position = last + 1
  end
  return is_negated
end

-- By set: its ASCII members, escaped for use between brackets.
local ascii_members = budget.memoize(function(set)
  local members = {}
  for code = 0, 127 do
    members[code + 1] = is_in_set(set, char(code)) and char(code) or "\128"
  end
  -- The matcher scans a set from its start for each byte, so runs are written as ranges.
  local function escape_run(run) return (gsub(gsub(run, "%p", "%%%0"), "%z", "%%z")) end
  return (
    gsub(concat(members), "([^\128]*)\128*", function(run)
      local before, first, last, after = match(run, "^(.-)([^%z%%%]^-]).*([^%%%]^-])(.-)$")
      if not before then return escape_run(run) end
      return escape_run(before) .. first .. "-" .. last .. escape_run(after)
    end)
  )
end, 2000)

local function is_byte_safe(set) return find(set, "^[\1-\127]$") or find(set, "^%%%p$") end

local CAPTURES = { open = "(", close = ")", position = "()", ["end"] = "$", backreference = 1 }
local POSITIONED_CAPTURES =
  { open = "()(", close = ")", position = "()()", ["end"] = "$", backreference = 2 }

-- Return the byte pattern of `program`. POSITIONED_CAPTURES adds a position to each capture, which
-- locates it in the original string.
local function rewrite_pattern(program, captures)
  local segments = { program.is_anchored and "^" or "" }
  for _, item in ipairs(program) do
    local kind, set = item.kind, item.set
    if set and not is_byte_safe(set) then
      local members = ascii_members[set]
      for code, example in ipairs(program.examples) do
        if is_in_set(set, example) then members = members .. char(127 + code) end
      end
      set = members == "" and "[^%z\1-\255]" or "[" .. members .. "]"
    end
    segments[#segments + 1] = kind == "set" and set .. (item.quantifier or "")
      or kind == "frontier" and "%f" .. set
      or kind == "balance" and "%b" .. gsub(
        item.left .. item.right,
        MULTIBYTE_CHARACTER,
        program.bytes
      )
      or kind == "backreference" and "%" .. captures.backreference * item.capture
      or captures[kind]
      or error("malformed pattern", 0)
  end
  return concat(segments)
end

local function compile_pattern(pattern)
  local program = parse(pattern, CHARACTER)
  local class_bytes = {}
  -- Characters are in the same class if every item treats them identically.
  program.examples, program.bytes =
    {}, budget.memoize(function(character)
      local memberships = {}
      for _, item in ipairs(program) do
        if item.kind == "backreference" or item.left == character or item.right == character then
          memberships[#memberships + 1] = character
        elseif item.set and not is_byte_safe(item.set) then
          memberships[#memberships + 1] = is_in_set(item.set, character) and "y" or "n"
        end
      end
      local class_key, count = concat(memberships), #program.examples
      if not class_bytes[class_key] then
        if count == 128 then error("the pattern tells too many characters apart", 0) end
        program.rewritten, program.examples[count + 1] = nil, character
        class_bytes[class_key] = char(128 + count)
      end
      return class_bytes[class_key]
    end, 5000)
  for _, item in ipairs(program) do
    if item.kind == "balance" then
      gsub(item.left .. item.right, MULTIBYTE_CHARACTER, program.bytes)
    end
  end
  return program
end
local programs = budget.memoize(compile_pattern, 1000)

-- Return character-indexed `find(init)` and `slice(first, last)`, and the length of `s`.
local function make_character_searcher(s, pattern)
  -- With a back-reference every character is its own class, so the program is not cached.
  local program = find(pattern, "%%%d") and compile_pattern(pattern) or programs[pattern]
  local mapped_subject = gsub(s, MULTIBYTE_CHARACTER, program.bytes)
  local rewritten = program.rewritten or rewrite_pattern(program, POSITIONED_CAPTURES)
  program.rewritten = rewritten
  local offsets
  local function slice(first, last)
    offsets = offsets or get_offsets(s)
    return first <= last and sub(s, offsets[first], offsets[last + 1] - 1) or ""
  end
  local function restore_captures(position, capture, ...)
    if not position then return end
    if type(capture) == "string" then capture = slice(position, position + #capture - 1) end
    return capture, restore_captures(...)
  end
  local function restore_match(first, last, ...)
    if not first then return nil end
    return first, last, restore_captures(...)
  end
  return function(init)
    return restore_match(patterns.search_pattern(mapped_subject, rewritten, init))
  end,
    slice,
    #mapped_subject
end

-- By pattern: whether it is literal text, which matches identically in bytes and characters.
local is_literal = budget.memoize(
  function(pattern)
    return pattern ~= "" and not find(gsub(pattern, "%%%p", ""), "[%^$*+?.()%[%]%%-]")
  end,
  4000
)

local ascii_patterns = budget.memoize(function(pattern)
  if not find(pattern, "[%z\128-\255]") and not find(pattern, "%%[pP]") then return pattern end
  return rewrite_pattern(compile_pattern(pattern), CAPTURES)
end, 4000)

-- Return an equivalent byte pattern for `s`, or false if there is none.
local function get_byte_pattern(s, pattern)
  return is_literal[pattern] and pattern or is_ascii(s) and ascii_patterns[pattern]
end

function ustring.find(s, pattern, init, is_plain)
  s, pattern = check_string(s), check_string(pattern)
  if is_ascii(s) then
    return patterns.find(s, is_plain and pattern or ascii_patterns[pattern], init, is_plain)
  end
  if is_plain or is_literal[pattern] then
    local offsets = init and get_offsets(s)
    init = init and offsets[patterns.normalize_index(init, #offsets - 1)]
    local first, last = patterns.find(s, pattern, init, is_plain)
    if not first then return nil end
    return ustring.len(sub(s, 1, first - 1)) + 1, ustring.len(sub(s, 1, last))
  end
  local search, _, length = make_character_searcher(s, pattern)
  return search(patterns.normalize_index(init, length))
end

function ustring.match(s, pattern, init)
  s, pattern = check_string(s), check_string(pattern)
  local byte_pattern = (not init or is_ascii(s)) and get_byte_pattern(s, pattern)
  if byte_pattern then return patterns.match(s, byte_pattern, init) end
  local search, slice, length = make_character_searcher(s, pattern)
  return patterns.get_captures(slice, search(patterns.normalize_index(init, length)))
end

function ustring.gmatch(s, pattern)
  s, pattern = check_string(s), patterns.escape_anchor(check_string(pattern))
  local byte_pattern = get_byte_pattern(s, pattern)
  if byte_pattern then return patterns.gmatch(s, byte_pattern) end
  return patterns.iterate_matches(make_character_searcher(s, pattern))
end

function ustring.gsub(s, pattern, replace, max_count)
  s, pattern = check_string(s), check_string(pattern)
  local byte_pattern = get_byte_pattern(s, pattern)
  if byte_pattern then return patterns.gsub(s, byte_pattern, replace, max_count) end
  local search, slice, length = make_character_searcher(s, pattern)
  return patterns.replace_matches(
    search,
    slice,
    length,
    replace,
    patterns.get_max_replacements(pattern, max_count)
  )
end

-- For mw.text.split, which would otherwise rewrite its subject for every piece.
local function make_searcher(s, pattern)
  local byte_pattern = get_byte_pattern(s, pattern)
  if not byte_pattern then return make_character_searcher(s, pattern) end
  return function(init) return patterns.find(s, byte_pattern, init) end,
    function(first, last) return sub(s, first, last) end,
    #s
end

return { library = ustring, make_searcher = make_searcher }
