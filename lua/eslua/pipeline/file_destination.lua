-- The end that a run writes, if that is a CSV file. It appears whole or not at all.
local core = require("eslua.core")
local status = require("eslua.pipeline.status")

local CHUNK = 1 << 20
local ENOENT = 2

---@class eslua.FileDestination: eslua.Destination
---@field path string
---@field appends? boolean
---@field is_private? boolean
---@field draft eslua.CsvDraft from `start` on
local FileDestination = {}
FileDestination.__index = FileDestination

local READ_BACK = { delimiter = ",", decimal = ".", skip = 0, footer = 0, empty_rows = "keep" }

local writing = status.guard({ other = status.TARGET_DATABASE })

---@param problem? string
local function check_read(problem)
    if problem then
        status.raise(status.TARGET_DATABASE, _ERR_ACCESS, "cannot read the old rows: %s", problem)
    end
end

---@param path string
---@param run? eslua.Run
---@return eslua.FileDestination
function FileDestination.open(path, run)
    return setmetatable({ run = run, path = path, durable = false }, FileDestination)
end

function FileDestination:__close()
    local _ <close> = self.draft
end

function FileDestination:find()
    local old <close>, _, errno = io.open(self.path, "rb")
    -- A file that cannot be read has rows to keep all the same.
    self.appends = errno ~= ENOENT
        and (self.run.definition.mode == "append" or self.run.resumes ~= nil)
    if old and self.run.definition.mode == "create" and not self.appends then
        status.raise(
            status.TABLE_EXISTS,
            _ERR_DATABASE,
            "%s exists already; the modes replace and append take that",
            self.path
        )
    end
end

function FileDestination.check() end

---@param header string
function FileDestination:keep_old_rows(header)
    local old <close>, closed = io.open(self.path, "rb")
    check_read(closed)
    ---@cast old file*
    local chunk = old:read(CHUNK) or header
    local names = header:sub(1, -3)
    local start = chunk:gsub("^\xEF\xBB\xBF", "") .. "\n"
    if start:sub(1, #names) ~= names or not start:find("^[\r\n]", #names + 1) then
        status.raise(
            status.COLUMN_MISMATCH,
            _ERR_BAD_ARGUMENT,
            "%s does not start with the header %s",
            self.path,
            names
        )
    end
    local last, problem
    while chunk do
        self.draft:add_text(chunk)
        last = chunk
        chunk, problem = old:read(CHUNK)
    end
    check_read(problem)
    self.draft:add_text(last:sub(-1) == "\n" and "" or "\r\n")
end

---@param plan eslua.PipePlan
function FileDestination:start(plan)
    local header = core.csv_header(plan)
    self.draft = writing(core.csv_draft, self.path, self.is_private)
    if self.appends then
        writing(self.keep_old_rows, self, header)
    else
        writing(self.draft.add_text, self.draft, header)
    end
end

function FileDestination:begin()
    self:start(self.run.copies[1].plan)
end

---@param copy {plan: eslua.PipePlan}
---@param rows eslua.PipeReader|table[]
---@return integer last
---@return table[] errors
function FileDestination:write(copy, rows)
    return writing(self.draft.add_rows, self.draft, copy.plan, rows), {}
end

---@param copy eslua.Copy
---@return eslua.PipeReader
function FileDestination:read(copy)
    local columns = {}
    for i, step in ipairs(copy.plan) do
        columns[i] =
            { name = step.to, kind = step.column and step.column.kind or step.type, zoned = true }
    end
    return (core.read_csv(writing(self.draft.path, self.draft), READ_BACK, columns))
end

function FileDestination:finish()
    writing(self.draft.finish, self.draft)
end

function FileDestination.tidy() end

return FileDestination
