-- The report of `eslua check`.
local text = require("eslua.text")

---@class eslua.Findings: eslua.Report
---@field problems integer
local Findings = {}
Findings.__index = Findings

---@return eslua.Findings
function Findings.new()
    local columns = { "status", "kind", "name", "message" }
    return setmetatable({ columns = columns, rows = {}, problems = 0 }, Findings)
end

---@param kind string
---@param name? string
---@param message? string
function Findings:ok(kind, name, message)
    table.insert(self.rows, { status = "ok", kind = kind, name = name, message = message })
    self.summary = self.summary or "No problems."
end

---@param kind string
---@param name? string
---@param message string
function Findings:problem(kind, name, message)
    table.insert(self.rows, { status = "problem", kind = kind, name = name, message = message })
    self.problems = self.problems + 1
    self.summary = text.count(self.problems, "problem") .. "."
end

---@param kind string
---@param name? string
---@param message string
function Findings:warning(kind, name, message)
    table.insert(self.rows, { status = "warning", kind = kind, name = name, message = message })
end

---Notes a problem if `check` raises one, and a warning if it returns one.
---@param kind string
---@param name string
---@param check fun(name: string, reach: eslua.Reaches): string?
---@param reach eslua.Reaches
function Findings:judge(kind, name, check, reach)
    local sound, remark = pcall(check, name, reach)
    local note = not sound and self.problem or remark and self.warning or self.ok
    note(self, kind, name, remark and require("eslua.failure").brief(remark))
end

---@param database string
---@param reach? eslua.Reach one that is not "up"
---@return string
function Findings.why_unchecked(database, reach)
    return ("not checked, since database %s %s")
        :format(database, reach == "down" and "cannot be reached" or "is not there yet")
end

---@param problems string of a configuration that does not load, one on each line
---@return eslua.Findings
function Findings.of_configuration(problems)
    local findings = Findings.new()
    for line in problems:gmatch("[^\n]+") do
        findings:problem("configuration", line:match("^(.-):%d+:"), line)
    end
    return findings
end

return Findings
