-- Tells the user about an error that nothing caught.

---@class eslua.Failure
---@field exit_status? integer set, and nothing else is, if the script called os.exit
---@field error any
---@field trace string[] the user's lines that led to it, innermost first

local MOST_CALLERS = 8

local failure = {}

---@param value any
---@param position? string
---@return string
function failure.describe(value, position)
    if type(value) == "string" then
        return value
    end
    local metatable = debug.getmetatable(value)
    if type(value) == "table" and metatable and rawget(metatable, "__tostring") then
        local ok, text = pcall(tostring, value)
        if ok then
            return text
        end
    end
    -- Its other fields stay out of the log: it may be a row.
    local message = type(value) == "table" and rawget(value, "message")
    if type(message) ~= "string" then
        message = type(value) == "number" and "error " .. value
            or ("the error is a %s value"):format(type(value))
    end
    return (position and position .. ": " or "") .. message
end

---As `describe`, for a log or for `state`.
---@param value any
---@return string
function failure.for_log(value)
    if require("eslua.core").is_error(value) and value.for_log then
        value = setmetatable(require("eslua.maps").copy(value), debug.getmetatable(value))
        value.message = value.for_log
    end
    return failure.describe(value)
end

---Lua's own error when it gets no memory. It tells nothing about the data in hand.
---@param value any
---@return boolean
function failure.is_for_memory(value)
    return value == "not enough memory"
end

---For an error of a command's own, which has no line of the user's.
---@param value any
---@return string
function failure.brief(value)
    if not require("eslua.core").is_error(value) then
        return tostring(value)
    end
    return (value.database and value.database .. ": " or "") .. value.message
end

---@param failed eslua.Failure
function failure.print(failed)
    local trace = failed.trace
    local message = failure.describe(failed.error, trace[1])
    local lines, seen = { message }, { [message:match("^(.-:%d+): ") or ""] = true }
    for i = 2, #trace do
        if not seen[trace[i]] and trace[i] ~= trace[1] and #lines <= MOST_CALLERS then
            seen[trace[i]] = true
            lines[#lines + 1] = "  called from " .. trace[i]
        end
    end
    io.stdout:flush()
    io.stderr:write(table.concat(lines, "\n"), "\n")
end

return failure
