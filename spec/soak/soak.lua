-- One server under every kind of work at once, while it is reloaded and its databases restart.
local books = require("spec.soak.books")
local Callers = require("spec.soak.callers")
local clients = require("spec.soak.clients")
local Console = require("spec.support.console")
local plant = require("spec.soak.plant")
local project = require("spec.support.project")
local socket = require("socket")

local Soak = {}
Soak.__index = Soak

local TURN_PAUSE = 0.25
local PATIENCE = 90 -- Seconds after which something counts as hanging.
local SERVERS = { "postgres", "mariadb" }

function Soak:take_turn()
    self.callers:take_turn()
    self.on_turn()
    DELAY(TURN_PAUSE)
end

-- `lacking` says what has still to happen, if anything. `pass_time` is called in between.
local function await(lacking, pass_time)
    local deadline = socket.gettime() + PATIENCE
    for what in lacking do
        assert(socket.gettime() < deadline, "this never happened: " .. what)
        if pass_time then pass_time() else DELAY(0.3) end
    end
end

-- Runs a shell command while the callers go on, and gives its exit status.
function Soak:meanwhile(command)
    local status = self.site.folder.path .. "/status"
    os.remove(status)
    local _ <close> = assert(io.popen(("%s; echo $? >%s"):format(command, project.quote(status))))
    await(function() return not tonumber(self.site:read("status")) and command or nil end,
        function() self:take_turn() end)
    return tonumber(self.site:read("status"))
end

function Soak:command(arguments)
    return self:meanwhile(('(cd %s && timeout -s KILL %d "$ESLUA" %s >>commands.out 2>&1)')
        :format(project.quote(self.site.folder.path), PATIENCE, arguments))
end

function Soak:restart(server)
    assert(self:meanwhile('tools/servers restart "$ESLUA_TEST_SERVERS" ' .. server) == 0)
    self.restarts = self.restarts + 1
end

function Soak:reload(file, pattern, replacement, expected_status)
    self.site:write(file, (self.site:read(file):gsub(pattern, replacement)))
    local status = self:command("reload")
    assert(status == expected_status, "a reload ended with status " .. status)
    self.reloads = self.reloads + 1
end

local DISTURBANCES = {
    function(self) self:restart("postgres") end,
    -- The clerks are opened again.
    function(self) self:reload("scripts/clerk.lua", "$", "\n", 0) end,
    -- Either may find the server in its way. The second rewrites the SQLite file, which the server
    -- would put off for hours, keeping the audit records that ask for it.
    function(self)
        assert(self:command("jobs run busy") <= 1)
        assert(self:command("housekeep sqlite_entry") <= 1)
    end,
    function(self) self:restart("mariadb") end,
    -- A bad one, and then one that gives each database a new pool.
    function(self)
        self:reload("eslua.yaml", "slow: ", "sloow: ", 2)
        self:reload("eslua.yaml", "sloow: %d+", "slow: " .. 10 + self.reloads, 0)
    end,
}

-- Each disturbance once, spread over at least that many seconds.
function Soak:round(seconds)
    local start = socket.gettime()
    for i = 1, #DISTURBANCES + 1 do
        while socket.gettime() < start + seconds * i / (#DISTURBANCES + 1) do
            self:take_turn()
        end
        if DISTURBANCES[i] then DISTURBANCES[i](self) end
    end
end

local WRITERS = { "job", "helper", "clerk", "http", "socket" }

-- Every job has to succeed again, and every writer to commit again to each database.
function Soak:await_recovery()
    local before = books.journal(self.site).postings
    local idle_jobs = ("select job from eslua_jobs where coalesce(last_success, 0) < %d"
        .. " and job not in ('overdue', 'minutely')"):format(socket.gettime() * 1e6 // 1)
    await(function()
        local committed = {}
        for id, posting in pairs(books.journal(self.site).postings) do
            if not before[id] and books.verdict(posting) == "acknowledged" then
                committed[posting.writer .. " to " .. posting.database] = true
            end
        end
        for _, writer in ipairs(WRITERS) do
            for _, database in ipairs(clients.DATABASES) do
                local pair = writer .. " to " .. database
                if not committed[pair] then return "a posting of " .. pair end
            end
        end
        local idle = clients.rows(self.site.folder, self.state, idle_jobs)[1]
        return idle and "a success of the job " .. idle[1]
    end, function()
        for _ = 1, 5 do self:take_turn() end
    end)
end

-- With no new postings, all that is under way has to arrive, and the handlers to hear of it.
function Soak:await_rest()
    local folder = self.site.folder
    self.callers:hang_up()
    self.site:write("closed")
    await(function()
        local seen = books.journal(self.site).seen
        for _, database in ipairs(clients.DATABASES) do
            if clients.count(folder, database, { "entry", "outbox where flag = 0" }) > 0 then
                return "the last transfer and purge of " .. database
            end
            if seen[database] ~= clients.number(folder, database,
                    "select sum(postings) from account") then
                return "a handler's call after the last change of " .. database
            end
        end
        return FILES(folder.path .. "/in/*")[1]
    end)
    await(function()
        local held = self.console:call("chief", "status").connection
        return held and held[1] and "the return of the connection that " .. held[1].holder .. " has"
    end)
end

function Soak:stop()
    local server = self.console.server
    server:signal("TERM")
    await(function()
        local file <close> = assert(io.open("/proc/" .. server.id .. "/stat"))
        return not file:read("a"):find(") Z ", 1, true) and "the server's end" or nil
    end)
    assert(self.site.finish(server) == 0, "the server did not end well")
    assert(not server:output():find("abandoned"), "an instance was abandoned")
    for _, name in ipairs(SERVERS) do
        await(function()
            return clients.sessions(self.site.folder, name) > 0
                and "the end of the sessions on " .. name or nil
        end)
    end
end

-- Ends the soak. Raises if something hangs, and else gives what books.check does.
function Soak:finish()
    self:await_recovery()
    self:await_rest()
    self:stop()
    return books.check(self.site)
end

function Soak:__close(failure)
    self.console:__close(failure)
end

-- `state` is "sqlite" or "postgres". The servers' databases must be empty.
function Soak.start(state)
    local scratch <close> = project.new()
    for _, server in ipairs(SERVERS) do
        clients.rows(scratch, server, plant.schema(server))
    end
    local console = Console.new(plant.configuration(state),
        { scripts = plant.scripts, sql = "pragma journal_mode = wal;" .. plant.schema("sqlite") })
    return setmetatable({
        console = console,
        site = console.site,
        state = state == "sqlite" and "state" or state,
        callers = Callers.new(console),
        on_turn = function() end,
        restarts = 0,
        reloads = 0,
    }, Soak)
end

return Soak
