-- mw.text
local import = ...
local budget, patterns, standard = import("budget"), import("patterns"), import("standard")
local ustring, make_searcher = import("ustring").library, import("ustring").make_searcher
local call_service, check_string = budget.call_service, patterns.check_string

local ENTITIES =
  { ["<"] = "&lt;", [">"] = "&gt;", ["&"] = "&amp;", ['"'] = "&quot;", ["\194\160"] = "&nbsp;" }
local BASIC_NAMES = { lt = true, gt = true, amp = true, quot = true, nbsp = true }

local text = { JSON_PRESERVE_KEYS = 1, JSON_TRY_FIXING = 2, JSON_PRETTY = 4 }

function text.trim(s, characters)
  s = check_string(s)
  if characters then
    return ustring.match(s, "^[" .. characters .. "]*(.-)[" .. characters .. "]*$")
  end
  local first = string.find(s, "[^\t\r\n\f ]")
  budget.consume_steps(#s / 8)
  return first and string.match(s, ".*[^\t\r\n\f ]", first) or ""
end

function text.gsplit(s, pattern, is_plain)
  s, pattern = check_string(s), check_string(pattern)
  local find, slice, length =
    make_searcher(s, is_plain and string.gsub(pattern, "%p", "%%%0") or pattern)
  local init = 1
  return function()
    if not init then return nil end
    local start, first, last = init, find(init)
    if not first then
      init = nil
      return slice(start, length)
    end
    if last < first then -- an empty separator: a character at a time
      init = first < length and first + 1 or nil
      return slice(start, math.min(first, length))
    end
    init = last + 1
    return slice(start, first - 1)
  end
end

function text.split(s, pattern, is_plain)
  local segments = {}
  for segment in text.gsplit(s, pattern, is_plain) do
    segments[#segments + 1] = segment
  end
  return segments
end

function text.encode(s, characters)
  return (
    ustring.gsub(
      s,
      "[" .. (characters or "<>&\"'\194\160") .. "]",
      function(character)
        return ENTITIES[character] or "&#" .. ustring.codepoint(character) .. ";"
      end
    )
  )
end

function text.decode(s, decode_all_names)
  return (
    patterns.gsub(s, "&(#?)(%w+);", function(hash, name)
      if hash == "#" or decode_all_names or BASIC_NAMES[name] then
        return call_service("decode_references", "&" .. hash .. name .. ";")
      end
    end)
  )
end

function text.nowiki(s) return call_service("escape_markup", check_string(s)) end

-- Escaped text is between VERBATIM (\14) and END_VERBATIM (\15); \5 replaces a reference.
function text.unstripNoWiki(s)
  return (
    patterns.gsub(s, "\14([^\14\15]*)\15", function(content) return text.decode(content) end)
  )
end

function text.killMarkers(s)
  return (string.gsub(patterns.gsub(s, "\14[^\14\15]*\15", ""), "\5", ""))
end

function text.unstrip(s) return text.killMarkers(text.unstripNoWiki(s)) end

function text.listToText(list, separator, conjunction)
  if #list < 2 then return standard.tostring(list[1] or "") end
  separator = separator or call_service("get_message", "comma-separator")
  conjunction = conjunction
    or call_service("get_message", "and") .. call_service("get_message", "word-separator")
  return standard.table.concat(list, separator, 1, #list - 1) .. conjunction .. list[#list]
end

function text.truncate(s, length, ellipsis, includes_ellipsis)
  ellipsis = ellipsis or call_service("get_message", "ellipsis")
  local kept_length =
    math.max(math.abs(length) - (includes_ellipsis and ustring.len(ellipsis) or 0), 0)
  if ustring.len(s) <= math.max(math.abs(length), kept_length + ustring.len(ellipsis)) then
    return s
  end
  if length < 0 then
    return ellipsis .. (kept_length > 0 and ustring.sub(s, -kept_length) or "")
  end
  return ustring.sub(s, 1, kept_length) .. ellipsis
end

function text.tag(name, attributes, content)
  if type(name) == "table" then
    name, attributes, content = name.name, name.attrs, name.content
  end
  local opening_tag = "<" .. name
  for key, value in standard.pairs(attributes or {}) do
    if value then
      opening_tag = opening_tag
        .. " "
        .. key
        .. (value == true and "" or '="' .. text.encode(value) .. '"')
    end
  end
  if content == false then return opening_tag .. " />" end
  return opening_tag .. ">" .. (content and content .. "</" .. name .. ">" or "")
end

function text.jsonDecode(s) return call_service("decode_json", check_string(s)) end

function text.jsonEncode(value)
  if type(value) ~= "table" then return call_service("encode_json", value) end
  local members, count = {}, 0
  for _ in standard.pairs(value) do
    count = count + 1
  end
  for index, member in standard.ipairs(value) do
    members[index] = text.jsonEncode(member)
  end
  if #members == count then return "[" .. table.concat(members, ",") .. "]" end
  members = {}
  for key, member in standard.pairs(value) do
    members[#members + 1] = text.jsonEncode(key .. "") .. ":" .. text.jsonEncode(member)
  end
  return "{" .. table.concat(members, ",") .. "}"
end

return text
