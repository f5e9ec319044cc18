-- A site whose server has people, procedures and tokens, and the clients that call it.
local lfs = require("lfs")
local project = require("spec.support.project")
local site = require("spec.support.site")
local wire = require("spec.support.wire")

local api = {}

local Api = {}
Api.__index = Api

api.tokens = {
    reader = "reader-0123456789abcdef",
    writer = "writer-0123456789abcdef",
    erp = "erp-0123456789abcdef",
}

local TOKENS = ([[{
    reader: {token: %s},
    writer: {token: %s, access: modify},
    erp: {token: %s, access: modify, procedures: [list_people]}}]])
    :format(api.tokens.reader, api.tokens.writer, api.tokens.erp)

local CONFIGURATION = [[
databases:
  main: {url: "sqlite:main.db", queue: {queue}}
tables: {tables}
serve: {grace: {grace}}
http:
  listen: {listen}
  tokens: {tokens}
  {more}
types:
  age: {type: integer, minimum: 0}
  salary: {type: number}
  "a tree": {type: array, items: {$ref: "#/$defs/a tree"}}
procedures:
  list_people:
    description: Names of people
    request: {type: object, properties: {MinAge: {$ref: "#/$defs/age"}}}
    response: {type: array, items: {type: string}}
    sql: select name from people where age >= coalesce(:MinAge, 0) order by name
  age_of:
    request:
      type: object
      required: [name]
      properties: {name: {$ref: "#/$defs/name"}, not: {const: {$defs: data}}}
      $defs: {name: {type: string, maxLength: 20}}
    response: {$ref: "#/$defs/age"}
    sql: select age from people where name = :name
  add_person:
    kind: update
    request:
      type: object
      properties:
        name: {$ref: "#/$defs/name"}
        age: {$ref: "#/$defs/age"}
        pay: {$ref: "#/$defs/salary"}
        kin: {$ref: "#/$defs/a tree"}
      $defs: {name: {type: string, minLength: 1}}
    sql: insert into people values (:name, :age)
  bad_sql: {sql: select hidden_column from people where 'hidden text' = name}
  echo: {lua: echo.lua}
  bulky:
    response: {type: string}
    sql: select hex(zeroblob(50000))
  slow: {lua: slow.lua}
  slow_add: {lua: slow_add.lua, kind: update}
  {procedures}
]]

local SCRIPTS = {
    echo = "return function(params) return params end",
    slow = [[return function(params) note("began") hold(params.gate) return params.gate end]],
    slow_add = [[return function(params)
        DBS_INSERT("people", { name = params.gate, age = 1 })
        note("began") hold(params.gate)
    end]],
}

local DEFAULTS = { queue = 1000, tables = "{people: {}, absent: {}, closed: {access: none}}",
    grace = "30s", listen = "127.0.0.1:0", tokens = TOKENS, more = "", procedures = "" }

api.TLS = "tls: {certificate: cert.pem, key: key.pem}"

-- `settings` replace some of DEFAULTS.
function Api:configure(settings)
    self.site:configure((CONFIGURATION:gsub("{(%l+)}",
        function(name) return settings[name] or DEFAULTS[name] end)))
end

function Api:shell(command, options)
    return (project.output(self.site.folder:shell(command, options)))
end

function Api:sql(text) return self.site.folder:sqlite(text) end

function Api:make_certificate()
    self:shell("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
        .. "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem")
end

function Api:start(wrapper)
    self.server = self.site:serve(wrapper)
    self.url, self.port = self.server:output():match("listening on (%S+:(%d+))")
    return self
end

function Api:reload(settings)
    self:configure(settings)
    return self.site:run { "reload" }
end

function api.prepare(settings)
    local self = setmetatable({ site = site.new("", SCRIPTS) }, Api)
    self:configure(settings or {})
    self:sql("create table people (name text primary key, age integer);"
        .. "insert into people values ('Ann', 34), ('Jim', 19)")
    if settings and settings.more == api.TLS then
        self:make_certificate()
    end
    return self
end

function api.serve(settings) return api.prepare(settings):start() end

function Api:__close(failure) getmetatable(self.site).__close(self.site, failure) end

local function secret_of(who) return api.tokens[who] or who end

-- {status, body, json}, and curl's own exit status as `exit`. With a body it is a POST.
function Api:curl(who, path, body, options)
    local result = self.site.folder:shell(table.concat({
        "curl -q -s --noproxy '*' --max-time 60 -w '\\n%{http_code}'",
        self.url:find("^https") and "--cacert cert.pem" or "",
        who and "-H " .. project.quote("Authorization: Bearer " .. secret_of(who)) or "",
        body and "--data-binary @-" or "", options or "", project.quote(self.url .. path),
    }, " "), { input = body })
    local text, status = result.stdout:match("^(.*)\n(%d+)$")
    return { exit = result.status, status = tonumber(status), body = text,
        json = text:find("^{") and JSON.decode(text) }
end

function Api:call(who, name, params) return self:curl(who, "/rpc/" .. name, params or "") end

-- The value of a series, or nil.
function Api:metric(series)
    local page = self:curl("writer", "/metrics").body
    return tonumber(page:match("\n" .. series:gsub("%p", "%%%0") .. " (%S+)"))
end

-- Runs the steps of websocket_client.py, and gives what it heard.
function Api:converse(who, steps)
    local output = self:shell(table.concat({
        "/usr/bin/python3 -B",
        project.quote(lfs.currentdir() .. "/spec/support/websocket_client.py"),
        self.url:gsub("^http", "ws") .. "/ws", secret_of(who),
        self.url:find("^https") and "cert.pem" or nil,
    }, " "), { input = table.concat(steps, "\n") })
    local heard = {}
    for line in output:gmatch("[^\n]+") do
        heard[#heard + 1] = JSON.decode(line)
    end
    return heard
end

-- A request's head, with these further lines.
function api.head(who, request, ...)
    return table.concat({ request .. " HTTP/1.1", "Host: test",
        "Authorization: Bearer " .. secret_of(who), ... }, "\r\n") .. "\r\n\r\n"
end

function Api:connect() return wire.connect(self.port) end

-- Sends a call, and leaves its answer to be read from the link.
function Api:begin(who, name, params)
    return self:connect()
        :send(api.head(who, "POST /rpc/" .. name, "Content-Length: " .. #params) .. params)
end

api.HANDSHAKE = { "Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13",
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==" }

function Api:socket(who)
    local link = self:connect():send(api.head(who, "GET /ws", table.unpack(api.HANDSHAKE)))
    local status = link:response().status
    assert(status == 101, "the handshake got " .. status)
    return link
end

-- The last message of an answer.
function api.complaint(answer) return answer.messages[#answer.messages] end

return api
