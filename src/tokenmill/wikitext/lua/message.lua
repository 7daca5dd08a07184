-- mw.message. Messages come from the wiki's MediaWiki namespace.
local import = ...
local budget, standard, language = import("budget"), import("standard"), import("language")

local methods = {}
local metatable = { __index = methods, __metatable = false }
local library = { getDefaultLanguage = language.getContentLanguage }

local function create_message(source)
  return setmetatable({ source = source, values = {} }, metatable)
end

function library.new(key, ...)
  local message = create_message(budget.call_service("get_message", key)):params(...)
  message.key = key
  return message
end

function library.newRawMessage(text, ...) return create_message(text):params(...) end
function library.rawParam(value) return { raw = value } end
function library.numParam(value) return { num = value } end

function library.newFallbackSequence(...)
  for _, key in ipairs({ ... }) do
    if library.new(key):exists() then return library.new(key) end
  end
  return create_message(nil)
end

-- Return a method that appends parameters, passed as separate arguments or as one list.
local function make_param_setter(wrap_value)
  return function(self, ...)
    local first = ...
    local is_list = type(first) == "table"
      and not (first.raw or first.num or debug.getmetatable(first))
    for _, value in ipairs(is_list and first or { ... }) do
      self.values[#self.values + 1] = wrap_value(value)
    end
    return self
  end
end
methods.params = make_param_setter(function(value) return value end)
methods.rawParams, methods.numParams =
  make_param_setter(library.rawParam), make_param_setter(library.numParam)

function methods:inLanguage(language_or_code)
  local code = type(language_or_code) == "table" and language_or_code.code or language_or_code
  self.source = self.key and budget.call_service("get_message", self.key, code) or self.source
  return self
end

function methods:useDatabase() return self end
function methods:exists() return self.source ~= nil end
function methods:isBlank() return (self.source or "") == "" end
function methods:isDisabled() return self:isBlank() or self.source == "-" end

function methods:plain()
  return (
    standard.string.gsub(self.source or "\4", "%$(%d+)", function(number) -- \4 is GAP
      local value = self.values[tonumber(number)]
      if type(value) == "table" and value.num then
        return language.getContentLanguage():formatNum(value.num + 0)
      end
      return value and standard.tostring(type(value) == "table" and value.raw or value)
    end)
  )
end
metatable.__tostring = methods.plain

return library
