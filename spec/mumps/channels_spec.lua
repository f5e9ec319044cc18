-- The M processes, on this machine and through one SSH session.
local background = require("spec.support.background")
local expect = require("spec.support.expect")
local mumps = require("spec.support.mumps")
local project = require("spec.support.project")

local has_ended = background.has_ended

for _, transport in ipairs { "local", "ssh" } do
    describe("MUMPS channels, " .. transport .. ":", function()
        local system

        setup(function() system = mumps.new(transport, "spec/mumps/trial.m") end)
        teardown(function() system:remove() end)

        it("any text arrives as data, and comes back as it was", function()
            local script = [==[
                local bytes = {}
                for i = 0, 127 do bytes[i + 1] = string.char(i) end
                local wrong = {}
                for i, text in ipairs {
                    "", [[say "hi", it's \ ""]], "a\nb\r\n\n", table.concat(bytes), "\n~.\n",
                    '" set ^harm=1 ;\nset ^harm=1\nhalt\n', "@x", "=", "+", "007", "1E3",
                    "Žilina 東京 🙂 ÿ", "~eslua.ready 1\n", ("x"):rep(32000), ("\n"):rep(32001),
                    ("ž🙂\n"):rep(149796) .. "1MiB",
                } do
                    if REQUEST("echo", { text = text }) ~= text
                        or REQUEST("size", { text = text }) ~= #text
                        or #text < 100 and REQUEST("dump", { [text] = 1 })[text] ~= "1" then
                        wrong[#wrong + 1] = i
                    end
                end
                return wrong]==]
            assert.same({}, system:run(script))
            assert.equal("0", system:witness("write $data(^harm)"))
        end)

        it("three slow requests run at once, and a slow one delays no other", function()
            local sessions = system:logged("Accepted publickey")
            local channels = system:logged("Starting session")
            local seen = system:run([[
                local ids = { hold("a"), hold("b"), hold("c") }
                release("b")
                local quick = REQUEST("query", { code = "write ScalarInt_$job" })
                local early = answers.a or answers.c
                return { ids = ids, quick = quick, early = early ~= nil,
                    late = { release("a").result, release("c").result } }]])
            local a, b, c = table.unpack(seen.ids)
            assert.is_true(a ~= b and b ~= c and a ~= c)
            assert.same({ b, false, { a, c } }, { seen.quick, seen.early, seen.late })
            if transport == "ssh" then
                assert.equal(sessions + 1, system:logged("Accepted publickey"))
                assert.equal(channels + 3, system:logged("Starting session"))
            end
            for _, id in ipairs(seen.ids) do
                expect.eventually(function() return has_ended(id) end, "the end of an M process")
            end
        end)

        it("a killed M process fails its own request, and is replaced", function()
            local seen = system:run([[
                local doomed = hold("doomed", "lost")
                hold("spared")
                EXEC { "kill", "-KILL", doomed }
                local failed = answer("doomed")
                hold("d") hold("e")
                return { failed.ok, failed.messages[1].text,
                    release("spared").ok, release("d").ok, release("e").ok }]])
            expect.contains(table.remove(seen, 2), "the M process")
            assert.same({ false, true, true, true }, seen)
            assert.equal("0", system:witness('write $data(^note("doomed"))'))
        end)

        it("an M process that dies while idle fails no request", function()
            assert.equal("fine", system:run([[
                local id = REQUEST("query", { code = "write ScalarInt_$job" })
                EXEC { "kill", "-TERM", id }
                await(function() -- until the process that eslua started is gone too
                    return EXEC { "sh", "-c", "pgrep -P $PPID -r RSD -x 'ssh|mumps'" } ~= 0
                end)
                return REQUEST("echo", { text = "fine" })]], { channels = 1 }))
        end)

        it("a routine that outlasts the timeout is stopped and rolled back", function()
            local seen = system:run([[
                local function ask() -- so short a timeout may not be enough for M to start
                    return tonumber(try("query", { code = "write ScalarInt_$job" }))
                end
                local id
                repeat id = ask() until id
                local failure = try("update", { code = 'set ^note("slow")=1 for  hang .01' })
                repeat until ask()
                return { id, failure }]], { timeout = "1s", channels = 1 })
            assert.matches("^_ERR_TIMEOUT: .*did not answer in time %(timeout: 1s%)", seen[2])
            expect.eventually(function() return has_ended(seen[1]) end, "the routine's end")
            assert.equal("0", system:witness('write $data(^note("slow"))'))
        end)

        it("a cancelled update is not committed, even if its routine runs to the end", function()
            local folder <close> = system:project()
            folder:write("call.lua", 'REQUEST("hold", { name = "gone", text = "lost" })')
            local script <close> = background.start(folder, "run call.lua")
            local function arrival() return FILES(system.path .. "/gone.*")[1] end
            expect.eventually(arrival, "the routine's start")
            script:stop()
            expect.contains(script:output(), "_ERR_CANCELLED")
            system.folder:write("gone", "")
            expect.eventually(function() return has_ended(arrival():match("%d+$")) end, "its end")
            assert.equal("0", system:witness('write $data(^note("gone"))'))
        end)

        it("a command that does not start the routine is explained, and is sent nothing", function()
            local function failure_of(command, wait)
                return system:run('return try("echo", { text = "hush" })',
                    { command = command, connections = { wait = wait or "30s" } })
            end
            assert.matches("^_ERR_CONNECTION: .*cannot start M: .*absent%-program.*not found",
                failure_of("absent-program"))
            assert.matches("another version", failure_of("echo '~eslua.ready 0'"))
            local heard = system.path .. "/heard"
            assert.matches("^_ERR_CONNECTION: .*in time",
                failure_of("echo 'GTM>'; cat >" .. project.quote(heard) .. "; true", "500ms"))
            assert.equal("", system.folder:read("heard") or "")
        end)

        if transport == "local" then
            it("an update whose commit is not confirmed has an unknown outcome", function()
                local command =
                    [[exec bash -c 'exec %s/enter mumps -run eslua > >(sed -u /pending/q)']]
                assert.matches("^_ERR_OUTCOME_UNKNOWN", system:run(
                    'return try("update", { code = "set ^maybe=1" })',
                    { command = command:format(system.path), channels = 1 }))
            end)

            it("M may run in UTF-8 mode, after a banner", function()
                local command = ([[echo Welcome; mkdir u; cd u; cp %s/*.m .; %s/enter sh -c '
                    export gtm_dist=$gtm_dist/utf8 gtm_chset=UTF-8 LC_ALL=C.UTF-8 gtmroutines=.
                    export gtm_icu_version=$(ls /usr/lib/*/libicuio.so.*.* | sed "s/.*so.//;q")
                    exec $gtm_dist/mumps -run eslua']]):format(system.path, system.path)
                assert.same({ true, 3 }, system:run([[
                    local text = ("ž🙂\n"):rep(10000)
                    return { REQUEST("echo", { text = text }) == text, REQUEST("query",
                        { code = 'w ScalarInt_$length(Params("text"))', text = "ž🙂\n" }) }]],
                    { command = command, channels = 1 }))
            end)
            return
        end

        it("a killed session fails the requests in flight, and a new one serves on", function()
            local sessions = system:logged("Accepted publickey")
            local seen = system:run([[
                local id = hold("f", "lost")
                hold("g")
                local _, session = EXEC { "ps", "-o", "ppid=", "-p", id }
                EXEC { "kill", "-KILL", tonumber(session) }
                local failed = { answer("f").ok, answer("g").ok }
                release("f") release("g")
                hold("h") hold("i") hold("j")
                return { failed, { release("h").ok, release("i").ok, release("j").ok } }]])
            assert.same({ { false, false }, { true, true, true } }, seen)
            assert.equal(sessions + 2, system:logged("Accepted publickey"))
            assert.equal("0", system:witness('write $data(^note("f"))'))
        end)

        it("requests that come all at once still share one session", function()
            local sessions = system:logged("Accepted publickey")
            assert.equal(9, system:run([[
                local count = 0
                for _ = 1, 9 do
                    SUBMIT({ name = "echo", params = { text = "" } },
                        function(answer) count = count + (assert(answer.ok) and 1) end)
                end
                await(function() return count == 9 end)
                return count]]))
            assert.equal(sessions + 1, system:logged("Accepted publickey"))
        end)

        it("a wrong or unknown host key is refused, and so is a wrong user's key", function()
            local sessions = system:logged("Accepted publickey")
            local other = system:make_key("other_key")
            system.folder:write("wrong", ("[127.0.0.1]:%d %s"):format(system.port, other))
            system.folder:write("none", "")
            for _, case in ipairs {
                { "Host key verification failed", { known_hosts = system.path .. "/wrong" } },
                { "Host key verification failed", { known_hosts = system.path .. "/none" } },
                { "Permission denied", { key = system.path .. "/other_key" } },
            } do
                assert.matches("^_ERR_CONNECTION: .*" .. case[1],
                    system:run('return try("echo", { text = "" })', case[2]))
            end
            assert.equal(sessions, system:logged("Accepted publickey"))
            assert.equal("", system.folder:read("none"))
        end)
    end)
end
