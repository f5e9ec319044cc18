-- The bad rows of `eslua pipe`. The first are logged, and all go to the file that was named, or
-- with several tables to one for each.
local FileDestination = require("eslua.pipeline.file_destination")
local status = require("eslua.pipeline.status")
local text = require("eslua.text")

local MOST_LOGGED = 20 -- of each table

---@class eslua.Rejects
---@field path? string
---@field run eslua.Run
---@field unlogged? table the first error whose message the log did not get
---@field files table<eslua.Copy, eslua.FileDestination>
local Rejects = {}
Rejects.__index = Rejects

---@param run eslua.Run
---@param path? string
---@return eslua.Rejects
function Rejects.new(run, path)
    return setmetatable({ path = path, run = run, files = {} }, Rejects)
end

---@param copy eslua.Copy
---@param entry PipelineError
function Rejects:add(copy, entry)
    local problem, plan = entry.error, {}
    if (copy.logged or 0) < MOST_LOGGED then
        copy.logged = (copy.logged or 0) + 1
        local cause = problem.for_log or problem.message
        LOG.warn(("%s, %s: %s"):format(problem.table, status.place(problem), cause))
    end
    self.unlogged = self.unlogged or problem.for_log and problem
    if not self.path then
        return
    end
    for i, column in ipairs(copy.from.columns) do
        plan[i] = { from = column.name, to = copy.plan[i].to, kind = column.kind }
    end
    if not self.files[copy] then
        local stem, ending = self.path:match("^(.-)(%.?[^./]*)$")
        local own = ("%s.%s%s"):format(stem, copy.named.name:gsub("/", "_"), ending)
        self.files[copy] = FileDestination.open(#self.run.copies > 1 and own or assert(self.path))
        self.files[copy].is_private = true
        self.files[copy]:start(plan)
    end
    self.files[copy]:write({ plan = plan }, { entry.row })
end

function Rejects:finish()
    for copy, file in pairs(self.files) do
        local _ <close> = file
        self.files[copy] = nil
        file:finish()
        LOG.info(("%s in %s"):format(text.count(copy.rows_in_error, "rejected row"), file.path))
    end
end

return Rejects
