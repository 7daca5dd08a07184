-- Scribunto's `frame` object. Python holds the real frame, which `number` indexes.
local import = ...
local budget, standard = import("budget"), import("standard")
local call_service, call_service_unchecked, next, type =
  budget.call_service, budget.call_service_unchecked, next, type

local frames = {}

-- All arguments are fetched on first use. `true` is a placeholder for an unexpanded value.
local function create_args_proxy(frame_index)
  local values, get_argument
  local metatable = {}
  -- An infobox looks up a thousand absent arguments, so a miss must be fast.
  local function fetch_arguments()
    local index_by_string = {}
    values = call_service_unchecked("get_arguments", frame_index)
    for name in next, values do
      if type(name) == "number" then index_by_string[standard.tostring(name)] = name end
    end
    function get_argument(_, name)
      local value = values[name]
      if value == nil then
        name = index_by_string[name]
        if not name then return nil end
        value = values[name]
      end
      if value == true then
        value = call_service_unchecked("expand_argument", frame_index, name)
        values[name] = value
      end
      return value
    end
    metatable.__index = get_argument
  end
  function get_argument(_, name)
    fetch_arguments()
    return get_argument(nil, name)
  end
  local function next_entry(_, name)
    if not values then fetch_arguments() end
    name = next(values, name)
    if name ~= nil then return name, get_argument(nil, name) end
  end
  local function next_element(_, index)
    local value = get_argument(nil, index + 1)
    if value then return index + 1, value end
  end
  metatable.__index = get_argument
  function metatable.__pairs() return next_entry end
  function metatable.__ipairs() return next_element, nil, 0 end
  return setmetatable({}, metatable)
end

-- Encode an argument table as one string for services.py: sorted numeric keys, then names.
local function encode_arguments(arguments)
  local numbers, names, segments = {}, {}, {}
  for key in standard.pairs(arguments or {}) do
    table.insert(type(key) == "number" and numbers or names, key)
  end
  for _, keys in ipairs({ numbers, names }) do
    standard.table.sort(keys)
    for _, key in ipairs(keys) do
      local value = arguments[key]
      if type(value) == "boolean" then value = value and "1" or "" end
      segments[#segments + 1] = key .. "\3" .. value
    end
  end
  return table.concat(segments, "\2")
end

local methods = {}
local metatable = { __index = methods, __metatable = false }

-- A frame without a `number` has no arguments.
function frames.new(number, parent)
  number = number or -1
  return setmetatable(
    { args = create_args_proxy(number), number = number, parent = parent },
    metatable
  )
end

function methods:getParent()
  if type(self.parent) == "number" then self.parent = frames.new(self.parent) end
  return self.parent
end

function methods:getTitle() return call_service("get_frame_title", self.number) end

function methods:preprocess(text)
  return call_service(
    "expand_wikitext",
    self.number,
    standard.tostring(type(text) == "table" and text.text or text)
  )
end

function methods:expandTemplate(options)
  local title = options.title
  if type(title) == "table" then
    title = (title.namespace == 0 and ":" or "") .. standard.tostring(title)
  end
  return call_service(
    "expand_template",
    self.number,
    title .. "",
    encode_arguments(options.args)
  )
end

function methods:callParserFunction(name, ...)
  local arguments = type((...)) == "table" and ... or { ... }
  if type(name) == "table" then
    name, arguments = name.name, type(name.args) == "table" and name.args or { name.args }
  end
  return call_service("call_function", self.number, name, encode_arguments(arguments))
end

function methods:extensionTag(name, content, attributes)
  if type(name) == "table" then
    name, content, attributes = name.name, name.content, name.args
  end
  local arguments = { content or "" }
  for key, value in standard.pairs(type(attributes) == "table" and attributes or {}) do
    if type(key) == "string" then arguments[key] = value end
  end
  return call_service(
    "call_function",
    self.number,
    "#tag:" .. name,
    encode_arguments(arguments)
  )
end

function methods:newChild(options)
  local title = options.title and standard.tostring(options.title)
  return frames.new(
    call_service("create_frame", self.number, title, encode_arguments(options.args)),
    self
  )
end

function methods:argumentPairs() return standard.pairs(self.args) end

function methods:getArgument(name)
  local value = self.args[type(name) == "table" and name.name or name]
  return value and { expand = function() return value end }
end

function methods:newParserValue(text)
  return { expand = function() return self:preprocess(text) end }
end

function methods:newTemplateParserValue(options)
  return { expand = function() return self:expandTemplate(options) end }
end

return frames
