local db = require("spec.support.database")
local injuries = require("spec.support.faults.injuries")
local scenarios = require("spec.support.faults.scenarios")
local setup = require("spec.support.setup")
local sweep = require("spec.support.faults.sweep")

local WAYS = { "fail", "kill", "full", "quota" }
if db.has.server then
    table.move({ "cut", "lose_answer", "stall" }, 1, 3, #WAYS + 1, WAYS)
end

-- The sweeps that there is time for without $ESLUA_TEST_ALL_FAULTS.
local SPREAD = {
    optimised = {
        ["sqlite"] = {
            ["a transaction"] = "kill full quota",
            ["a list write"] = "kill full quota",
            ["a pipeline from a file"] = "fail",
            ["a purge into files"] = "full",
            ["a purge into another database"] = "kill",
            ["an anonymisation"] = "kill",
            ["a pipeline to a file"] = "kill full",
            ["a spooled cursor"] = "full quota",
            ["a job"] = "full",
        },
        ["postgres"] = {
            ["a transaction"] = "cut stall",
            ["a transfer"] = "lose_answer",
            ["a request"] = "kill",
        },
        ["odbc-mariadb"] = {
            ["a transaction"] = "lose_answer",
            ["a pipeline"] = "kill",
        },
    },
    sanitized = {
        ["sqlite"] = {
            ["a transaction"] = "fail",
            ["a pipeline to a file"] = "fail",
            ["a request"] = "fail",
        },
        ["postgres"] = { ["a list write"] = "fail" },
        ["odbc-mariadb"] = { ["a list upsert"] = "lose_answer" },
    },
}

local function is_chosen(name, way)
    local spread = SPREAD[injuries.sanitized and "sanitized" or "optimised"][setup.name] or {}
    return os.getenv("ESLUA_TEST_ALL_FAULTS") or (spread[name] or ""):find(way)
end

db.describe("sweeps:", function()
    for _, scenario in ipairs(scenarios) do
        for _, way in ipairs(WAYS) do
            if is_chosen(scenario.name, way) then
                it(("%s keeps its books, #%s"):format(scenario.name, way), function()
                    local runs = sweep.run(scenario, injuries[way])
                    -- Some work writes no file, or only a tiny one.
                    assert.is_true(runs > 0 or way == "full" or way == "quota")
                end)
            end
        end
    end
end)
