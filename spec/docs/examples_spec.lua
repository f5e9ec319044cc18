-- Runs the manual's examples, each page in a folder of its own. A block that starts with a file's
-- name in a comment is written to that file. The commands of a `console` block are run, and then
-- the other `lua` blocks as one script; a `text` block after one is what it prints. A block marked
-- `norun` is left out.
local project = require("spec.support.project")

local MARK = "\0end of block\n"

local function blocks_of(page)
    local blocks, open, number = {}, nil, 0
    for line in io.lines(page) do
        number = number + 1
        local language, flag = line:match("^```(%w*) ?(%w*)$")
        if open and language then
            open.text, open = table.concat(open), nil
        elseif open then
            open[#open + 1] = line .. "\n"
        elseif language then
            open = { language = language, runs = flag ~= "norun", line = number }
            blocks[#blocks + 1] = open
        end
    end
    return blocks
end

-- "..." stands for any text.
local function assert_printed(expected, actual, place)
    local pattern = expected:gsub("%p", "%%%0"):gsub("%%%.%%%.%%%.", ".-")
    if not actual:gsub(" +\n", "\n"):find("^" .. pattern .. "$") then
        assert.equal(expected, actual, place)
    end
end

local function run_script(folder, page, blocks)
    local script = {}
    for i, block in ipairs(blocks) do
        script[i] = ("%s;io.write(%q)\n"):format(block.text, MARK)
    end
    folder:write("example.lua", table.concat(script))
    local result = folder:read("eslua.yaml") and folder:run { "run", "example.lua" }
        or folder:run { "--db", "sqlite:example.db", "run", "example.lua" }
    assert(result.status == 0, result.stderr)
    local outputs = result.stdout:gmatch("(.-)" .. MARK)
    for _, block in ipairs(blocks) do
        local output = outputs()
        if block.prints then
            assert_printed(block.prints, output or "", page .. ":" .. block.line)
        end
    end
end

local function run_console(folder, page, block)
    for command, expected in (block.text .. "$ "):gsub("\n%$ ", "\n\0"):gsub("^%$ ", "")
        :gmatch("([^\n]*)\n([^\0]*)\0") do
        local arguments = command:match("^eslua(.*)")
        if arguments then
            local result = folder:shell('timeout 60 "$ESLUA" 2>&1' .. arguments)
            assert_printed(expected, result.stdout, ("%s:%d: %s"):format(page, block.line, command))
        end
    end
end

local function run_page(page, blocks)
    local folder <close> = project.new()
    local script = {}
    for i, block in ipairs(blocks) do
        local file = block.text:match("^[#-]+ ([%w_/.-]+%.%a+)\n")
        if block.runs and file then
            folder:write(file, block.text)
        elseif block.runs and block.language == "console" then
            run_console(folder, page, block)
        elseif block.runs and block.language == "lua" then
            local after = blocks[i + 1]
            if after and after.language == "text" and after.line <= block.line + #block + 3 then
                block.prints = after.text
            end
            script[#script + 1] = block
        end
    end
    if #script > 0 then
        run_script(folder, page, script)
    end
end

local function prose_of(page)
    local file <close> = assert(io.open(page))
    return (file:read("a"):gsub("```.-```", ""))
end

-- Anchors are made from headings as on GitHub.
local function has_anchor(page, anchor)
    for heading in prose_of(page):gmatch("\n#+ ([^\n]+)") do
        if heading:lower():gsub("[^%w_ -]", ""):gsub(" ", "-") == anchor then
            return true
        end
    end
    return false
end

local function leads_somewhere(page, link)
    local target, anchor = link:match("^([^#]*)#?(.*)")
    local path = target == "" and page or (page:match("^.*/") or "") .. target
    local linked <close> = io.open(path)
    return linked and (anchor == "" or has_anchor(path, anchor))
end

describe("the manual", function()
    for _, page in ipairs { "README.md", table.unpack(FILES("docs/*.md")) } do
        local blocks, has_examples = blocks_of(page), false
        for _, block in ipairs(blocks) do
            has_examples = has_examples
                or block.runs and (block.language == "lua" or block.language == "console")
        end
        if has_examples then
            it("has examples that work in " .. page, function() run_page(page, blocks) end)
        end

        it("has links that lead somewhere in " .. page, function()
            local broken = {}
            for link in prose_of(page):gsub("`.-`", ""):gmatch("%]%(([^):]+)%)") do
                broken[#broken + 1] = not leads_somewhere(page, link) and link or nil
            end
            assert.same({}, broken)
        end)
    end
end)
