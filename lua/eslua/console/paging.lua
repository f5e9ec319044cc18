-- One page of a list, as lua/console/pager.js asks for it.
local refusal = require("eslua.console.refusal")

---@class eslua.Paging
---@field limit integer
---@field offset integer
---@field from_end boolean `offset` counts from there, so the last page costs what the first does
local Paging = {}
Paging.__index = Paging

local LONGEST_PAGE = 500

---@param body table a request that may have `limit`, `offset` and `from_end`
---@return eslua.Paging
function Paging.of(body)
    local limit = refusal.field(body, "limit", "integer", 50)
    local offset = refusal.field(body, "offset", "integer", 0)
    local from_end = refusal.field(body, "from_end", "boolean", false)
    if limit < 1 or limit > LONGEST_PAGE then
        refusal.raise({ status = 400, message = "limit must be from 1 to " .. LONGEST_PAGE })
    elseif offset < 0 or offset >= math.maxinteger - limit then
        refusal.raise({ status = 400, message = "offset must be a number of rows" })
    end
    return setmetatable({ limit = limit, offset = offset, from_end = from_end }, Paging)
end

---@param found any[] from the offset on, away from that end, with one beyond the page if there is
---@param show fun(item: any): any
---@return any[] rows in the list's own order
---@return boolean more
function Paging:arrange(found, show)
    local rows, count = {}, math.min(#found, self.limit)
    for i = 1, count do
        rows[i] = show(found[self.from_end and count + 1 - i or i])
    end
    return rows, #found > count
end

---The same, out of the list itself.
---@param list any[]
---@param show fun(item: any): any
---@return any[] rows
---@return boolean more
function Paging:cut(list, show)
    local found = {}
    for place = self.offset + 1, math.min(self.offset + self.limit + 1, #list) do
        found[#found + 1] = list[self.from_end and #list + 1 - place or place]
    end
    return self:arrange(found, show)
end

return Paging
