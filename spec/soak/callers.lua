-- The programs and people that call a soak's server. They write to the journal as its scripts do.
local api = require("spec.support.api")
local clients = require("spec.soak.clients")
local wire = require("spec.support.wire")

local Callers = {}
Callers.__index = Callers

function Callers:note(...)
    local file <close> = assert(io.open(self.console.site.folder.path .. "/notes", "a"))
    file:write(table.concat({ ... }, " ") .. "\n")
end

-- `send` gets a call, and gives its answer if it has waited for one.
function Callers:post(writer, database, send)
    local id = writer .. "-" .. self.turn
    self:note("try", id, database, writer)
    local answer = send { name = "post_" .. database, params = { database = database, id = id } }
    if answer then
        self:note("outcome", id, answer.ok and "done" or api.complaint(answer).code)
    end
end

function Callers:begin(call)
    local body = JSON.encode(call.params)
    return wire.connect(self.console.port):send(
        api.head(self.secret, "POST /rpc/" .. call.name, "Content-Length: " .. #body) .. body)
end

function Callers:over_http(call)
    local link <close> = self:begin(call)
    return JSON.decode(link:response().body)
end

function Callers:over_socket(message)
    if not self.socket then
        self.socket = wire.connect(self.console.port)
            :send(api.head(self.secret, "GET /ws", table.unpack(api.HANDSHAKE)))
        assert(self.socket:response().status == 101, "a WebSocket was refused")
    end
    message.id = self.turn
    local answer = self.socket:ask(message)
    while answer.reason do -- News of a watched table.
        answer = self.socket:hear()
    end
    assert(not answer.closed, "the server closed a WebSocket")
    return answer
end

function Callers:hang_up()
    if self.socket then
        self.socket.tcp:close()
        self.socket = nil
    end
end

local CONSOLE_ROUTES = { "page", "count", "jobs", "runs", "run_job", "status", "audit", "due" }

-- Each is called every so many turns, with the database whose turn it is.
local HABITS = {
    { 2, function(self, database)
        self:post("http", database, function(call) return self:over_http(call) end)
    end },
    { 2, function(self, database)
        self:post("socket", database, function(call) return self:over_socket(call) end)
    end },
    { 1, function(self, database)
        local answer = self:over_http { name = "total_" .. database, params = {} }
        assert(not answer.ok or answer.result == 0, "a query saw half a posting")
    end },
    { 10, function(self, database)
        self:post("impatient", database, function(call)
            local _ <close> = self:begin(call)
            DELAY(math.random() / 100)
        end)
    end },
    { 10, function(self, database)
        self.console.site:write("file", database)
        local path = self.console.site.folder.path
        assert(os.rename(path .. "/file", path .. "/in/" .. self.turn))
    end },
    { 5, function(self, database)
        local route = CONSOLE_ROUTES[self.turn // 5 % #CONSOLE_ROUTES + 1]
        local status, answer =
            self.console:try("chief", route, { table = database .. "_account", job = "busy" })
        -- A database may be down, or the job running.
        assert(status == 200 or status == 503 or route == "run_job",
            ("the console's %s gave %d: %s"):format(route, status, answer.text))
    end },
    { 20, function(self, database)
        self:hang_up()
        self:over_socket { watch = database .. "_account" }
        self.console:call(self.console:log_in("reader"), "logout")
    end },
}

function Callers:take_turn()
    self.turn = self.turn + 1
    for _, habit in ipairs(HABITS) do
        if self.turn % habit[1] == 0 then
            habit[2](self, clients.DATABASES[self.turn % #clients.DATABASES + 1])
        end
    end
end

function Callers.new(console)
    console.site:write("in/.keep")
    return setmetatable({ console = console, secret = console.secret("editor"), turn = 0 }, Callers)
end

return Callers
