-- The subset of Lua's standard library that modules may use. Functions whose cost grows with their
-- arguments charge for it, and no result depends on the machine's clock or memory addresses.
local import = ...
local budget, patterns = import("budget"), import("patterns")
local call_service, consume_steps = budget.call_service, budget.consume_steps
local get_raw_metatable = debug.getmetatable
local error, ipairs, next, pcall, rawget, type = error, ipairs, next, pcall, rawget, type
local select, setmetatable, tostring = select, setmetatable, tostring

local SCALAR_TYPES = { string = true, number = true, boolean = true }

local standard = {}

-- Tables that outlive an invocation. Each is an empty proxy, so no state can be stored in it.
local frozen_tables = setmetatable({}, { __mode = "k" })
standard.frozen_tables = frozen_tables

local function raise_read_only() error("the table is read-only", 2) end

local function next_element(view, index)
  local value = view[index + 1]
  if value ~= nil then return index + 1, value end
end

local function iterate_view(view) return next_element, view, 0 end

-- Return a read-only view of `content`. Nested tables are wrapped on first access, because a page
-- reads few of the thousands in a data module. `views` caches the views by table.
function standard.freeze(content, views, is_untrusted)
  if type(content) == "function" then error("data holds a function") end
  if type(content) ~= "table" or frozen_tables[content] then return content end
  if views[content] then return views[content] end
  if is_untrusted and get_raw_metatable(content) then error("data has a metatable") end
  local members = setmetatable({}, {
    __index = function(members, key)
      local value = content[key]
      if value == nil or not is_untrusted and rawget(content, key) == nil then return value end
      members[key] = standard.freeze(value, views, is_untrusted)
      return members[key]
    end,
  })
  local function next_entry(_, key)
    key = next(content, key)
    if key == nil then return nil end
    if not SCALAR_TYPES[type(key)] then error("data has a key that is not plain") end
    return key, members[key]
  end
  local view = setmetatable({}, {
    __index = members,
    __newindex = raise_read_only,
    __pairs = function() return next_entry end,
    __ipairs = iterate_view,
    __metatable = standard.read_only,
  })
  views[content], frozen_tables[view] = view, true
  return view
end
standard.read_only = setmetatable(
  {},
  { __index = { mw_loadData = true }, __newindex = raise_read_only, __metatable = false }
)
frozen_tables[standard.read_only] = true

-- Return a factory of proxy tables that read from `library` and store writes locally. Each
-- invocation gets its own proxy at 1% of the cost of a copy.
function standard.make_proxy_factory(library)
  local function next_entry(_, key) return next(library, key) end
  local metatable =
    { __index = library, __pairs = function() return next_entry end, __metatable = false }
  return function() return setmetatable({}, metatable) end
end

local function charge_result_length(callback)
  return function(s, first, last)
    local result = callback(s, first, last)
    if #result > 256 then consume_steps(#result / 8) end
    return result
  end
end

-- One instruction can parse a long string as a number, or push thousands of values on the stack.
local byte, format, tonumber, unpack = string.byte, string.format, tonumber, unpack

function standard.tonumber(value, base)
  if type(value) == "string" and #value > 64 then consume_steps(#value / 4) end
  return tonumber(value, base)
end

function standard.unpack(list, first, last)
  local count = (last or #list) - (first or 1)
  if count > 16 then consume_steps(count) end
  return unpack(list, first, last)
end

standard.string = {
  byte = function(s, first, last)
    if last then
      local length = #patterns.check_string(s)
      consume_steps(
        math.abs(
          patterns.normalize_index(last, length) - patterns.normalize_index(first, length)
        )
      )
    end
    return byte(s, first, last)
  end,
  char = string.char,
  len = string.len,
  find = patterns.find,
  match = patterns.match,
  gmatch = patterns.gmatch,
  gfind = patterns.gmatch,
  gsub = patterns.gsub,
  rep = function(s, count)
    consume_steps(math.max(tonumber(count) or 0, 0) * (#patterns.check_string(s) + 1) / 8)
    return string.rep(s, count)
  end,
}
function standard.string.format(...)
  local result = format(...)
  if #result > 256 then consume_steps(#result / 8) end
  return result
end
for _, name in ipairs({ "lower", "reverse", "sub", "upper" }) do
  standard.string[name] = charge_result_length(string[name])
end

local function make_foreach(iterate)
  return function(list, visit)
    for key, value in iterate(list) do
      local result = visit(key, value)
      if result ~= nil then return result end
    end
  end
end

local insert, remove = table.insert, table.remove
standard.table = {
  getn = table.getn,
  foreach = make_foreach(pairs),
  foreachi = make_foreach(ipairs),
  concat = function(list, ...)
    local result = table.concat(list, ...)
    consume_steps(#list + #result / 8)
    return result
  end,
  insert = function(list, ...)
    if frozen_tables[list] then raise_read_only() end
    if select("#", ...) > 1 then consume_steps(math.abs(#list - (tonumber((...)) or 0))) end
    return insert(list, ...)
  end,
  remove = function(list, position)
    if position then consume_steps(math.abs(#list - (tonumber(position) or 0))) end
    return remove(list, position)
  end,
  maxn = function(list)
    local max_key = 0
    for key in next, list do
      if type(key) == "number" and key > max_key then max_key = key end
    end
    return max_key
  end,
  -- With the comparison in Lua, the hook counts the comparisons.
  sort = function(list, comparator)
    table.sort(list, function(a, b)
      if comparator then return comparator(a, b) end
      return a < b
    end)
  end,
}

standard.math = {}
for name, value in pairs(math) do
  standard.math[name] = value
end

-- The Park-Miller generator, seeded in each invocation from the page title.
function standard.math.randomseed(seed)
  seed = tonumber(seed) or 0
  budget.invocation.random = (
    call_service("get_page_seed") + (math.abs(seed) < 2 ^ 53 and math.floor(seed) or 0)
  )
      % 2147483646
    + 1
end

function standard.math.random(low, high)
  local invocation = budget.invocation
  if not invocation.random then standard.math.randomseed(0) end
  invocation.random = invocation.random * 48271 % 2147483647
  local fraction = (invocation.random - 1) / 2147483646
  if not low then return fraction end
  if not high then
    low, high = 1, low
  end
  if low + 0 > high + 0 then error("bad argument to 'random' (interval is empty)", 2) end
  return math.floor(fraction * (high - low + 1)) + low
end

standard.os = {
  clock = function() return 0 end,
  difftime = function(later, earlier) return later - (earlier or 0) end,
  date = function(date_format, time)
    date_format = patterns.check_string(date_format or "%c")
    consume_steps(10 * #date_format)
    return os.date(
      "!" .. string.gsub(date_format, "^!", ""),
      time or call_service("get_timestamp")
    )
  end,
  time = function(date)
    if not date then return call_service("get_timestamp") end
    return call_service(
      "get_timestamp",
      date.year + 0,
      date.month + 0,
      date.day + 0,
      (date.hour or 12) + 0,
      (date.min or 0) + 0,
      (date.sec or 0) + 0
    )
  end,
}

standard.debug = { traceback = function(message) return message or "" end }

local function make_overridable(default_function, event)
  return function(value)
    local metatable = get_raw_metatable(value)
    local metamethod = metatable and rawget(metatable, event)
    return (metamethod or default_function)(value)
  end
end
standard.pairs, standard.ipairs =
  make_overridable(pairs, "__pairs"), make_overridable(ipairs, "__ipairs")

-- An exhausted step budget is the only error that a module cannot catch.
local function check_budget(...)
  consume_steps(20)
  return ...
end

function standard.pcall(...) return check_budget(pcall(...)) end

-- The handler runs after the stack has unwound: inside the hook, its steps would not be counted.
function standard.xpcall(callback, handler)
  local function handle_result(ok, ...)
    if ok then return ok, ... end
    return false, (select(2, standard.pcall(handler, (...))))
  end
  return handle_result(standard.pcall(callback))
end

-- Lua formats a number with sprintf, which costs as much as fifty instructions.
local INTEGER_STRINGS = {}
for number = 1, 300 do
  INTEGER_STRINGS[number] = tostring(number)
end

function standard.tostring(value)
  local integer_string = INTEGER_STRINGS[value]
  if integer_string then return integer_string end
  local value_type = type(value)
  if value_type == "string" then return value end
  if value_type ~= "table" and value_type ~= "function" then return tostring(value) end
  local metatable = get_raw_metatable(value)
  return metatable and rawget(metatable, "__tostring") and tostring(value) or value_type
end

function standard.getmetatable(value)
  return type(value) == "table" and getmetatable(value) or nil
end

function standard.rawset(target, key, value)
  if frozen_tables[target] then raise_read_only() end
  return rawset(target, key, value)
end

return standard
