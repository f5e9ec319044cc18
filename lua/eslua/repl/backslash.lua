-- The REPL's commands that start with a backslash.
local core = require("eslua.core")
local display = require("eslua.display")
local text = require("eslua.text")

-- A query is read this far to say how many rows are not shown, and then dropped.
local MOST_COUNTED = 1000

local backslash = {}

---@return string[]
function backslash.database_names()
    local names = {}
    for i, database in ipairs(core.config().databases) do
        names[i] = database.name
    end
    return names
end

---@param repl eslua.Repl
---@param name string a table's
---@return string # its name for an action, in the database that is in use
function backslash.qualify(repl, name)
    for _, declared in ipairs(core.config().tables) do
        if declared.entry == name and declared.database == repl.database then
            return name
        end
    end
    return name:find(":") and name or repl.database .. ":" .. name
end

---@param names string[]
---@param rows any[][]
---@param more integer|string
local function print_rows(names, rows, more)
    print(table.concat(display.rows(names, rows, more, core.terminal_width()), "\n"))
end

-- Messages name the user's innermost line, so this gives them one, as typed Lua has.
local call_from_input = assert(load("return ((...)(select(2, ...)))", "=input"))

---@param repl eslua.Repl
---@param sql string
local function run_sql(repl, sql)
    local result = call_from_input(core.query, repl.database, sql, repl.limit + MOST_COUNTED)
    if #result.columns > 0 then
        local shown = table.move(result.rows, 1, math.min(#result.rows, repl.limit), 1, {})
        local more = #result.rows - #shown
        print_rows(result.columns, shown, result.more and "over " .. more or more)
    else
        print(("(%s affected)"):format(text.count(result.affected, "row")))
    end
end

---@param repl eslua.Repl
---@param database string
local function list_tables(repl, database)
    local rows = {}
    for i, listed in ipairs(DB_TABLES(database ~= "" and database or repl.database)) do
        rows[i] = { listed.name, listed.kind }
    end
    print_rows({ "name", "kind" }, rows, 0)
end

---@param column ColumnDescription
---@return string?
local function notes_on(column)
    local notes = {}
    notes[#notes + 1] = not column.nullable and "not null" or nil
    notes[#notes + 1] = column.identity and "identity" or nil
    notes[#notes + 1] = column.generated and "generated" or nil
    notes[#notes + 1] = column.default and "default " .. column.default
    return notes[1] and table.concat(notes, ", ")
end

---@param label string
---@param names string[]
---@return string
local function listing(label, names)
    return text.escape(("%s (%s)"):format(label, table.concat(names, ", ")))
end

---@param repl eslua.Repl
---@param name string
local function describe(repl, name)
    if name == "" then
        list_tables(repl, "")
        return
    end
    name = name:gsub("%s*;$", ""):gsub('^"(.*)"$', "%1")
    local described, rows = DB_DESCRIBE(backslash.qualify(repl, name)), {}
    for i, column in ipairs(described.columns) do
        rows[i] = { column.name, column.sql_type, column.type, notes_on(column) }
    end
    print(text.escape(("%s %s in %s"):format(described.kind, described.name, described.database)))
    local headings = { "column", "in SQL", "in Lua", "notes" }
    print(table.concat(require("eslua.grid")(headings, rows, {}), "\n"))
    if #described.key > 0 then
        print(listing("key", described.key))
    end
    for _, columns in ipairs(described.unique) do
        print(listing("unique", columns))
    end
    for _, reference in ipairs(described.references) do
        local target = listing(reference.table, reference.table_columns)
        print(listing("reference", reference.columns) .. " to " .. target)
    end
end

---@param repl eslua.Repl
---@param name string
local function use(repl, name)
    local names = backslash.database_names()
    for _, known in ipairs(names) do
        if known == name or name == "" and known == repl.database then
            repl.database = known
            print("Using " .. known .. ".")
            return
        end
    end
    error("there is no such database; there are: " .. table.concat(names, ", "), 0)
end

---@param _ eslua.Repl
---@param topic string
local function help(_, topic)
    if topic ~= "" then
        HELP(topic)
        return
    end
    for _, command in ipairs(backslash.commands) do
        print(("  %-15s %s"):format("\\" .. command.name .. " " .. command.usage, command.summary))
    end
    print("\nAnything else is Lua, and an expression prints its values. HELP() lists the actions.")
    print("Tab completes, Ctrl-R searches the history, and Ctrl-C cancels.")
end

---@type {name: string, usage: string, summary: string, run?: fun(repl: eslua.Repl, rest: string)}[]
backslash.commands = {
    {
        name = "sql",
        usage = "SQL",
        summary = "run SQL, up to a ; that a simple line can do without",
        run = run_sql,
    },
    { name = "tables", usage = "[DB]", summary = "list tables and views", run = list_tables },
    { name = "d", usage = "TABLE", summary = "describe a table", run = describe },
    { name = "use", usage = "DB", summary = "choose the database for these commands", run = use },
    { name = "help", usage = "[ACTION]", summary = "this, or what an action does", run = help },
    { name = "q", usage = "", summary = "leave, as Ctrl-D does" },
}

---@return string[]
function backslash.names()
    local names = {}
    for i, command in ipairs(backslash.commands) do
        names[i] = "\\" .. command.name
    end
    return names
end

---@param statement string
---@return boolean
function backslash.starts(statement)
    return statement:find("^%s*\\") ~= nil
end

---@param statement string
---@return boolean
function backslash.quits(statement)
    return statement:find("^%s*\\q%s*$") ~= nil
end

---@param code string SQL without strings, comments and what is in brackets
---@return boolean # whether a WHERE on the next line could limit the rows that it changes
local function may_take_condition(code)
    local verb = code:match("%a*", code:find("%S"))
    return verb == "update"
        or verb == "delete"
        or verb == "merge"
        or verb == "with"
        or (verb == "insert" or verb == "replace") and not code:find("%f[%w_]values%f[^%w_]")
end

---SQL ends with a semicolon. One line can do without, unless running half of it could do harm.
---@param statement string
---@return boolean
function backslash.is_finished(statement)
    local sql = statement:match("^%s*\\sql(%s.*)")
    if not sql then
        return true
    end
    local code = sql:lower():gsub("'[^']*'", "''"):gsub("%-%-[^\n]*", ""):gsub("/%*.-%*/", " ")
    if code:find(";%s*$") then
        return true
    end
    code = code:gsub("%b()", " 0 ")
    return code:find("%S") ~= nil
        and not (sql:find("\n.") or code:find("%(") or may_take_condition(code:match("[^;]*$")))
end

---@param repl eslua.Repl
---@param statement string
function backslash.run(repl, statement)
    local name, rest = statement:match("^%s*\\(%S*)%s*(.*)")
    for _, command in ipairs(backslash.commands) do
        if command.name == name and command.run then
            command.run(repl, rest:match("^.*%S") or "")
            return
        end
    end
    local hint = core.suggest("\\" .. name, backslash.names())
    error(("there is no command \\%s%s"):format(name, hint == "" and "; try \\help" or hint), 0)
end

return backslash
