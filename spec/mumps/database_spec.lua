-- A MUMPS database in the configuration, and in the commands.
local background = require("spec.support.background")
local expect = require("spec.support.expect")
local lfs = require("lfs")
local mumps = require("spec.support.mumps")
local project = require("spec.support.project")
local site = require("spec.support.site")

describe("a MUMPS database", function()
    local system

    setup(function()
        system = mumps.new("local", "spec/mumps/trial.m", "scripts/people/people.m")
    end)
    teardown(function() system:remove() end)

    it("lists the example's people as SQL does", function()
        system:witness("do load^people")
        local folder <close> = project.new { ["ask.lua"] = [[
            local name = ...
            print(JSON.encode {
                REQUEST(name, { MinAge = 18, MaxAge = 40 }), REQUEST(name, { MinAge = 30 }),
                REQUEST(name, { MaxAge = 20 }), REQUEST(name, NULL),
                REQUEST(name, { MinAge = 90 }) })]] }
        local function run(...)
            local result = folder:run { "-c", lfs.currentdir() .. "/config/people.yaml", "run",
                env = { PEOPLE_DB = "sqlite:" .. folder.path .. "/people.db",
                    PEOPLE_M = system.path .. "/enter mumps -run eslua" }, ... }
            assert(result.status == 0, result.stderr)
            return result.stdout
        end
        run("people/load")
        local answers = run("ask.lua", "people_by_mumps")
        assert.equal('[["Bob","Jim"],["Bob","Sue"],["Ann"],["Ann","Bob","Jim","Sue"],[]]\n',
            answers)
        assert.equal(run("ask.lua", "people_by_sql"), answers)
    end)

    it("is refused where it is declared wrongly", function()
        local remote = 'url: "mumps+ssh://127.0.0.1", command: x'
        for _, case in ipairs {
            { 'needs the key "command"', 'url: "mumps:"' },
            { "a MUMPS URL is", 'url: "mumps://127.0.0.1", command: x' },
            { "a MUMPS URL is", 'url: "mumps+ssh://-oName=x", command: x' },
            { "a MUMPS URL is", 'url: "mumps+ssh://127.0.0.1/path", command: x' },
            { "not with a password", 'url: "mumps+ssh://me:hush@127.0.0.1", command: x' },
            { "user's name", remote .. ", user: -x" },
            { "db.password: is not for MUMPS", remote .. ", password: hush" },
            { "db.key: is not for a mumps: URL", 'url: "mumps:", command: x, key: k' },
            { "connections.max: is not for MUMPS", remote .. ", connections: {max: 2}" },
            { "db.context: is not for MUMPS", remote .. ", context: true" },
            { "db.channels: is only for a mumps:", 'url: "sqlite:a.db", channels: 2' },
            { "has no mumps:", 'url: "sqlite:a.db"', "mumps: a^b" },
            { "p.sql: database db is MUMPS", remote, "sql: select 1" },
            { "p.call: database db is MUMPS", remote, "call: f" },
            { "must be label^routine", remote, "mumps: a^b(1)" },
            { "must be label^routine", remote, 'mumps: "a^b\\n"' },
        } do
            local folder <close> = project.new { ["eslua.yaml"] =
                ("databases: {db: {%s}}\n"):format(case[2])
                .. (case[3] and ("procedures: {p: {%s}}"):format(case[3]) or "") }
            local result = folder:run { "-e", "" }
            assert.equal(2, result.status, case[1])
            expect.contains(result.stderr, case[1])
            expect.lacks(result.stderr, "hush")
        end
    end)

    it("refuses SQL and tables, without starting M", function()
        assert.same({}, system:run([[
            local wrong = {}
            for name, action in pairs {
                value = function() SQL_VALUE("legacy", "select 1") end,
                direct = function() SQL_EXEC_DIRECT("legacy", "begin") end,
                prepare = function() SQL_PREPARE("legacy", "select 1") end,
                read = function() DBS_READ("people") end,
                insert = function() DBS_INSERT("people", { name = "Jim" }) end,
                tables = function() DB_TABLES("legacy") end,
                lookup = function() DBS_LOOKUP("people", { 1 }) end,
                transaction = function()
                    DB_TRANSACTION("legacy", function() DBS_DELETE("people", 1) end)
                end,
                url = function() SQL_CONNECT("mumps:") end,
            } do
                local _, problem = pcall(action)
                if not tostring(problem):find("_ERR_BAD_ARGUMENT: .*MUMPS.* no SQL") then
                    wrong[#wrong + 1] = name .. ": " .. tostring(problem)
                end
            end
            return wrong]], { command = "false" }))
    end)

    it("is checked with its routines, of which none is run", function()
        local folder <close> = system:project(nil, [[
  no_label: {mumps: absent^trial}
  no_routine: {mumps: ^absent}
  whole: {mumps: ^trial}
  load: {mumps: load^people, kind: update}
tables: {people: {}}
]])
        system:witness("kill ^people")
        local result = folder:run { "check" }
        assert.equal(1, result.status)
        for _, line in ipairs {
            "ok +database +legacy +mumps:", "ok +procedure +echo", "ok +procedure +whole",
            "ok +procedure +load", "no_label[^\n]*M has no absent^trial",
            "no_routine[^\n]*M has no ^absent", "table +people[^\n]*is MUMPS",
        } do
            assert.matches(line, result.stdout)
        end
        assert.equal("0", system:witness("write $data(^people)"))

        local broken <close> = system:project { command = "echo no such profile >&2" }
        assert.matches("database +legacy[^\n]*cannot start M[^\n]*no such profile",
            broken:run { "check" }.stdout)
    end)

    it("is out of the specs' reach, unless they have one of their own", function()
        local function run_spec(test)
            local folder <close> = system:project({ command = "touch reached; ${UNSET}" }, test)
            folder:write("spec/echo_spec.lua",
                'it("echoes", function() assert.equal("a", REQUEST("echo", { text = "a" })) end)')
            local result = folder:run { "test" }
            assert.is_nil(folder:read("reached"))
            return result.status, result.stdout .. result.stderr
        end
        expect.contains(select(2, run_spec()), "give it a url and a command under test.databases")
        expect.contains(select(2, run_spec('test: {databases: {legacy: "mumps:"}}')),
            "needs a `command`")
        assert.equal(0, run_spec(("test: {databases: {legacy: %s}}"):format(system:entry())))
    end)

    it("leaves no process behind that outlives its shell and ignores SIGTERM", function()
        local command = ("(trap '' TERM; exec sleep 60) & echo $! >%s/stubborn; "
            .. "%s/enter mumps -run eslua"):format(system.path, system.path)
        local folder <close> = project.new()
        folder:write("eslua.yaml", "procedures: {size: {mumps: size^trial}}\n"
            .. ("databases: {legacy: %s}"):format(system:entry { command = command, channels = 1 }))
        assert.equal(0, folder:run({ "request", "size", '{"text": "a"}' }).status)
        local id = system.folder:read("stubborn"):match("%d+")
        expect.eventually(function() return background.has_ended(id) end, "its end")
    end)

    it("shows its channels in the status, and keeps them until a reload changes it", function()
        local function configuration(channels)
            return ([[
                databases: {legacy: %s}
                procedures: {query: {mumps: run^trial}}
                jobs: {ask: {on_file: {glob: "in/*", quiet: 10ms}, script: ask.lua}}
            ]]):format(system:entry { channels = channels })
        end
        local plant <close> = site.new(configuration(1),
            { ask = 'note(REQUEST("query", { code = "write ScalarInt_$job" }))' })
        local function ask(number)
            plant:write("in/" .. number)
            return plant:await_notes(number)[number]
        end
        local function await_idle(count)
            plant:eventually(function()
                for _, row in ipairs(plant:report("status")) do
                    if row.kind == "database" then
                        return row.connections == count and row.idle == count
                    end
                end
            end, count .. " idle channels")
        end
        plant:serve()
        await_idle(1)
        local first = ask(1)
        plant:report("reload")
        assert.equal(first, ask(2))
        plant:configure(configuration(2))
        plant:report("reload")
        await_idle(2)
        assert.not_equal(first, ask(3))
        plant:eventually(function() return background.has_ended(first) end, "its end")
    end)
end)
