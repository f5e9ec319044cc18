-- The body of the instance that runtime/console/calls.c starts for each call of a route.
local context = require("eslua.console.context")
local refusal = require("eslua.console.refusal")
local routes = require("eslua.console.routes")
local text = require("eslua.text")

---@class eslua.ConsoleCaller
---@field name string the token's
---@field access "read"|"modify"|"admin"
---@field context? eslua.ContextEntry[] its login's; a route that replaces the list changes it
---@field file string the path to read an upload from, or to write a download to

local RANKS = { read = 1, modify = 2, admin = 3 }

---@param name string
---@param way string
---@param json string
---@param caller eslua.ConsoleCaller
---@return any
local function run(name, way, json, caller)
    local route = routes[name]
    if not route or (route.way or "plain") ~= way then
        refusal.raise({ status = 404, message = "the console has no such route" })
    elseif RANKS[caller.access] < RANKS[route.access] then
        refusal.raise({
            status = 403,
            message = ("this needs %s access, and the token %s has %s"):format(
                route.access,
                caller.name,
                caller.access
            ),
        })
    end
    local body = refusal.field({ body = json == "" and {} or JSON.decode(json) }, "body", "table")
    context.apply(caller.context or {})
    return require("eslua.console." .. route.module)[name](body, caller)
end

---@param name string
---@param way "plain"|"upload"|"download"
---@param json string
---@param token string
---@param access "read"|"modify"|"admin"
---@param kept_context? string nil without a login
---@param file string
---@return integer status
---@return string json
---@return string|false context to keep from now on
return function(name, way, json, token, access, kept_context, file)
    local before = kept_context and (kept_context == "" and {} or JSON.decode(kept_context))
    local caller = { name = token, access = access, context = before, file = file }
    local ok, result = pcall(run, name, way, json, caller)
    if ok then
        local answer = { ok = true, result = result == nil and NULL or result, messages = {} }
        return 200, JSON.encode(answer), caller.context ~= before and JSON.encode(caller.context)
    end
    local refused = refusal.of(result) or error(result, 0)
    local words = text.as_utf8(refused.message) -- A database may use another encoding.
    local message = { level = "error", text = words, column = refused.column }
    local answer = { ok = false, result = refused.result or NULL, messages = { message } }
    return refused.status, JSON.encode(answer), false
end
