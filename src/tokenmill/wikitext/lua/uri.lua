-- mw.uri
local import = ...
local budget, standard, patterns = import("budget"), import("standard"), import("patterns")
local gsub = patterns.gsub

local SPACES = { QUERY = "+", PATH = "%20", WIKI = "_" }

local uri = {}

function uri.encode(s, style)
  style = string.upper(style or "QUERY")
  return (
    gsub(
      s,
      style == "WIKI" and "[^%w_.~!$()*,/:;@-]" or "[^%w_.~-]",
      function(character)
        return character == " " and SPACES[style]
          or string.format("%%%02X", string.byte(character))
      end
    )
  )
end

function uri.decode(s, style)
  style = string.upper(style or "QUERY")
  if style ~= "PATH" then s = gsub(s, "%" .. SPACES[style], " ") end
  return (gsub(s, "%%(%x%x)", function(digits) return string.char(tonumber(digits, 16)) end))
end

function uri.anchorEncode(s)
  s = gsub(gsub(gsub(s, "%[%[[^|%]]*|", ""), "%[%[", ""), "%]%]", "")
  return (gsub(import("text").trim((gsub(gsub(s, "%b<>", ""), "''+", ""))), "[ _]+", "_"))
end

function uri.buildQueryString(query)
  local fields = {}
  for key, values in standard.pairs(query) do
    for _, value in ipairs(type(values) == "table" and values or { values }) do
      fields[#fields + 1] = uri.encode(key)
        .. (value and "=" .. uri.encode(standard.tostring(value)) or "")
    end
  end
  standard.table.sort(fields)
  return table.concat(fields, "&")
end

function uri.parseQueryString(s)
  local query = {}
  for key, sign, value in patterns.gmatch(s, "([^&=]+)(=?)([^&]*)") do
    query[uri.decode(key)] = sign == "=" and uri.decode(value)
  end
  return query
end

local function add_prefix(prefix, part) return part and prefix .. part or "" end

local FIELDS = {
  user = function(self) return self.userInfo and string.match(self.userInfo, "^[^:]*") end,
  password = function(self) return self.userInfo and string.match(self.userInfo, ":(.*)") end,
  hostPort = function(self) return self.host and self.host .. add_prefix(":", self.port) end,
  authority = function(self)
    return self.host and (self.userInfo and self.userInfo .. "@" or "") .. self.hostPort
  end,
  queryString = function(self) return self.query and uri.buildQueryString(self.query) end,
  relativePath = function(self)
    return (self.path or "")
      .. add_prefix("?", self.queryString)
      .. add_prefix("#", self.fragment)
  end,
}

local methods = {}

function methods:extend(fields)
  self.query = self.query or {}
  for key, value in standard.pairs(fields) do
    self.query[key] = value
  end
  return self
end

function methods:parse(s)
  for key, value in pairs(uri.new(s)) do
    if value ~= "" then self[key] = value end
  end
  return self
end

function methods:clone() return uri.new(standard.tostring(self)) end

local metatable = {
  __metatable = false,
  __index = function(self, key)
    if key == "userInfo" and rawget(self, "user") then
      return self.user .. add_prefix(":", rawget(self, "password"))
    end
    return FIELDS[key] and FIELDS[key](self) or methods[key]
  end,
  __tostring = function(self)
    return (self.protocol and self.protocol .. ":" or "")
      .. add_prefix("//", self.authority)
      .. self.relativePath
  end,
}

-- Return the capture of `pattern`, and `s` without the match.
local function extract_part(s, pattern)
  local first, last, part = patterns.find(s, pattern)
  return part, first and string.sub(s, 1, first - 1) .. string.sub(s, last + 1) or s
end

function uri.new(s)
  local self, query, authority = {}, nil, nil
  if type(s) == "table" then
    for key, value in pairs(s) do
      self[key] = value
    end
  elseif s then
    self.fragment, s = extract_part(s, "#(.*)")
    query, s = extract_part(s, "%?(.*)")
    self.protocol, s = extract_part(s, "^([^:/]+):")
    authority, self.path = extract_part(s, "^//([^/]*)")
    self.query = query and uri.parseQueryString(query)
    if authority then
      self.userInfo, authority = extract_part(authority, "^([^@]*)@")
      self.port, self.host = extract_part(authority, ":(%d+)$")
      self.port = tonumber(self.port or "")
    end
  end
  return setmetatable(self, metatable)
end

function uri.validate() return true, "" end

for name, function_name in pairs({
  localUrl = "localurl:",
  fullUrl = "fullurl:",
  canonicalUrl = "canonicalurl:",
}) do
  uri[name] = function(page, query)
    if type(query) == "table" then query = uri.buildQueryString(query) end
    return uri.new(
      budget.call_service(
        "call_function",
        -1,
        function_name .. standard.tostring(page),
        "1\3" .. (query or "")
      )
    )
  end
end

return uri
