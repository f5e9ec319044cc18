-- The declared procedures, for `eslua check`. None of them is run.
local Findings = require("eslua.findings")
local core = require("eslua.core")
local failure = require("eslua.failure")

---@param procedure eslua.Procedure
---@param reach eslua.Reach?
---@return string? problem
local function find_problem(procedure, reach)
    if procedure.backend == "lua" then
        return nil -- its script is checked with the others
    elseif reach ~= "up" then
        return Findings.why_unchecked(procedure.database, reach)
    end
    local sound, problem = pcall(core.probe_procedure, procedure.name)
    return not sound and failure.brief(problem) or nil
end

---@param findings eslua.Findings
---@param _ eslua.Config
---@param reach eslua.Reaches
local function check(findings, _, reach)
    for _, procedure in ipairs(core.procedures()) do
        local problem = find_problem(procedure, reach[procedure.database])
        if problem then
            findings:problem("procedure", procedure.name, procedure.place .. ": " .. problem)
        else
            findings:ok("procedure", procedure.name, procedure.kind .. ", " .. procedure.backend)
        end
    end
end

---@type eslua.ObjectsModule
return { check = check }
