-- The libraries that modules load by name: libraryUtil, bit32 and luabit; and mw.dumpObject.
local import = ...
local budget, standard = import("budget"), import("standard")

local libraryUtil = {}

local function check_type(description, value, expected, allow_nil)
  if type(value) ~= expected and not (value == nil and allow_nil) then
    error(
      "bad " .. description .. " (" .. expected .. " expected, got " .. type(value) .. ")",
      4
    )
  end
end

function libraryUtil.checkType(name, index, value, expected, allow_nil)
  if type(value) ~= expected then
    check_type("argument #" .. index .. " to '" .. name .. "'", value, expected, allow_nil)
  end
end

function libraryUtil.checkTypeForNamedArg(name, key, value, expected, allow_nil)
  check_type("named argument " .. key .. " to '" .. name .. "'", value, expected, allow_nil)
end

function libraryUtil.checkTypeForIndex(key, value, expected)
  check_type("value for index " .. key, value, expected)
end

function libraryUtil.checkTypeMulti(name, index, value, expected_types)
  for _, expected_type in ipairs(expected_types) do
    if type(value) == expected_type then return end
  end
  libraryUtil.checkType(name, index, value, table.concat(expected_types, " or "))
end

function libraryUtil.makeCheckSelfFunction(library, _, object)
  return function(self, method)
    if self ~= object then error(library .. ": call " .. method .. " with a colon", 3) end
  end
end

local UINT32_MODULUS = 2 ^ 32
local bit32 = {}

local function to_uint32(number) return math.floor(number) % UINT32_MODULUS end

-- `truth_table` holds the result bit for each sum of two input bits.
local function make_bitwise_operator(identity, truth_table)
  return function(...)
    local total = identity
    for _, number in ipairs({ ... }) do
      local a, b = total, to_uint32(number)
      total = 0
      for bit_index = 0, 31 do
        total = total + truth_table[a % 2 + b % 2 + 1] * 2 ^ bit_index
        a, b = math.floor(a / 2), math.floor(b / 2)
      end
    end
    return total
  end
end
bit32.band, bit32.bor, bit32.bxor =
  make_bitwise_operator(UINT32_MODULUS - 1, { 0, 0, 1 }),
  make_bitwise_operator(0, { 0, 1, 1 }),
  make_bitwise_operator(0, { 0, 1, 0 })

function bit32.bnot(number) return UINT32_MODULUS - 1 - to_uint32(number) end
function bit32.btest(...) return bit32.band(...) ~= 0 end
function bit32.lshift(number, shift)
  return math.abs(shift) < 32 and to_uint32(to_uint32(number) * 2 ^ shift) or 0
end
function bit32.rshift(number, shift) return bit32.lshift(number, -shift) end
function bit32.lrotate(number, shift)
  return bit32.lshift(number, shift % 32) + bit32.rshift(number, 32 - shift % 32)
end
function bit32.rrotate(number, shift) return bit32.lrotate(number, -shift) end
function bit32.extract(number, field, width)
  return bit32.rshift(number, field) % 2 ^ (width or 1)
end

function bit32.arshift(number, shift)
  if to_uint32(number) < UINT32_MODULUS / 2 or shift < 0 then
    return bit32.rshift(number, shift)
  end
  return bit32.bnot(bit32.rshift(bit32.bnot(number), shift))
end

function bit32.replace(number, value, field, width)
  return to_uint32(number)
    + (to_uint32(value) % 2 ^ (width or 1) - bit32.extract(number, field, width)) * 2 ^ field
end

local luabit = {
  band = bit32.band,
  bor = bit32.bor,
  bxor = bit32.bxor,
  bnot = bit32.bnot,
  blshift = bit32.lshift,
  brshift = bit32.arshift,
  blogic_rshift = bit32.rshift,
}

-- Return the bits of `number`, least significant first.
function luabit.tobits(number)
  local bits, remainder = {}, to_uint32(number)
  while remainder > 0 do
    bits[#bits + 1], remainder = remainder % 2, math.floor(remainder / 2)
  end
  return bits
end

function luabit.tonumb(bits)
  local number = 0
  for index, bit in ipairs(bits) do
    number = number + bit * 2 ^ (index - 1)
  end
  return number
end

local hex = {}
function hex.to_hex(number) return string.format("0x%X", to_uint32(number)) end
function hex.to_dec(digits) return standard.tonumber(digits, 16) end

local function compare_keys(a, b)
  if type(a) ~= type(b) then return type(a) < type(b) end
  return (type(a) == "number" or type(a) == "string") and a < b
end

-- `labels` maps each dumped table to its label, and index 1 to their count.
local function dump_value(value, indent, labels)
  if type(value) == "string" then return standard.string.format("%q", value) end
  if type(value) ~= "table" then return standard.tostring(value) end
  if labels[value] then return labels[value] end
  labels[1] = labels[1] + 1
  labels[value] = "table#" .. labels[1]
  local lines, keys, inner_indent = { labels[value] .. " {" }, {}, indent .. "  "
  for _, member in standard.ipairs(value) do
    lines[#lines + 1] = inner_indent .. dump_value(member, inner_indent, labels) .. ","
  end
  for key in standard.pairs(value) do
    local is_listed = type(key) == "number" and key >= 1 and key < #lines and key % 1 == 0
    if not is_listed then keys[#keys + 1] = key end
  end
  standard.table.sort(keys, compare_keys)
  for _, key in ipairs(keys) do
    local prefix = inner_indent .. "[" .. dump_value(key, inner_indent, labels) .. "] = "
    lines[#lines + 1] = prefix .. dump_value(value[key], inner_indent, labels) .. ","
  end
  budget.consume_steps(#indent * #lines)
  return standard.table.concat(lines, "\n") .. "\n" .. indent .. "}"
end

return {
  libraryUtil = libraryUtil,
  bit32 = bit32,
  ["luabit.bit"] = luabit,
  ["luabit.hex"] = hex,
  dump_object = function(value) return dump_value(value, "", { 0 }) end,
}
