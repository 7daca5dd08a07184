-- mw.title
local import = ...
local budget, standard, uri = import("budget"), import("standard"), import("uri")
local site = import("site").site
local call_service, namespaces = budget.call_service, site.namespaces

local library = {}

local create_title

local function create_related_title(title, name, namespace)
  return create_title(namespace or title.namespace, name)
end

local function split_subpages(title)
  if not namespaces[title.namespace].hasSubpages then
    return title.text, title.text, title.text
  end
  local base, last = string.match(title.text, "^(.+)/([^/]*)$")
  return string.match(title.text, "^.[^/]*"), base or title.text, last or title.text
end

local function return_false() return false end

-- Fields are computed on first access. Most modules read only the namespace, so their results can
-- be cached across pages.
local FIELDS = {
  text = function() return call_service("get_page_name") end,
  nsText = function(title) return (string.gsub(namespaces[title.namespace].name, " ", "_")) end,
  subjectNsText = function(title) return namespaces[title.namespace].subject.name end,
  talkNsText = function(title) return title.talkPageTitle and title.talkPageTitle.nsText end,
  prefixedText = function(title)
    local prefix = title.isExternal and title.interwiki or namespaces[title.namespace].name
    return (prefix == "" and "" or prefix .. ":") .. title.text
  end,
  fullText = function(title)
    return title.prefixedText .. (title.fragment == "" and "" or "#" .. title.fragment)
  end,
  rootText = function(title) return (split_subpages(title)) end,
  baseText = function(title) return (select(2, split_subpages(title))) end,
  subpageText = function(title) return (select(3, split_subpages(title))) end,
  isSubpage = function(title)
    return namespaces[title.namespace].hasSubpages and title.baseText ~= title.text
  end,
  isTalkPage = function(title) return namespaces[title.namespace].isTalk end,
  isContentPage = function(title) return namespaces[title.namespace].isContent end,
  isSpecialPage = function(title) return title.namespace == -1 end,
  canTalk = function(title) return title.namespace >= 0 end,
  isExternal = function(title) return title.interwiki ~= "" end,
  isLocal = function() return true end,
  rootPageTitle = function(title) return create_related_title(title, title.rootText) end,
  basePageTitle = function(title) return create_related_title(title, title.baseText) end,
  subjectPageTitle = function(title)
    return create_related_title(title, title.text, namespaces[title.namespace].subject.id)
  end,
  talkPageTitle = function(title)
    local talk = namespaces[title.namespace].talk
    return talk and create_related_title(title, title.text, talk.id)
  end,
  exists = function(title)
    return not title.isExternal and call_service("has_page", title.namespace, title.text)
  end,
  id = function(title) return title.exists and 1 or 0 end,
  contentModel = function(title)
    return title.namespace == 0 and "wikitext"
      or call_service("get_content_model", title.namespace, title.text)
  end,
  content = function(title) return title:getContent() or false end,
  redirectTarget = function(title)
    if title.isExternal then return false end
    local namespace, name = call_service("find_redirect_target", title.namespace, title.text)
    return namespace and create_title(namespace, name) or false
  end,
  isRedirect = function(title) return title.redirectTarget ~= false end,
  fileExists = return_false,
  isDisambiguationPage = return_false, -- a page property that requires rendering that page
  file = function() return { exists = false } end,
  protectionLevels = function() return {} end,
  cascadingProtection = function() return { restrictions = {}, sources = {} } end,
  categories = function() return {} end,
  pageLang = function() return import("language").getContentLanguage() end,
}

local methods = {}

function methods:getContent()
  return not self.isExternal and call_service("get_content", self.namespace, self.text) or nil
end

function methods:inNamespace(namespace)
  return (namespaces[namespace] or error("unknown namespace", 2)).id == self.namespace
end

function methods:inNamespaces(...)
  for _, namespace in ipairs({ ... }) do
    if self:inNamespace(namespace) then return true end
  end
  return false
end

function methods:hasSubjectNamespace(namespace)
  return namespaces[namespace].subject.id == namespaces[self.namespace].subject.id
end

function methods:isSubpageOf(other)
  return self.namespace == other.namespace
    and string.sub(self.text, 1, #other.text + 1) == other.text .. "/"
end

function methods:subPageTitle(name)
  return library.makeTitle(self.namespace, self.text .. "/" .. name)
end

function methods:partialUrl() return uri.encode(self.text, "WIKI") end

for _, name in ipairs({ "fullUrl", "localUrl", "canonicalUrl" }) do
  methods[name] = function(title, query)
    return standard.tostring(uri[name](title.fullText, query))
  end
end

function library.equals(a, b)
  return a.interwiki == b.interwiki and a.namespace == b.namespace and a.text == b.text
end

function library.compare(a, b)
  if a.interwiki ~= b.interwiki then return a.interwiki < b.interwiki and -1 or 1 end
  if a.namespace ~= b.namespace then return a.namespace < b.namespace and -1 or 1 end
  return a.text < b.text and -1 or a.text > b.text and 1 or 0
end

local metatable = {
  __metatable = false,
  __eq = library.equals,
  __lt = function(a, b) return library.compare(a, b) < 0 end,
  __tostring = function(title) return title.prefixedText end,
  __index = function(title, key)
    if not FIELDS[key] then return methods[key] end
    local value = FIELDS[key](title)
    title[key] = value
    return value
  end,
}

function create_title(namespace, name, fragment, interwiki)
  return setmetatable(
    {
      namespace = namespace,
      text = name,
      fragment = fragment or "",
      interwiki = interwiki or "",
    },
    metatable
  )
end

function library.getCurrentTitle() return create_title(budget.invocation.namespace) end

function library.new(text, default)
  if type(text) == "number" then return nil end -- pages are not indexed by ID
  local namespace, name, interwiki = call_service(
    "parse_title",
    import("patterns").check_string(text),
    namespaces[default or 0].id
  )
  return namespace and create_title(namespace, name, string.match(text, "#(.*)"), interwiki)
end

function library.makeTitle(namespace, name, fragment, interwiki)
  local prefix = namespaces[namespace].name
  local local_name = (prefix == "" and "" or prefix .. ":") .. name
  local title = library.new((interwiki or "") .. ":" .. local_name)
  if title and fragment then title.fragment = fragment end
  return title
end

function library.newBatch(names, default)
  local titles = {}
  for index, name in standard.ipairs(names) do
    titles[index] = library.new(name, default)
  end
  return {
    lookupExistence = function(batch) return batch end, -- `exists` is computed on access
    getTitles = function() return titles end,
  }
end

return library
