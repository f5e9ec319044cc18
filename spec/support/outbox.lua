-- A project whose transfer `send` takes an outbox in `main` to a table without a key in `erp`, and
-- the means to look at both from this process.
local archive = require("spec.support.archive")
local assert = require("luassert")

local Outbox = {}
Outbox.__index = Outbox

function Outbox:drop_tables()
    self.source:run("drop table if exists outbox; drop table if exists eslua_pauses")
    self.target:run("drop table if exists orders")
end

-- `from` and `to` are kinds of database, as for an archive.
local function new(from, to)
    local ends = archive.new(from, to)
    local self = setmetatable(
        { ends = ends, folder = ends.folder, source = ends.source, target = ends.target }, Outbox)
    self:drop_tables()
    self.source:run([[create table outbox (id integer primary key, amount integer,
        flag integer default 0, failures integer, why varchar(200))]])
    self.target:run("create table orders (id integer, amount integer check (amount >= 0))")
    self:configure {}
    return self
end

-- options: `source`, in place of the mark; `more` keys of the transfer; `yaml` at the end; and
-- `relayed`, one of the sides.
function Outbox:configure(options)
    local function entry(side) return archive.database_entry(side, options.relayed) end
    self.folder:write("eslua.yaml", ([[
databases: {main: %s, erp: %s}
transfers:
  send: {source: {table: outbox, %s}, target: {table: "erp:orders"}, %s}
%s
]]):format(entry(self.source), entry(self.target),
        options.source or "mark: {column: flag, errors: failures, error_text: why}",
        options.more or "", options.yaml or ""))
end

-- Each row's amount is its id.
function Outbox:add(first, last)
    local values = {}
    for id = first, last do
        values[#values + 1] = ("(%d, %d)"):format(id, id)
    end
    self.source:run("insert into outbox (id, amount) values " .. table.concat(values, ", "))
end

function Outbox:try(...) return self.folder:run { "transfer", "send", ... } end

function Outbox:run(...)
    local result = self:try(...)
    assert.equal(0, result.status, result.stdout .. result.stderr)
    return result
end

function Outbox:__close()
    self:drop_tables()
    self.ends:__close()
end

return { new = new }
