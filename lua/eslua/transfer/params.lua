-- The rows of a transfer that has no source.
local columns = require("eslua.transfer.columns")
local definition = require("eslua.transfer.definition")
local maps = require("eslua.maps")

local params = {}

---@param given table<string, any>
---@param left_out table<string, true> those that are not values of a row
---@return eslua.TransferColumn[]
function params.columns(given, left_out)
    local list = {}
    for _, name in ipairs(maps.sorted_keys(given)) do
        list[#list + 1] = not left_out[name] and { name = name } or nil
    end
    return list
end

---@param name string
---@param value any
---@return any[]
local function as_list(name, value)
    if type(value) ~= "table" then
        return { value }
    end
    local count = 0
    for _ in pairs(value) do
        count = count + 1
    end
    for i = 1, count do
        if rawget(value, i) == nil then
            definition.refuse("the param %s must be a value or a list, with NULL for any nil", name)
        end
    end
    return value
end

---Shorter lists repeat to fill the longest. An empty one gives no rows.
---@param given table<string, any>
---@param list eslua.TransferColumn[]
---@return table<string, any>[]
function params.rows(given, list)
    local lists, longest, shortest = {}, 1, 1
    for _, name in ipairs(columns.names(list)) do
        lists[name] = as_list(name, given[name])
        longest, shortest = math.max(longest, #lists[name]), math.min(shortest, #lists[name])
    end
    local rows = {}
    for i = 1, shortest > 0 and longest or 0 do
        rows[i] = {}
        for name, values in pairs(lists) do
            rows[i][name] = values[(i - 1) % #values + 1]
        end
    end
    return rows
end

return params
