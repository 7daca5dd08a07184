-- The environment of one {{#invoke:}}: fresh globals, `require`, and the `mw` library.
local import = ...
local budget, standard, frames = import("budget"), import("standard"), import("frames")
local ustring = import("ustring").library
local call_service, make_proxy_factory = budget.call_service, standard.make_proxy_factory

standard.string.uupper, standard.string.ulower = ustring.upper, ustring.lower
getmetatable("").__index = standard.string

-- Compiled modules and mw.loadData results, by title. Both are cached across pages.
local chunk_cache, data_cache = {}, {}
local create_environment

-- Return the cached `load(title)`. Each page is charged the same steps, on a hit or a miss. An
-- entry that accessed the page's title while loading is valid for that page only.
local function load_cached(cache, key, title, load)
  local entry, page = cache[key], budget.invocation.page
  if not entry or entry.is_page_specific and entry.page ~= page then
    local steps_before, overhead, access_count =
      budget.steps, budget.overhead, call_service("get_page_access_count")
    entry = { value = load(title) }
    entry.is_page_specific = call_service("get_page_access_count") > access_count
    entry.steps = steps_before - budget.steps
    cache[key], budget.overhead = entry, overhead + entry.steps
  elseif entry.is_page_specific then
    call_service("get_page_name") -- makes the caller's cached result page-specific too
  elseif entry.page ~= page then
    budget.consume_steps(entry.steps)
    budget.overhead = budget.overhead + entry.steps
  end
  entry.page = page
  return entry.value
end

local function compile_module(title)
  local source = call_service("get_module_source", title)
  if not source then return nil end
  if string.byte(source) == 27 then error("bytecode is not allowed", 0) end
  return assert(loadstring(source, "=" .. title))
end

local function run_module(title, environment)
  local chunk = load_cached(chunk_cache, title, title, compile_module)
    or error("module '" .. title .. "' not found", 0)
  local previous_environment = getfenv(chunk) -- a module may be called again while it is loading
  local value = setfenv(chunk, environment)(title)
  setfenv(chunk, previous_environment)
  return value
end

local function load_data(title)
  local invocation = budget.invocation
  local frame = invocation.frame
  invocation.frame = frames.new()
  local value = run_module(title, create_environment())
  invocation.frame = frame
  if type(value) ~= "table" then error(title .. " returned no table", 0) end
  return standard.freeze(value, {}, true)
end

local function load_json(title)
  return standard.freeze(
    call_service("decode_json", call_service("get_module_source", title)),
    {}
  )
end

local function clone_value(value, copies)
  if type(value) ~= "table" or standard.frozen_tables[value] then return value end
  if not copies[value] then
    local copy, metatable = {}, debug.getmetatable(value)
    copies[value] = copy
    for key, member in next, value do
      copy[key] = clone_value(member, copies)
    end
    local is_protected = metatable and rawget(metatable, "__metatable") ~= nil
    setmetatable(copy, is_protected and metatable or clone_value(metatable, copies))
  end
  return copies[value]
end

local function do_nothing() end

local mw = {
  addWarning = do_nothing,
  log = do_nothing,
  logObject = do_nothing,
  incrementExpensiveFunctionCount = do_nothing,
  isSubsting = function() return false end,
  dumpObject = function(value) return import("utilities").dump_object(value) end,
  clone = function(value) return clone_value(value, {}) end,
  getCurrentFrame = function() return budget.invocation.frame end,
  getContentLanguage = function() return import("language").getContentLanguage() end,
  getLanguage = function(code) return import("language").new(code) end,
  loadData = function(title)
    return load_cached(
      data_cache,
      budget.invocation.namespace .. "|" .. title,
      title,
      load_data
    )
  end,
  loadJsonData = function(title) return load_cached(data_cache, title, title, load_json) end,
  allToString = function(...)
    local texts = {}
    for index = 1, select("#", ...) do
      texts[index] = standard.tostring((select(index, ...)))
    end
    return table.concat(texts, "\t")
  end,
}

-- The sublibraries of `mw`, each loaded on first use.
local SUBLIBRARIES = {
  html = true,
  language = true,
  message = true,
  svg = true,
  text = true,
  title = true,
  uri = true,
}
local proxy_factories = budget.memoize(function(name)
  local sublibrary = name == "ustring" and ustring
    or SUBLIBRARIES[name] and import(name)
    or import("site")[name]
  return sublibrary and make_proxy_factory(sublibrary) or false
end, 100)

local mw_metatable = {
  __metatable = false,
  __index = function(mw_proxy, name)
    local value = mw[name]
      or type(name) == "string" and proxy_factories[name] and proxy_factories[name]()
      or nil
    if value then mw_proxy[name] = value end
    return value
  end,
}

local function forbid_globals(environment)
  setmetatable(environment, {
    __index = function(_, name)
      if name ~= "arg" then
        error("variable '" .. standard.tostring(name) .. "' is not declared", 2)
      end
    end,
    __newindex = function(_, name, value)
      if name ~= "arg" then
        error("assign to undeclared variable '" .. standard.tostring(name) .. "'", 2)
      end
      rawset(environment, name, value)
    end,
  })
  return true
end

local BUILT_IN =
  { bit32 = true, libraryUtil = true, ["luabit.bit"] = true, ["luabit.hex"] = true }
local STANDARD =
  { debug = true, math = true, os = true, string = true, table = true, mw = true, _G = true }

local function find_module(name, environment)
  if name == "strict" then return forbid_globals(environment) end
  if STANDARD[name] then return rawget(environment, name) end
  if BUILT_IN[name] then return make_proxy_factory(import("utilities")[name])() end
  local sublibrary = string.match(name, "^mw%.(%a+)$") or name == "ustring" and name
  if sublibrary then return environment.mw[sublibrary] end
  return run_module(name, environment)
end

local create_debug, create_math, create_os =
  make_proxy_factory(standard.debug),
  make_proxy_factory(standard.math),
  make_proxy_factory(standard.os)
local create_string, create_table =
  make_proxy_factory(standard.string), make_proxy_factory(standard.table)

function create_environment()
  local loaded, preload = {}, {}
  local environment = {
    _VERSION = _VERSION,
    assert = assert,
    error = error,
    next = next,
    rawequal = rawequal,
    rawget = rawget,
    select = select,
    setmetatable = setmetatable,
    type = type,
    getmetatable = standard.getmetatable,
    ipairs = standard.ipairs,
    pairs = standard.pairs,
    pcall = standard.pcall,
    rawset = standard.rawset,
    tonumber = standard.tonumber,
    tostring = standard.tostring,
    unpack = standard.unpack,
    xpcall = standard.xpcall,
    debug = create_debug(),
    math = create_math(),
    os = create_os(),
    string = create_string(),
    table = create_table(),
    mw = setmetatable({}, mw_metatable),
    package = { loaded = loaded, preload = preload },
  }
  environment._G = environment
  function environment.package.seeall(module) setmetatable(module, { __index = environment }) end
  -- Modules call these to test whether another module exists.
  environment.package.loaders = {
    function(name) return preload[name] end,
    function(name)
      if BUILT_IN[name] or load_cached(chunk_cache, name, name, compile_module) then
        return function() return find_module(name, environment) end
      end
      return nil
    end,
  }
  function environment.require(name)
    if loaded[name] == nil then
      local value = (preload[name] or find_module)(name, environment)
      if loaded[name] == nil then loaded[name] = value == nil or value end
    end
    return loaded[name]
  end
  return environment
end

local function call_function(title, name, frame)
  budget.start_allocation_tracking()
  local invocation = budget.invocation
  invocation.frame = frames.new(frame, frame + 1)
  local results = { run_module(title, create_environment())[name](invocation.frame) }
  for index, value in ipairs(results) do
    results[index] = standard.tostring(value)
  end
  return results[2] and table.concat(results) or results[1] or ""
end

local sandbox = {}

-- Return the remaining steps, the total overhead, a success flag, and the text or error message.
function sandbox.invoke(steps, page, namespace, title, name, frame)
  budget.steps = steps
  budget.invocation = { page = page, namespace = namespace, comparisons = 0 }
  local ok, result = pcall(call_function, title, name, frame)
  -- The hook may fire in the next call before that sets `steps`, so no deficit may remain.
  local steps_left = budget.steps
  budget.steps = math.huge
  return steps_left,
    budget.overhead,
    ok and type(result) == "string",
    type(result) == "string" and result or ""
end

-- Collect garbage. If more than `kilobytes` remain in use, clear all caches.
function sandbox.collect_garbage(kilobytes)
  budget.steps = math.huge
  budget.invocation = nil
  collectgarbage()
  if collectgarbage("count") > kilobytes then
    budget.clear_table(chunk_cache)
    budget.clear_table(data_cache)
    budget.clear_memos()
    collectgarbage()
  end
end

return sandbox
