-- mw.language
local import = ...
local budget, standard = import("budget"), import("standard")
local ustring, check_string = import("ustring").library, import("patterns").check_string
local call_service = budget.call_service

local methods = {}
local metatable = { __index = methods, __metatable = false }
local library = { FALLBACK_MESSAGES = "FALLBACK_MESSAGES", FALLBACK_STRICT = "FALLBACK_STRICT" }

function library.isValidCode(code)
  return code ~= "" and not string.find(code, "[:/\\%z&<>'\"|%[%]{}#]")
end
function library.isValidBuiltInCode(code)
  return string.find(code, "^[a-z0-9-][a-z0-9-]+$") ~= nil
end
function library.fetchLanguageName(code, target)
  return call_service("get_language_name", check_string(code), target or "")
end
function library.fetchLanguageNames(target)
  return call_service("list_language_names", target or "")
end
function library.isKnownLanguageTag(code) return library.fetchLanguageName(code) ~= "" end
library.isSupportedLanguage = library.isKnownLanguageTag
function library.getFallbacksFor(code, mode)
  return call_service("list_fallbacks", check_string(code), mode == library.FALLBACK_STRICT)
end
function library.new(code) return setmetatable({ code = check_string(code) }, metatable) end

local content_code = call_service("get_content_language")
function library.getContentLanguage() return library.new(content_code) end

function methods:getCode() return self.code end
function methods:toBcp47Code() return call_service("format_bcp47", self.code) end
function methods:getFallbackLanguages(mode) return library.getFallbacksFor(self.code, mode) end
function methods:isRTL() return call_service("is_right_to_left", self.code) end
function methods:getDir() return self:isRTL() and "rtl" or "ltr" end
function methods:getDirMark() return "" end
methods.getDirMarkEntity = methods.getDirMark
function methods:getArrow(direction)
  return (direction == "backwards") == self:isRTL() and "→" or "←"
end

function methods:lc(s) return ustring.lower(s) end
function methods:uc(s) return ustring.upper(s) end
methods.caseFold = methods.uc
function methods:lcfirst(s) return ustring.lower(ustring.sub(s, 1, 1)) .. ustring.sub(s, 2) end
function methods:ucfirst(s) return ustring.upper(ustring.sub(s, 1, 1)) .. ustring.sub(s, 2) end

function methods:formatNum(number, options)
  if type(number) ~= "number" then
    error("bad argument #1 to 'formatNum' (number expected)", 2)
  end
  return call_service("format_number", self.code, number, not (options and options.noCommafy))
end

function methods:parseFormattedNumber(text)
  if type(text) ~= "string" then return tonumber(text or "") end
  return tonumber(call_service("parse_number", self.code, text))
end

function methods:formatDate(date_format, date)
  return call_service(
    "format_date",
    self.code,
    check_string(date_format),
    check_string(date or "")
  )
end

-- {Scribunto name, CLDR name, seconds}, longest first. CLDR has no millennium.
local UNITS = {
  { "centuries", "century", 3155695200 },
  { "decades", "decade", 315569520 },
  { "years", "year", 31556952 },
  { "months", "month", 2629746 },
  { "days", "day", 86400 },
  { "hours", "hour", 3600 },
  { "minutes", "minute", 60 },
  { "seconds", "second", 1 },
}

function methods:getDurationIntervals(seconds, names)
  local is_requested, counts, last_unit = {}, {}, nil
  seconds = math.max(seconds, 0)
  for _, name in standard.ipairs(names or {}) do
    is_requested[name] = true
  end
  for _, unit in ipairs(UNITS) do
    local name, unit_seconds = unit[1], unit[3]
    if is_requested[name] or not next(is_requested) and name ~= "months" then
      counts[name] = seconds >= unit_seconds and math.floor(seconds / unit_seconds) or nil
      seconds, last_unit = seconds % unit_seconds, name
    end
  end
  if last_unit and not next(counts) then counts[last_unit] = 0 end
  return counts
end

function methods:formatDuration(seconds, names)
  local counts, texts = self:getDurationIntervals(seconds, names), {}
  for _, unit in ipairs(UNITS) do
    texts[#texts + 1] = counts[unit[1]]
      and call_service("format_duration", self.code, counts[unit[1]], unit[2])
  end
  local function get_message(key) return call_service("get_message", key, self.code) end
  local conjunction = get_message("and") .. get_message("word-separator")
  return import("text").listToText(texts, get_message("comma-separator"), conjunction)
end

local function collect_forms(...) return type((...)) == "table" and ... or { ... } end

function methods:convertPlural(count, ...)
  local forms = {}
  for index, date_format in standard.ipairs(collect_forms(...)) do
    forms[index] = check_string(date_format)
  end
  return call_service("choose_plural", self.code, count + 0, unpack(forms))
end
methods.plural = methods.convertPlural

function methods:convertGrammar(word) return word end
function methods:grammar(_, word) return word end

function methods:gender(gender, ...)
  local forms = collect_forms(...)
  return forms[gender == "male" and 1 or gender == "female" and 2 or 3] or forms[1] or ""
end

return library
