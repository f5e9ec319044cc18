-- The configured pipelines, for `eslua check`. No query is run, and no file is read.
local Findings = require("eslua.findings")
local core = require("eslua.core")
local definitions = require("eslua.pipeline.definition")
local design = require("eslua.pipeline.design")
local maps = require("eslua.maps")

---@param label string
---@param reach eslua.Reaches
---@return eslua.PipeTable?
local function find(label, reach)
    local database = core.locate(label).database
    if reach[database] == "down" then
        error(Findings.why_unchecked(database, "down"), 0)
    elseif reach[database] == "up" then
        ---@type boolean, any
        local found, described = pcall(core.structure, database, label)
        return found and described
            or described.code ~= _ERR_NOT_FOUND and error(described, 0)
            or nil
    end
end

---@param name string
---@param reach eslua.Reaches
---@return string? warning
local function check_pipeline(name, reach)
    local definition = definitions.read(name)
    local source, target, mode = definition.source, definition.target, definition.mode
    local from = source.table
        and (find(source.table, reach) or error("there is no table " .. source.table, 0))
    if source.sql then
        core.locate(source.database and source.database .. ":" or "")
    end
    local existing = target.table and find(target.table, reach)
    local kept = mode ~= "create" and mode ~= "replace" and existing or nil
    if target.table and core.locate(target.table).access ~= "modify" then
        error("the target may only be read", 0)
    elseif target.table and not existing and mode ~= "create" and mode ~= "replace" then
        error("there is no table " .. target.table, 0)
    elseif kept and mode == "update" and not (target.key or kept.key)[1] then
        error("the mode update needs a key", 0)
    end
    local plan = from and design.plan({ from = from, kept = kept }, definition.columns or {})
    if plan and kept then
        design.fit(plan, kept, false)
    end
    if plan and target.key then
        design.given_key(plan, target.key)
    end
    return existing and mode == "create" and "its target exists, so the mode create would fail"
        or nil
end

---@param findings eslua.Findings
---@param _ eslua.Config
---@param reach eslua.Reaches
local function check(findings, _, reach)
    for _, name in ipairs(maps.sorted_keys(definitions.configured())) do
        findings:judge("pipeline", name, check_pipeline, reach)
    end
end

---@type eslua.ObjectsModule
return { check = check }
