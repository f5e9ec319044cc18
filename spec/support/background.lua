-- The program, running in a project's folder while the spec goes on.
local expect = require("spec.support.expect")
local project = require("spec.support.project")

local Process = {}
Process.__index = Process

local started = 0

-- What it has printed and logged so far.
function Process:output()
    return self.folder:read(self.name .. ".out") or ""
end

-- Waits for `text`, past the place where the last one was found.
function Process:await(text)
    local found, problem = pcall(expect.eventually, function()
        local _, last = self:output():find(text, self.read_to + 1, true)
        self.read_to = last or self.read_to
        return last
    end, text)
    assert(found, ("%s\n%s"):format(problem, self:output()))
end

function Process:signal(name)
    os.execute(("kill -%s %d"):format(name, self.id))
end

function Process:stop()
    if self.pipe then
        self:signal("TERM")
        self.pipe:close()
        self.pipe = nil
    end
end
Process.__close = Process.stop

-- `variables` are words such as "NAME=value".
local function start(folder, arguments, variables)
    started = started + 1
    local name = "process-" .. started
    local command = 'cd %s && echo $$ && exec env %s "$ESLUA" %s </dev/null >%s.out 2>&1'
    local pipe = assert(io.popen(
        command:format(project.quote(folder.path), variables or "", arguments, name)))
    local process = { folder = folder, name = name, pipe = pipe, id = pipe:read("n"), read_to = 0 }
    return setmetatable(process, Process)
end

-- An orphan stays in /proc until the system gets round to it.
local function has_ended(id)
    local file <close> = io.open(("/proc/%s/stat"):format(id))
    return (file and file:read("a") or ") Z"):find("%) Z") ~= nil
end

return { start = start, has_ended = has_ended }
