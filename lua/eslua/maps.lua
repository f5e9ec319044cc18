-- What Lua's own library lacks for tables with keys.
local maps = {}

---@param original table
---@return table # shallow, and without a metatable
function maps.copy(original)
    local copy = {}
    for key, value in pairs(original) do
        copy[key] = value
    end
    return copy
end

---@param map table<string, any>
---@return string[]
function maps.sorted_keys(map)
    local keys = {}
    for key in pairs(map) do
        keys[#keys + 1] = key
    end
    table.sort(keys)
    return keys
end

return maps
