-- The global HELP.
local core = require("eslua.core")
local reference = require("eslua.reference")
local text = require("eslua.text")

local function print_overview()
    for _, family in ipairs(reference.families()) do
        local names = {}
        for _, entry in ipairs(family.entries) do
            names[#names + 1] = entry.kind ~= "type" and not entry.name:find(":") and entry.name
                or nil
        end
        print(family.title)
        for _, line in ipairs(text.columns(names, (core.terminal_width() or 100) - 2)) do
            print("  " .. line)
        end
    end
    print('\nHELP("DB_READ") describes one of these, and HELP("Pages") a family.')
end

---@param family ReferenceFamily
local function print_family(family)
    print(("%s\n\n%s\n"):format(family.title, (family.intro:gsub("`", ""))))
    for _, entry in ipairs(family.entries) do
        print("  " .. entry.signatures[1])
    end
end

---Adds the tables of options that an entry's signatures name, and those that they inherit from.
---@param entry ReferenceEntry
---@param parts string[]
---@param seen table<string, true>
local function add_options(entry, parts, seen)
    for name in table.concat(entry.signatures, " "):gmatch("%u%a+Options?") do
        local options = not seen[name] and reference.find(name)
        seen[name] = true
        if options then
            parts[#parts + 1] = options.signatures[1] .. "\n" .. options.text
            add_options(options, parts, seen)
        end
    end
end

---@param entry ReferenceEntry
local function print_entry(entry)
    local twin = entry.name:find("^DBS_") and reference.find("DB_" .. entry.name:sub(5))
    local parts = { table.concat(entry.signatures, "\n"), (twin or entry).text }
    add_options(entry, parts, { [entry.name] = true })
    print(table.concat(parts, "\n\n"))
end

---@param name string
---@return any # the global that an entry's name stands for, such as JSON.encode
local function value_named(name)
    local value = _G
    for part in name:gmatch("[^.]+") do
        value = type(value) == "table" and rawget(value, part) or nil
    end
    return value
end

---@param topic any
---@return ReferenceEntry?
local function find_entry(topic)
    if type(topic) == "string" then
        return reference.find(topic)
    end
    for _, family in ipairs(reference.families()) do
        for _, entry in ipairs(family.entries) do
            if rawequal(value_named(entry.name), topic) then
                return entry
            end
        end
    end
end

---@param topic string
---@return ReferenceFamily?
local function find_family(topic)
    for _, family in ipairs(reference.families()) do
        if family.title:lower() == topic:lower() or family.name == topic:lower() then
            return family
        end
    end
end

---@param topic string
local function print_suggestions(topic)
    local names, containing = {}, {}
    for _, family in ipairs(reference.families()) do
        for _, entry in ipairs(family.entries) do
            names[#names + 1] = entry.name
            if entry.name:lower():find(topic:lower(), 1, true) then
                containing[#containing + 1] = entry.name
            end
        end
    end
    local hint = #containing > 0 and "; see " .. table.concat(containing, ", ")
        or core.suggest(topic, names)
    hint = hint == "" and "; HELP() lists what there is" or hint
    print("There is no help on " .. text.literal(topic) .. hint)
end

---@param topic any
return function(topic)
    if topic == nil then
        print_overview()
        return
    end
    local entry = find_entry(topic)
    local family = type(topic) == "string" and find_family(topic)
    if family and not (entry and entry.name == topic) then
        print_family(family)
    elseif entry then
        print_entry(entry)
    elseif type(topic) == "string" then
        print_suggestions(topic)
    else
        print(("There is no help on this %s; HELP() lists what there is"):format(type(topic)))
    end
end
