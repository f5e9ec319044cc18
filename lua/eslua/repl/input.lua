-- The REPL's lines, from the line editor or from a pipe.
local core = require("eslua.core")

---@class eslua.Input
---@field editor? eslua.Editor nil for a pipe
---@field exit_status? integer a handler has called os.exit
---@field terminated boolean a signal has asked the program to end
---@field held? boolean a handler was cancelled, so none runs until a statement has
local Input = {}
Input.__index = Input

-- In lower case. The last is a URL with a password in it.
local SECRETS = { "password", "passwd", "pwd%s*=", "identified%s", "://[^%s/]*:.*@" }

---@return eslua.Input
function Input.new()
    return setmetatable({ editor = core.editor(), terminated = false }, Input)
end

---Lifts a cancellation.
---@return boolean # whether there was one
function Input:resume()
    local cancelled
    cancelled, self.terminated = core.resume()
    if cancelled and self.editor then
        print() -- past the ^C
    end
    return cancelled
end

---@return string?
local function read_piped()
    local line
    core.attempt(function()
        line = io.stdin:read("l")
    end)
    return line and line:gsub("\r$", "") .. "\n"
end

---Runs the handlers and procedures that are due.
---@return boolean goes_on false if one called os.exit
function Input:run_pending()
    local failed = core.attempt(self.editor and core.run_until_typed or function()
        WAIT_EVENTS(0)
    end)
    self.exit_status = failed and failed.exit_status
    self.held = failed ~= nil and not self.exit_status
    return not self.exit_status
end

---@param prompt string
---@param complete eslua.Completer
---@return string? line with its newline
---@return "cancelled"|"ended"|"terminated"|nil outcome why there is none
function Input:read(prompt, complete)
    io.stdout:flush()
    local line, was_held = nil, self.held
    if self.editor then
        line = self.editor:read(prompt, complete, not was_held and function()
            return self:run_pending()
        end or nil)
    elseif was_held or self:run_pending() then
        line = read_piped()
    end
    local cancelled = self:resume()
    if self.held and not was_held and not self.terminated then
        io.stderr:write("A handler was cancelled. None runs until after your next statement.\n")
    end
    if cancelled or self.terminated then
        return nil, self.terminated and "terminated" or "cancelled"
    elseif not line and self.editor then
        print()
    end
    return line and (line:gsub("^\xEF\xBB\xBF", "")), not line and "ended" or nil
end

---Adds a statement to the history, unless it may hold a password.
---@param statement string
function Input:remember(statement)
    for _, secret in ipairs(SECRETS) do
        if not self.editor or statement:lower():find(secret) then
            return
        end
    end
    -- As one line it comes back with one key. Comments and long strings need their line ends.
    if not statement:find("%-%-") and not statement:find("%[=*%[") then
        statement = statement:gsub("\n%s*", " ")
    end
    for line in statement:gmatch("[^\n]*[^\n ]") do
        self.editor:remember(line)
    end
end

return Input
