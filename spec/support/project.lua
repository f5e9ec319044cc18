-- A temporary folder with files, in which a spec runs the program under test, $ESLUA.
local project = {}

local Project = {}
Project.__index = Project

-- One word of a shell command.
function project.quote(text)
    return "'" .. tostring(text):gsub("'", [['\'']]) .. "'"
end
local quote = project.quote

local function read_file(path)
    local file <close> = io.open(path, "rb")
    return file and file:read("a")
end

local function write_file(path, text)
    local file = assert(io.open(path, "wb"))
    assert(file:write(text))
    assert(file:close())
end

-- files: text by path, such as {["scripts/a.lua"] = "print(1)"}.
function project.new(files)
    local mktemp <close> = assert(io.popen("mktemp -d -t eslua-spec-XXXXXX"))
    local root = assert(mktemp:read("l"))
    -- The program's input and output are kept beside its folder, where it does not see them.
    local self = setmetatable({ root = root, path = root .. "/project" }, Project)
    assert(os.execute("mkdir " .. quote(self.path)))
    for name, text in pairs(files or {}) do
        self:write(name, text)
    end
    return self
end

-- The file's text, or nil.
function Project:read(name)
    return read_file(self.path .. "/" .. name)
end

function Project:write(name, text)
    local folder = name:match("^(.*)/")
    if folder then
        assert(os.execute("mkdir -p " .. quote(self.path .. "/" .. folder)))
    end
    write_file(self.path .. "/" .. name, text)
end

-- Runs a shell command in the folder and gives {status, stdout, stderr}.
-- options: `input`, and `env`, in which false unsets a variable.
function Project:shell(command, options)
    options = options or {}
    write_file(self.root .. "/stdin", options.input or "")
    local steps = { "cd " .. quote(self.path), "unset ESLUA_CONFIG" }
    for name, value in pairs(options.env or {}) do
        steps[#steps + 1] = value and ("export %s=%s"):format(name, quote(value))
            or "unset " .. name
    end
    steps[#steps + 1] = ("{ %s\n} <../stdin >../stdout 2>../stderr"):format(command)
    local _, how, code = os.execute(table.concat(steps, " && "))
    return {
        status = how == "signal" and 128 + code or code,
        stdout = read_file(self.root .. "/stdout"),
        stderr = read_file(self.root .. "/stderr"),
    }
end

-- Runs the program with the list's items as arguments, and the options of `shell`.
-- One that hangs is killed after `timeout` seconds.
function Project:run(options)
    local program = assert(os.getenv("ESLUA"), "set ESLUA to the program's absolute path")
    local words = { "timeout --foreground -s KILL", options.timeout or 120, quote(program) }
    for _, word in ipairs(options) do
        words[#words + 1] = quote(word)
    end
    return self:shell(table.concat(words, " "), options)
end

-- The output and the log of what `shell` or `run` gave, which must have succeeded.
function project.output(result)
    if result.status ~= 0 then
        error(("status %d: %s%s"):format(result.status, result.stdout, result.stderr), 2)
    end
    return result.stdout, result.stderr
end

-- What SQLite's own client prints for that SQL, on main.db unless another file is named.
function Project:sqlite(sql, file)
    local client = "sqlite3 -init /dev/null -bail -cmd '.timeout 10000' -nullvalue NULL "
    return (project.output(self:shell(client .. quote(file or "main.db"), { input = sql })))
end

function Project:remove()
    assert(os.execute("rm -rf " .. quote(self.root)))
end
Project.__close = Project.remove

return project
