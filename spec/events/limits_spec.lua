local events = require("spec.support.events")
local expect = require("spec.support.expect")

-- Runs each of the bodies as an instance, while another answers calls. Gives each one's error.
local function stop_all(bodies, limits)
    local scripts = {
        main = [[local runaways, steady = {}, OPENEVENT("steady")
                 for i = 1, ]] .. #bodies .. [[ do runaways[i] = OPENEVENT("runaway", i) end
                 for _, runaway in ipairs(runaways) do
                     assert(CALL(steady, "ping") == "pong")
                     print(select(2, pcall(WAITEVENT, runaway)))
                 end
                 assert(CALL(steady, "ping") == "pong")]],
        steady = "function RPC.ping() return 'pong' end",
        runaway = "({" .. ("function() %s end,\n"):rep(#bodies):format(table.unpack(bodies))
            .. "})[INSTANCE.number]() return 'escaped'",
    }
    local errors = {}
    local yaml = ("events: {runaway: {limits: %s}}"):format(limits)
    for line in events.output(scripts, yaml):gmatch("[^\n]+") do
        errors[#errors + 1] = line
    end
    assert.equal(#bodies, #errors)
    return errors
end

describe("the time limit", function()
    it("cannot be escaped through pcall or coroutines", function()
        local errors = stop_all({
            "while true do end",
            "while true do pcall(function() while true do end end) end",
            "while true do xpcall(function() while true do end end, function() end) end",
            "while true do coroutine.resume(coroutine.create(function() \z
                while true do end end)) end",
            "while true do pcall(coroutine.wrap(function() \z
                while true do pcall(DELAY, 9) end end)) end",
            "while true do debug.sethook() end",
            "table.sort({3, 2, 1}, function() while true do end end)",
            "SQL_VALUE('main', 'with recursive n(i) as (select 1 union all select i from n) \z
                select max(i) from n')",
        }, "{time: 300ms}")
        for line, text in ipairs(errors) do
            expect.contains(text, ("runaway.lua:%d: _ERR_LIMIT: \z
                the instance ran past its time limit of 300ms"):format(line))
        end
    end)

    it("is for each call, and not for the time in between", function()
        assert.equal("_ERR_LIMIT\tscripts/worker.lua:2\t_ERR_LIMIT\n", (events.output({
            main = [[local worker = OPENEVENT("worker")
                     for _ = 1, 3 do DELAY(0.2) CALL(worker, "quick") end
                     local _, problem = pcall(CALL, worker, "spin")
                     print(problem.code, problem.position,
                           select(2, pcall(CALL, worker, "quick")).code)]],
            worker = "function RPC.quick() end\nfunction RPC.spin() while true do end end",
        }, "events: {worker: {limits: {time: 500ms}}}")))
    end)

    it("abandons what no hook can reach, and rolls back its transaction", function()
        local output = events.output({
            main = [[SQL_EXEC_DIRECT("main", "create table t (id integer primary key)")
                     local stuck = {OPENEVENT("stuck", 1), OPENEVENT("stuck", 2)}
                     for _, one in ipairs(stuck) do
                         print(select(2, pcall(WAITEVENT, one)).message) end
                     DBS_INSERT("t", {id = 2})
                     print(#DBS_READ("t"), DB_STATUS().transactional)]],
            stuck = [[if INSTANCE.number == 1 then
                          DB_TRANSACTION("main", function()
                              DBS_INSERT("t", {id = 1})
                              string.find(("a"):rep(60), ("a*"):rep(40) .. "b")
                          end)
                      end
                      KEPT = setmetatable({}, {__gc = function() while true do end end})]],
        }, "events: {stuck: {limits: {time: 500ms}}}")
        assert.matches("^" .. ("[^\n]*time limit[^\n]*abandoned\n"):rep(2) .. "1\t0\n$", output)
    end)
end)

describe("the memory limit", function()
    it("cannot be escaped through pcall or coroutines", function()
        local errors = stop_all({
            "local t = {} while true do t[#t + 1] = {} end",
            "local t = {} while true do \z
                pcall(function() t[#t + 1] = ('x'):rep(100000) .. #t end) end",
            "local s = 'x' while true do \z
                coroutine.resume(coroutine.create(function() s = s .. s end)) end",
            "pcall(string.rep, 'x', 1 << 30)",
            "local t = {} for i = 1, 50 do t[i] = ('x'):rep(100000) .. i end",
            "SQL_SELECT('main', 'with recursive n(i) as (select 1 union all select i + 1 from n) \z
                select i from n')",
        }, "{memory: 4MB}")
        for _, text in ipairs(errors) do
            assert.matches("_ERR_LIMIT: the instance went past its memory limit of 4.0.+MiB", text)
        end
    end)

    it("is 1 GB by default", function()
        expect.contains(events.output {
            main = "print(pcall(WAITEVENT, OPENEVENT('worker')))",
            worker = "return #('x'):rep((2 << 30) - 100)",
        }, "memory limit of 1.0")
    end)

    it("does not count garbage", function()
        assert.equal("30\n", (events.output({
            main = "print(WAITEVENT(OPENEVENT('worker')))",
            worker = [[local kept = {}
                       for i = 1, 30 do kept[i] = ("x"):rep(100000) .. i end
                       for i = 1, 500 do local _ = ("y"):rep(100000) .. i end
                       return #kept]],
        }, "events: {worker: {limits: {memory: 4MB}}}")))
    end)

    it("is refused with its place if it is no amount", function()
        local result = events.run({ main = "" }, "events:\n  worker: {limits: {memory: 64}}")
        assert.equal(2, result.status)
        expect.contains(result.stderr, "eslua.yaml:3:")
    end)
end)
