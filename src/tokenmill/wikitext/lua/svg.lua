-- mw.svg. An image has no text, so `toImage` returns the ZERO_WIDTH marker.
local import = ...
local text = import("text")

local methods = {}
local metatable = { __index = methods, __metatable = false }

function methods:setAttribute(name, value)
  self.attributes[name] = value
  return self
end

function methods:setImgAttribute() return self end

function methods:setContent(content)
  self.content = content
  return self
end

function methods:toString() return text.tag("svg", self.attributes, self.content) end

function methods:toImage() return "\5" end

return {
  new = function()
    local attributes = { xmlns = "http://www.w3.org/2000/svg" }
    return setmetatable({ attributes = attributes, content = "" }, metatable)
  end,
}
