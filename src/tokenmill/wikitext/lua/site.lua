-- mw.site, and stubs for the `mw` libraries that need data from outside a dump. The stubs behave as
-- on a page without a Wikidata item, so that modules fall back to their arguments.
local import = ...
local budget, standard = import("budget"), import("standard")
local call_service = budget.call_service

local site = call_service("get_site_info")
local by_number, groups = site.namespaces, { content = {}, subject = {}, talk = {} }
for id, namespace in pairs(by_number) do
  namespace.subject = by_number[id > 0 and id - id % 2 or id] or namespace
  namespace.talk = id >= 0 and by_number[id - id % 2 + 1] or nil
  namespace.associated = namespace.isTalk and namespace.subject or namespace.talk
  -- Modules append to the alias list, so each access returns a copy.
  local aliases = namespace.aliases
  namespace.aliases = nil
  setmetatable(
    namespace,
    { __index = function(_, key) return key == "aliases" and { unpack(aliases) } or nil end }
  )
  groups[namespace.isTalk and "talk" or "subject"][id] = namespace
  if namespace.isContent then groups.content[id] = namespace end
end

local views = {}
for name, group in pairs(groups) do
  site[name .. "Namespaces"] = standard.freeze(group, views)
end
site.namespaces = standard.freeze(by_number, views)
setmetatable(by_number, {
  __index = function(_, name)
    local number = type(name) == "string" and call_service("get_namespace_number", name)
    return number and site.namespaces[number] or nil
  end,
})

local function return_nil() return nil end
local function return_empty_table() return {} end
local function return_zero() return 0 end
local function return_false() return false end

-- Return a read-only library of functions that all invocations share.
local function make_shared_library(library)
  local view = standard.make_proxy_factory(library)()
  standard.frozen_tables[view] = true
  debug.getmetatable(view).__newindex = return_nil
  return view
end

site.interwikiMap = return_empty_table
site.stats = make_shared_library({
  pages = 0,
  articles = 0,
  files = 0,
  edits = 0,
  users = 0,
  activeUsers = 0,
  admins = 0,
  pagesInCategory = return_zero,
  pagesInNamespace = return_zero,
  usersInGroup = return_zero,
})

-- An invocation that accesses Wikidata is counted once, like a missing template.
local function wrap_wikidata_stub(stub)
  return function(...)
    if not budget.invocation.has_accessed_wikidata then
      budget.invocation.has_accessed_wikidata = true
      call_service("record_wikidata_access")
    end
    return stub(...)
  end
end

local function is_entity_id(id)
  return type(id) == "string" and string.find(id, "^[QPL]%d+$") ~= nil
end

-- Modules use the label of an explicit entity ID without a nil check, so return GAP ("\4").
local function get_label(id) return is_entity_id(id) and "\4" or nil end

local function order_properties(ids) return { standard.unpack(ids) } end

local wikibase = {
  getGlobalSiteId = function() return site.wikiId end,
  getLabel = wrap_wikidata_stub(get_label),
  label = wrap_wikidata_stub(get_label),
  orderProperties = order_properties,
  lexeme = make_shared_library({
    getLanguage = wrap_wikidata_stub(return_nil),
    getLemmas = wrap_wikidata_stub(return_nil),
    getLexicalCategory = wrap_wikidata_stub(return_nil),
    splitLexemeId = function(id)
      local lexeme_id, part_id = string.match(id, "^(L%d+)%-([FS]%d+)$")
      return lexeme_id or string.match(id, "^L%d+$"), part_id
    end,
  }),
  mediainfo = make_shared_library({
    getCaption = wrap_wikidata_stub(return_nil),
    getCaptionByLang = wrap_wikidata_stub(return_nil),
    getCaptionWithLang = wrap_wikidata_stub(return_nil),
    getEntity = wrap_wikidata_stub(return_nil),
    getEntityIdForCurrentPage = wrap_wikidata_stub(return_nil),
    getEntityIdForTitle = wrap_wikidata_stub(return_nil),
  }),
  getAllStatements = wrap_wikidata_stub(return_empty_table),
  getBestStatements = wrap_wikidata_stub(return_empty_table),
  getBadges = return_empty_table,
  entityExists = return_false,
  isValidEntityId = is_entity_id,
}
for name in
  string.gmatch(
    [[
  description formatValue formatValues getDescription getDescriptionByLang getDescriptionWithLang
  getEntity getEntityIdForCurrentPage getEntityIdForTitle getEntityObject getEntityUrl
  getLabelByLang getLabelWithLang getPropertyOrder getReferencedEntityId getSitelink
  renderSnak renderSnaks resolvePropertyId sitelink]],
    "%a+"
  )
do
  wikibase[name] = wrap_wikidata_stub(return_nil)
end

return {
  site = site,
  wikibase = wikibase,
  hash = {
    hashValue = function(algorithm, value) return call_service("hash_text", algorithm, value) end,
    listAlgorithms = function() return call_service("list_hash_algorithms") end,
  },
  ext = {
    data = make_shared_library({ get = return_false }),
    FlaggedRevs = make_shared_library({ getStabilitySettings = return_nil }),
    TitleBlacklist = make_shared_library({ test = return_nil }),
    ParserFunctions = make_shared_library({
      expr = function(expression) return call_service("evaluate_expression", expression .. "") end,
    }),
  },
}
