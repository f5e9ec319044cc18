local expect = require("spec.support.expect")
local project = require("spec.support.project")

local CONFIGURATION = 'databases: {main: {url: "sqlite:plant.db"}}\n'

-- What the script writes to standard error, when the process can have no more than 256 MiB of data.
local function refusal(script, files)
    local folder <close> = project.new { ["eslua.yaml"] = CONFIGURATION, ["job.lua"] = script }
    for name, text in pairs(files or {}) do
        folder:write(name, text)
    end
    local result = folder:shell(
        ('timeout -s KILL 120 prlimit --data=%d "$ESLUA" run job.lua'):format(256 << 20))
    assert.is_true(result.status == 1 or result.status == 2, result.status .. ": " .. result.stderr)
    return result.stderr
end

describe("under a memory cap", function()
    it("what does not fit in it fails", function()
        expect.contains(refusal('print(#("x"):rep(300 << 20))'), "not enough memory")
    end)

    local deep = "local t = {} for _ = 1, 100000 do t = { t } end "
    for _, case in ipairs {
        { "deep JSON", 'JSON.decode(("["):rep(5000000))', "100 levels" },
        { "JSON of one value too many", [[JSON.decode('["\\",[{"' .. (",[]"):rep(9999999) .. "]")]],
            "column 30000004: more than 10000000 values" },
        { "a deep table as JSON", deep .. "JSON.encode(t)", "100 levels" },
        { "a deep table in STATE", deep .. 'STATE.set("a", t)', "100 levels" },
        { "a decimal of a billion digits", 'DECIMAL("1e999999999")', "131072" },
        { "a decimal that keeps growing", "local d = DECIMAL(7) while true do d = d * d end",
            "131072" },
        { "a large context", 'DB_SET_PROCESS_PARAMS { A = ("x"):rep(2 << 20) }', "_ERR_LIMIT" },
        { "a CSV file of a million columns", 'CSV.rows("wide.csv")()', "4096",
            { ["wide.csv"] = ("a,"):rep(1000000) .. "a\n" } },
    } do
        it(case[1] .. " is refused", function()
            local message = refusal(case[2], case[4])
            expect.contains(message, "_ERR_LIMIT")
            expect.contains(message, case[3])
        end)
    end

    -- Each takes little memory in Lua, and a copy of its first part alone would pass the cap.
    local values = "local part, t = {}, {} for i = 1, 1000 do part[i] = i end "
        .. "for i = 1, 9900 do t[i] = part end "
    for _, excess in ipairs {
        { "too many values", values .. "t = { t, table.unpack(t, 1, 100) } ", "10000000 values" },
        { "many values and then too many levels", values .. "local first = t " .. deep
            .. "t = { first, t } ", "100 levels" },
        { "too much text", 'local t, text = {}, ("x"):rep(1 << 20) '
            .. "for i = 1, 257 do t[i] = text end ", "268435456 bytes" },
        { "too many NULLs in rows", 'local t, names = {}, {} '
            .. 'for i = 1, 1000 do names[i] = "null c" .. i end '
            .. 'local row = SQL_SELECT("main", "select " .. table.concat(names, ","))[1] '
            .. "for i = 1, 10000 do t[i] = row end ", "10000000 values" },
    } do
        it("a table with " .. excess[1] .. " is refused as JSON and in STATE", function()
            local message = refusal(excess[2] .. [[
                io.stderr:write(tostring(select(2, pcall(JSON.encode, t))), "\n")
                STATE.set("a", t)]])
            assert.equal(2, select(2, message:gsub("_ERR_LIMIT[^\n]*" .. excess[3], "")), message)
        end)
    end

    for _, use in ipairs {
        'CALL_ALL("any", "any", t, t)',
        'REQUEST("any", { t, t })',
        "PIPELINE { source = { t, t } }",
    } do
        it(use .. " refuses too many values", function()
            expect.contains(refusal(values .. use), "more than 10000000 values")
        end)
    end

    local aliases = { "a0: &a0 [x, x]" }
    for i = 1, 60 do
        aliases[i + 1] = ("a%d: &a%d [*a%d, *a%d]"):format(i, i, i - 1, i - 1)
    end
    for _, case in ipairs {
        { "deep YAML", "a: " .. ("["):rep(500000), "100 levels" },
        { "long YAML", ("# comment\n"):rep(200000), "1 MiB" },
        { "YAML whose aliases double 60 times", table.concat(aliases, "\n"), "aliases" },
    } do
        it(case[1] .. " is refused", function()
            expect.contains(refusal("", { ["eslua.yaml"] = CONFIGURATION .. case[2] }), case[3])
        end)
    end
end)
