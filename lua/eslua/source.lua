-- Reads and compiles scripts as people save them.
local core = require("eslua.core")

local source = {}

---@param path string
---@return string? text
---@return string? problem
---@return integer? errno
function source.read(path)
    local file <close>, problem, errno = io.open(path, "rb")
    if not file then
        return nil, problem, errno
    end
    local text, read_problem, read_errno = file:read("a")
    return text, read_problem and path .. ": " .. read_problem, read_errno
end

---@param text string
---@param name string for messages
---@return function? chunk
---@return string? problem
function source.compile(text, name)
    if text:find("^\xFF\xFE") or text:find("^\xFE\xFF") then
        return nil, name .. ": the file is in UTF-16; save it as UTF-8"
    end
    text = text:gsub("^\xEF\xBB\xBF", ""):gsub("^#[^\r\n]*", "")
    if text:find("^\27") then
        return nil, name .. ": the file is compiled Lua, and eslua runs only source"
    end
    return load(text, "@" .. name, "t")
end

---@param path string
---@return string? text if it can be read
---@return string? problem also if it does not compile
function source.check(path)
    local text, problem = source.read(path)
    if text then
        problem = select(2, source.compile(text, path))
    end
    return text, problem
end

---Compiles a script: under a server, as its last good reload found it. Raises for a problem.
---@param path string
---@return function
function source.load(path)
    local text, problem = core.kept_script(path), nil
    if not text then
        text, problem = source.read(path)
    end
    local body
    if text then
        body, problem = source.compile(text, core.short_path(path))
    end
    return body or error(problem, 0)
end

---Compiles a script and calls it with its arguments, which are also the global `arg`. Then runs
---its handlers and procedures, if it has any.
---@param text string
---@param name string
---@param arguments string[]
function source.run(text, name, arguments)
    local chunk, problem = source.compile(text, name)
    if not chunk then
        error(problem, 0)
    end
    _G.arg = table.move(arguments, 1, #arguments, 1, { [0] = name })
    chunk(table.unpack(arguments))
    core.serve_messages()
end

return source
