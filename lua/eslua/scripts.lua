-- Reads and compiles a project's scripts for the server. bindings/serve.c calls it.
local core = require("eslua.core")
local source = require("eslua.source")

---@param folder string
---@param named string[] the scripts that the configuration names
---@param strict boolean whether a bad one that it does not name is a problem too
---@return table<string, string> texts by path
---@return string? problems one on each line
return function(folder, named, strict)
    local texts, problems, seen = {}, {}, {}
    local function take(path, needed)
        local text, problem = source.check(core.short_path(path))
        texts[path], seen[path] = text, true
        if problem and needed then
            problems[#problems + 1] = problem
        elseif problem then
            LOG.warn(problem)
        end
    end
    for _, path in ipairs(named) do
        take(path, true)
    end
    for _, path in ipairs((core.files_under(folder))) do
        if path:find("%.lua$") and not seen[path] then
            take(path, strict)
        end
    end
    return texts, problems[1] and table.concat(problems, "\n")
end
