local background = require("spec.support.background")
local expect = require("spec.support.expect")
local project = require("spec.support.project")

describe("LOG", function()
    local function logged(script, ...)
        local p <close> = project.new({ ["a.lua"] = script })
        local result = p:run({ ... })
        assert.equal("", result.stdout)
        return (result.stderr:gsub("%d+%-%d+%-%d+T[%d:]+Z ", ""))
    end

    it("joins its arguments as print does, after the script's position", function()
        local script = 'LOG.info("n", 1, nil, DECIMAL("1.50"), NULL)\nLOG.warn()\nLOG.error("%s")'
        assert.equal("info  a.lua:1: n\t1\tnil\t1.50\tNULL\nwarn  a.lua:2: \nerror a.lua:3: %s\n",
            logged(script, "a.lua"))
    end)

    it("keeps an entry on one line, and whole", function()
        assert.equal("info  a.lua:1: a\\nb\\x00c\n", logged([[LOG.info("a\nb\0c")]], "a.lua"))
    end)

    it("writes debug entries only when asked", function()
        assert.equal("", logged("LOG.debug(1)", "a.lua"))
        expect.contains(logged("LOG.debug(1)", "--debug", "a.lua"), "debug a.lua:1: 1\n")
    end)
end)

describe("EXEC", function()
    local function is_running(id) return not background.has_ended(id) end

    it("gives the status, the output and the errors", function()
        assert.same({ 3, "out\n", "err\n" },
            { EXEC({ "sh", "-c", "echo out; echo err >&2; exit 3" }) })
        assert.equal(128 + 15, (EXEC({ "sh", "-c", "kill $$" })))
    end)

    it("passes each argument as it is", function()
        local command = { "printf", "[%s]", "a b", "$HOME;*", "", 7, 0.1, DECIMAL("1.50"), TIME(0) }
        assert.equal("[a b][$HOME;*][][7][0.1][1.50][1970-01-01T00:00:00Z]",
            select(2, EXEC(command)))
        assert.equal(7, command[6])
    end)

    it("moves more than a pipe holds, in every direction", function()
        local input = ("\0\1\255line\n"):rep(500000)
        local status, output, errors = EXEC({ "tee", "/dev/stderr", input = input })
        assert.is_true(status == 0 and output == input and errors == input)
        assert.equal(0, (EXEC({ "true", input = input })))
        assert.same({ 0, "", "" }, { EXEC({ "cat" }) })
    end)

    it("hands down no descriptor, and no blocked or ignored signal", function()
        local _ <close> = assert(io.open("/dev/null"))
        assert.equal("0\n1\n2\n", select(2, EXEC({ "sh", "-c", "ls /proc/$$/fd; :" })))
        local _, masks = EXEC({ "grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status" })
        assert.matches("^SigBlk:%s0+\nSigIgn:%s0+\n$", masks)
    end)

    it("gives the status even if eslua was started with SIGCHLD ignored", function()
        local p <close> = project.new({ ["a.lua"] = 'print((EXEC({ "false" })))' })
        assert.equal("1\n", p:shell('env --ignore-signal=CHLD "$ESLUA" a.lua').stdout)
    end)

    it("ends with the program, not with its streams", function()
        assert.equal(4, (EXEC({ "sh", "-c", "exec >&- 2>&-; sleep 0.05; exit 4" })))
        local _, output = EXEC({ "sh", "-c", "sleep 60 & printf $!" })
        assert.is_true(is_running(output))
        EXEC({ "sh", "-c", "kill " .. output })
    end)

    it("kills the program and its children when the script is cancelled", function()
        local p <close> = project.new({
            ["a.lua"] = 'EXEC({ "sh", "-c", "sleep 60 & printf $! >child; kill $PPID; wait" })',
        })
        expect.contains(p:run({ "a.lua", timeout = 30 }).stderr, "a.lua:1: _ERR_CANCELLED")
        expect.eventually(function() return not is_running(p:read("child")) end, "the child's end")
    end)

    it("kills a program that takes too long, or writes without end", function()
        expect.fails(_ERR_TIMEOUT, function() EXEC({ "sleep", 60, timeout = "20ms" }) end)
        expect.fails(_ERR_LIMIT, function() EXEC({ "cat", "/dev/zero" }) end)
    end)

    it("says why a program cannot run, and leaks no descriptor", function()
        local function descriptors()
            return (select(2, EXEC({ "sh", "-c", "ls /proc/$PPID/fd | wc -l" })))
        end
        local before = tonumber(descriptors())
        for _ = 1, 20 do
            local missing = expect.fails(_ERR_NOT_FOUND, function() EXEC({ "no-such-tool" }) end)
            expect.contains(missing, '"no-such-tool" on the PATH')
        end
        local unsplit = expect.fails(_ERR_NOT_FOUND, function() EXEC({ "echo -p secret" }) end)
        expect.contains(unsplit, "no shell")
        expect.lacks(unsplit, "secret")
        expect.fails(_ERR_ACCESS, function() EXEC({ "/dev/null" }) end)
        expect.fails(_ERR_LIMIT, function() EXEC({ "true", ("x"):rep(1 << 23) }) end)
        -- The count may or may not catch the three that are on their way to the child.
        assert.is_true(tonumber(descriptors()) <= before + 3)
    end)

    it("refuses a command that is not whole", function()
        for _, command in ipairs({
            "true", {}, { "true", nil, "x" }, { "true", NULL }, { "true", {} }, { "true", "a\0b" },
            { "true", inptu = "" }, { "true", input = 1 }, { "true", [0] = "x" },
        }) do
            expect.fails(_ERR_BAD_ARGUMENT, function() EXEC(command) end)
        end
    end)
end)

describe("FILES", function()
    it("lists files, not folders, in the order of their bytes", function()
        local p <close> = project.new({
            ["b.csv"] = "", ["a 1.csv"] = "", ["Z.csv"] = "", [".hidden.csv"] = "", ["c.txt"] = "",
            ["folder.csv/d.csv"] = "",
        })
        local root = p.path .. "/"
        assert.same({ root .. "Z.csv", root .. "a 1.csv", root .. "b.csv" }, FILES(root .. "*.csv"))
        assert.same({ root .. "folder.csv/d.csv" }, FILES(root .. "*/?.csv"))
        assert.same({}, FILES(root .. "missing/*"))
    end)

    it("does not take a folder that it cannot read for an empty one", function()
        local p <close> = project.new()
        p:shell("ln -s loop loop")
        expect.fails(_ERR_ACCESS, function() FILES(p.path .. "/loop/*") end)
    end)
end)
