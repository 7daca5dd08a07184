-- Step accounting for Lua modules, and the only bridge from Lua to Python.
local _, python = ...
local collectgarbage, error, select, type = collectgarbage, error, select, type
local sethook = debug.sethook

local HOOK_STEPS = 1000
local BYTES_PER_STEP = 32
-- Python code cannot recover from a failed Lua allocation, so it needs free heap space.
local MAX_HEAP_KB_BEFORE_CALL = python.max_heap_bytes_before_call / 1024

-- `overhead` sums the steps of module loading and garbage collection, which are charged to
-- whichever call triggers them.
local budget = { steps = 0, overhead = 0 }

function budget.consume_steps(steps)
  steps = budget.steps - steps
  if steps >= 0 then
    budget.steps = steps
  else -- or NaN
    budget.steps = -1
    error("out of steps", 0)
  end
end

sethook(function() budget.consume_steps(HOOK_STEPS) end, "", HOOK_STEPS)

-- Use non-incremental collection: incremental sweeping takes 10% more time.
collectgarbage("setstepmul", 0)

-- One instruction can concatenate two long strings. A collection runs after about one heap size of
-- allocation, so a finalizer that re-creates itself charges for all allocated bytes.
local sentinel = newproxy(true)
local is_tracking = false
getmetatable(sentinel).__gc = function()
  is_tracking = false
  local steps = collectgarbage("count") * 1024 / BYTES_PER_STEP
  budget.steps, budget.overhead = budget.steps - steps, budget.overhead + steps
  budget.start_allocation_tracking()
end

function budget.start_allocation_tracking()
  if not is_tracking then
    newproxy(sentinel)
    is_tracking = true
  end
end

local call_python = python.call
local SCALAR_TYPES = { string = true, number = true, boolean = true, ["nil"] = true }

local function handle_response(invocation, steps, ok, ...)
  budget.steps, budget.invocation = steps, invocation
  if not ok then error((...), 0) end
  return ...
end

-- Call a method of services.py with arguments that do not come from a module.
local function call_service_unchecked(...)
  if collectgarbage("count") > MAX_HEAP_KB_BEFORE_CALL then error("not enough memory", 0) end
  return handle_response(budget.invocation, call_python(budget.steps, ...))
end
budget.call_service_unchecked = call_service_unchecked

-- Call a method of services.py. Only strings, numbers, booleans and nil are accepted.
function budget.call_service(...)
  for index = 2, select("#", ...) do
    local value = select(index, ...)
    local value_type = type(value)
    if not SCALAR_TYPES[value_type] then
      error("a string or number is expected, not a " .. value_type, 3)
    end
    budget.steps = budget.steps - index - (value_type == "string" and #value or 0)
  end
  return call_service_unchecked(...)
end

local memos = setmetatable({}, { __mode = "k" })

function budget.clear_table(values)
  for key in pairs(values) do
    values[key] = nil
  end
end

-- Return a table that caches `compute(key)`, and is cleared when it has `limit` entries.
function budget.memoize(compute, limit)
  local size = 0
  local memo = setmetatable({}, {
    __index = function(values, key)
      local value = compute(key)
      if size >= limit then
        budget.clear_table(values)
        size = 0
      end
      values[key], size = value, size + 1
      return value
    end,
  })
  memos[memo] = true
  return memo
end

function budget.clear_memos()
  for memo in pairs(memos) do
    budget.clear_table(memo)
  end
end

return budget
