-- mw.html
local import = ...
local standard = import("standard")
local gsub, tostring = standard.string.gsub, standard.tostring

local ESCAPES = { ["<"] = "&lt;", [">"] = "&gt;", ["&"] = "&amp;", ['"'] = "&quot;" }
local VOID_ELEMENTS = { br = true, hr = true, img = true, link = true, meta = true, wbr = true }

local methods = {}
local metatable = { __index = methods, __metatable = false }

local function create_node(name, options)
  options = options or {}
  return setmetatable({
    tagName = name ~= "" and name or nil,
    parent = options.parent,
    selfClosing = options.selfClosing or VOID_ELEMENTS[name],
    nodes = {},
    attributes = {},
    styles = {},
  }, metatable)
end

-- Set an entry of the ordered list `entries` of {name, val}, or remove it if `value` is nil.
local function set_entry(entries, name, value)
  if type(name) == "table" then
    for key, member in standard.pairs(name) do
      set_entry(entries, key, member)
    end
    return
  end
  local index = 1
  while entries[index] and entries[index].name ~= name do
    index = index + 1
  end
  if value then
    entries[index] = { name = name, val = value }
  else
    table.remove(entries, index)
  end
end

local function write_node(node, segments)
  if type(node) ~= "table" or debug.getmetatable(node) ~= metatable then
    segments[#segments + 1] = tostring(node)
    return
  end
  if node.tagName then
    local opening_tag, styles = "<" .. node.tagName, {}
    for _, attribute in ipairs(node.attributes) do
      opening_tag = opening_tag
        .. " "
        .. attribute.name
        .. '="'
        .. gsub(attribute.val, '[<>&"]', ESCAPES)
        .. '"'
    end
    for index, style in ipairs(node.styles) do
      styles[index] = style.name and style.name .. ":" .. style.val or style.val
    end
    if styles[1] then
      opening_tag = opening_tag
        .. ' style="'
        .. gsub(table.concat(styles, ";"), '[<>&"]', ESCAPES)
        .. '"'
    end
    segments[#segments + 1] = opening_tag .. (node.selfClosing and " />" or ">")
    if node.selfClosing then return end
  end
  for _, child in ipairs(node.nodes) do
    write_node(child, segments)
  end
  if node.tagName then segments[#segments + 1] = "</" .. node.tagName .. ">" end
end

function metatable:__tostring()
  local segments = {}
  write_node(self, segments)
  return table.concat(segments)
end

function methods:node(child)
  if child then self.nodes[#self.nodes + 1] = child end
  return self
end

function methods:wikitext(...)
  for _, text in ipairs({ ... }) do
    self:node(text)
  end
  return self
end

function methods:newline() return self:node("\n") end

function methods:tag(name, options)
  local child =
    create_node(name, { parent = self, selfClosing = options and options.selfClosing })
  self:node(child)
  return child
end

function methods:attr(name, value)
  if name == "style" then
    self.styles = {}
    return self:cssText(value)
  end
  set_entry(self.attributes, name, value)
  return self
end

function methods:getAttr(name)
  for _, attribute in ipairs(self.attributes) do
    if attribute.name == name then return attribute.val end
  end
  return nil
end

function methods:addClass(class)
  local existing_class = self:getAttr("class")
  return class
      and self:attr("class", existing_class and existing_class .. " " .. class or class)
    or self
end

function methods:css(name, value)
  set_entry(self.styles, name, value)
  return self
end

function methods:cssText(css)
  if css then self.styles[#self.styles + 1] = { val = css } end
  return self
end

function methods:done() return self.parent or self end

function methods:allDone() return self.parent and self.parent:allDone() or self end

return { create = create_node }
