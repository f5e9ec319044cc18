local config_file = require("spec.support.config_file")
local expect = require("spec.support.expect")
local project = require("spec.support.project")

local loads, problems, refuses = config_file.loads, config_file.problems, config_file.refuses
local main = config_file.main

describe("the configuration", function()
    it("reports all its problems, in the file's order", function()
        local report = problems([[
tables:
  t: {database: mian}
databases:
  main:
    url: ${NO_SUCH_VARIABLE}
    timeuot: 5s
    max_rows: many
    max_rows: 1
]])
        local lines = {}
        for line in report:gmatch("eslua%.yaml:(%d+):") do
            lines[#lines + 1] = line
        end
        assert.same({ "2", "5", "6", "7", "8" }, lines)
    end)

    it("stops at 100 problems", function()
        local keys = {}
        for i = 1, 5000 do
            keys[i] = "key" .. i .. ": 1"
        end
        local report = problems(table.concat(keys, "\n"))
        assert.equal(100, select(2, report:gsub("unknown key", "")))
        expect.contains(report, "more problems")
    end)

    it("is the file of -c, else of $ESLUA_CONFIG, with paths relative to it", function()
        local folder <close> = project.new({
            ["eslua.yaml"] = "scripts: usual",
            ["a/one.yaml"] = "scripts: ../lib",
            ["b/two.yaml"] = "",
        })
        local code = 'io.write(require("eslua.core").config().scripts)'
        local env = { ESLUA_CONFIG = "b/two.yaml" }
        assert.equal(folder.path .. "/b/scripts", folder:run({ "-e", code, env = env }).stdout)
        assert.equal(folder.path .. "/lib",
            folder:run({ "-c", "a/one.yaml", "-e", code, env = env }).stdout)
    end)
end)

describe("a database's settings", function()
    for _, case in ipairs({
        { "timeuot: 5s", "4:5", 'databases.main: unknown key "timeuot"; did you mean "timeout"?' },
        { "frobnicate: 1", "4:5", "here it can be url, user, password" },
        { "access: raed", "4:13", 'must be read or modify; did you mean "read"?' },
        { "access: none", "4:13", "must be read or modify" },
        { "password:", "4:14", "has no value" },
        { "user: [a]", "4:11", "must be text" },
        { "time_zone: Europe/Berln", "4:16", "Europe/Berlin" },
        { "timeout: 5m", "4:14", "ambiguous" },
        { "timeout: 30", "4:14", "units" },
        { "timeout: 0s", "4:14", "above zero" },
        { "slow: -1s", "4:11", "databases.main.slow" },
        { "max_rows: 0", "4:15", "must be 1 or more" },
        { "max_rows: 1.5", "4:15", "whole number" },
        { "max_rows: 1,000", "4:15", "whole number" },
        { 'max_rows: "5"', "4:15", "without quotes" },
        { "max_rows: 99999999999999999999", "4:15", "or less" },
        { "dialect: standard", "4:14", "only for an odbc: URL" },
        { "connections: 5", "4:18", "must be a mapping" },
        { "connections: {max: 0}", "4:24", "connections.max: must be 1 or more" },
        { "connections: {max: x, automatic: 20}", "4:24", "whole number" },
        { "connections: {automatic: 11}", "4:30", "no more than max, which is 10" },
        { "connections: {predefined: 3, max: 2}", "4:31", "no more than max, which is 2" },
        { "connections: {browser: 2, max: 2}", "4:28", "leave scripts a connection" },
        { "connections: {keepalive: 0s}", "4:30", "above zero" },
        { "connections: {wait: 0s}", "4:25", "above zero" },
    }) do
        it("cannot be " .. case[1], function()
            refuses(main(case[1]), case[2], case[3])
        end)
    end

    it("need a URL and a name without a colon", function()
        refuses("databases:\n  main:\n", "2:3", 'the key "url" is missing')
        refuses('databases:\n  "a:b": {url: "sqlite:a.db"}', "2:3", "colon")
    end)

    it("reach the actions", function()
        local folder <close> = project.new({ ["eslua.yaml"] = main("max_rows: 1") })
        local result = folder:run({ "-e", 'SQL_SELECT("main", "select 1 union select 2")' })
        expect.contains(result.stderr, "_ERR_DATABASE_ROWS_LIMIT")
    end)

    it("take a duration in any spelling", function()
        for _, duration in ipairs({ "500ms", "30s", "5min", "2h", "90d", "4w", "6mo", "5y",
            "5 years", "1.5h", "1h 30min" }) do
            assert.equal(1, #loads(main("timeout: " .. duration)).databases, duration)
        end
    end)

    it("let a small max stand alone", function()
        assert.equal(1, #loads(main("connections: {max: 1}")).databases)
        assert.equal(1, #loads(main("connections: {max: 4, browser: 3}")).databases)
    end)
end)

describe("a table's entry", function()
    local databases = [[
databases:
  main: {url: "sqlite:a.db"}
  erp: {url: "sqlite:b.db", access: read}
tables:
]]

    it("takes its name, database and access by default", function()
        local config = loads(databases .. "  a:\n  b: {database: erp, name: s.B}")
        local a, b = table.unpack(config.tables)
        assert.same({ "a", "main", "a", "modify" }, { a.entry, a.database, a.name, a.access })
        assert.same({ "b", "erp", "s.B", "read" }, { b.entry, b.database, b.name, b.access })
        assert.equal("eslua.yaml:6", b.place)
        local only = loads('databases: {erp: {url: "sqlite:b.db"}}\ntables: {a: {}}')
        assert.equal("erp", only.tables[1].database)
    end)

    it("takes every type word, and column names in any letter case", function()
        assert.equal(1, #loads(databases .. [[
  t:
    columns: {A: boolean, b: integer, c: float, d: decimal, e: text, f: blob, g: binary,
              h: time, i: date, j: other, k: any}
    key: [a]
]]).tables)
    end)

    it("is lowered by --read-only, which is no reason to refuse it", function()
        local config = loads(databases .. "  a: {access: modify}\n  b: {access: none}",
            { "--read-only" })
        assert.equal("read", config.databases[1].access)
        assert.same({ "read", "none" }, { config.tables[1].access, config.tables[2].access })
    end)

    for _, case in ipairs({
        { "t: {database: epr}", "5:17", 'no database "epr"; did you mean "erp"?' },
        { "t: {access: modify, database: erp}", "5:15", "more than its database's" },
        { "t: {access: read}\n  u: {name: T}", "6:3", "entry at eslua.yaml:5" },
        { "t: {key: [di], columns: {id: text}}", "5:13", 'did you mean "id"?' },
        { "t: {optional: [x], columns: {id: text}}", "5:18", "not among its columns" },
        { "t: {not_null: [x], columns: {id: text}}", "5:18", "not among its columns" },
        { "t: {optional: [ID], key: [id]}", "5:18", "part of the key" },
        { "t: {key: id}", "5:12", "must be a list" },
        { "t: {key: []}", "5:12", "must not be empty" },
        { "t: {key: [a, a]}", "5:16", "item 2 repeats item 1" },
        { "t: {key: [[a]]}", "5:13", "tables.t.key[1]: must be text" },
        { "t: {columns: {id: intger}}", "5:21", 'did you mean "integer"?' },
        { '"erp:t": {}', "5:3", "colon" },
    }) do
        it("cannot be " .. case[1]:gsub("\n", ""), function()
            refuses(databases .. "  " .. case[1], case[2], case[3])
        end)
    end

    it("cannot list columns without bounds", function()
        local names = {}
        for i = 1, 2001 do
            names[i] = "c" .. i
        end
        local list, types = table.concat(names, ", "), table.concat(names, ": any, ") .. ": any"
        refuses(databases .. "  t: {key: [" .. list .. "]}", "5:12", "at most 2000 items")
        refuses(databases .. "  t: {columns: {" .. types .. "}}", "5:16", "at most 2000 keys")
    end)

    it("is not blamed for a fault in the databases", function()
        refuses("databases: [main]\ntables: {t: {}}", "1:12", "must be a mapping")
    end)

    it("must name its database where there is no main", function()
        refuses(databases:gsub("main", "crm") .. "  t:", "5:3", 'needs the key "database"')
    end)
end)

describe("a variable", function()
    local function expand(text, env)
        return loads(main() .. "\ntables:\n  t:\n    name: " .. text, { env = env }).tables[1].name
    end

    it("is replaced, or its default is", function()
        assert.equal("a-1-b-c-", expand("a-${X}-${UNSET:-b}-${EMPTY:-c}-${EMPTY}",
            { X = "1", EMPTY = "" }))
    end)

    it("can be escaped, and leaves other dollar signs alone", function()
        assert.equal("${X} $X $$ $", expand("$${X} $X $$ $", { X = "1" }))
    end)

    it("cannot change the file's structure", function()
        local value = 'a"\n    access: none # ${Y} {[*'
        assert.equal(value, expand("${X}", { X = value }))
    end)

    it("can give a number, also in quotes", function()
        local yaml = main('connections: {max: "${N}", predefined: 4}')
        refuses(yaml, "4:44", "max, which is 3", { env = { N = "3" } })
    end)

    it("must be set and well formed", function()
        refuses("scripts: ${NO_SUCH_VARIABLE}", "1:10", "NO_SUCH_VARIABLE is not set")
        for _, text in ipairs({ "${", "${}", "${A", "${A-b}", "${1}", "${A:-${B}}" }) do
            refuses("scripts: " .. text, "1:10", "write $${")
        end
    end)
end)
