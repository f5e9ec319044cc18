local cli = require("eslua.cli")
local commands = require("eslua.commands")

local TERM_WIDTH = 20

---@param term string
---@param summary string
local function print_entry(term, summary)
    local gap = #term > TERM_WIDTH and "\n" .. (" "):rep(2 + TERM_WIDTH)
        or (" "):rep(TERM_WIDTH - #term)
    print("  " .. term .. gap .. " " .. summary)
end

local function print_commands()
    print("Usage: " .. table.concat(commands.forms, "\n       "))
    print("\n" .. commands.purpose:gsub("^.", string.upper) .. ".\n\nCommands:")
    for _, command in ipairs(commands.list) do
        print_entry(commands.usage(command), command.summary)
    end
end

---@type eslua.CommandFunction
return function(invocation)
    local name, command, problem = invocation.arguments[1], nil, nil
    if name then
        command, problem = commands.find(name)
    end
    if problem then
        return cli.fail(cli.BAD_USAGE, problem)
    elseif command then
        print("Usage: eslua [OPTIONS] " .. commands.usage(command) .. "\n\n  " .. command.summary)
    else
        print_commands()
    end
    print("\nOptions:")
    commands.show_options(command and command.options or {}, print_entry)
    commands.show_options(commands.options, print_entry)
    print("\nExit status: " .. commands.exit_statuses)
    return cli.DONE
end
