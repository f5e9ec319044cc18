local events = require("spec.support.events")
local expect = require("spec.support.expect")

describe("an instance", function()
    it("gets its name, number and arguments, and gives its results", function()
        assert.equal("main\t0\nworker\t7\t3\ta\tnil\t2\n", (events.output {
            main = [[print(INSTANCE.name, INSTANCE.number)
                     print(WAITEVENT(OPENEVENT("worker", 7, "a", nil, 2)))]],
            worker = "return INSTANCE.name, INSTANCE.number, select('#', ...), ...",
        }))
    end)

    it("counts only its own time in lookups", function()
        assert.equal("true\t0\n", (events.output {
            main = [[SQL_EXEC_DIRECT("main", "create table t (id integer)")
                local ids <close> =
                    sqlBulkPrepareStatement("main", "select id from t", nil, "id = ?", 1)
                ids:execute_query(nil, 1)
                print(sqlBulkElapsedNanoTime() > 0, WAITEVENT(OPENEVENT("worker")))]],
            worker = "return sqlBulkElapsedNanoTime()",
        }))
    end)

    it("is found by its entry under events", function()
        assert.equal("billing[0]\n", (events.output({
            main = "print(WAITEVENT(OPENEVENT('billing')))",
            other = "return tostring(INSTANCE)",
        }, "events: {billing: {script: other.lua}}")))
    end)

    it("is returned if it is open, but not for other arguments", function()
        assert.equal("true\ttrue\tfalse\n_ERR_BAD_ARGUMENT\n", (events.output {
            main = [[local a = OPENEVENT("worker", 1, {x = 1, y = 2})
                     print(a == OPENEVENT("worker", 1), a == OPENEVENT("worker", 1, {y = 2, x = 1}),
                           a == OPENEVENT("worker", 2))
                     print(select(2, pcall(OPENEVENT, "worker", 1, {x = 2})).code)]],
            worker = "function RPC.f() end",
        }))
    end)

    it("starts anew once it has ended, and keeps its results for those who ask", function()
        assert.equal("1\t2\t1\n", (events.output {
            main = [[local first = OPENEVENT("worker", 1, 1)
                     print(WAITEVENT(first), WAITEVENT(OPENEVENT("worker", 1, 2)), first:wait())]],
            worker = "return ...",
        }))
    end)

    it("that does not exist is an error with a suggestion", function()
        local result = events.run { main = "\nOPENEVENT('wroker')", worker = "" }
        assert.equal(1, result.status)
        assert.matches('main.lua:2: _ERR_NOT_FOUND.*did you mean "worker"', result.stderr)
    end)

    it("runs beside the others, also while one blocks", function()
        assert.equal("answered\n", (events.output {
            main = [[local sleeper <close> = OPENEVENT("sleeper")
                     print(CALL(OPENEVENT("worker"), "ask"))]],
            sleeper = "DELAY(3600)",
            worker = "function RPC.ask() return 'answered' end",
        }))
    end)

    it("is ended by <close> after its calls, and only by the script that started it", function()
        local add = "function RPC.add(n) DELAY(0.01) print(n) end "
        assert.equal("1\n2\n3\n_ERR_CLOSED\n1\n2\n3\n_ERR_CLOSED\n", (events.output {
            main = [[
                for _, name in ipairs { "idle", "looping" } do
                    local kept
                    do
                        local ref <close> = OPENEVENT(name)
                        WAITEVENT(OPENEVENT("guest", 0, name))
                        for n = 1, 3 do CALL_ASYNC(ref, "add", n) end
                        kept = ref
                    end
                    print(select(2, pcall(CALL, kept, "add", 4)).code)
                end]],
            guest = "local ref <close> = OPENEVENT((...))",
            idle = add,
            looping = add .. "while true do WAIT_EVENTS(60) end",
        }))
    end)

    it("gets exact copies of values", function()
        events.output {
            main = [[
                local echo = OPENEVENT("echo")
                local row = SQL_SELECT("main", "select 1 as Id, null as note")[1]
                local sent = {row = row, [DATE("2026-01-01")] = TIME(1.5), [3] = DECIMAL("1.50"),
                              [2.5] = NULL, [true] = math.mininteger, blob = BLOB("\0"), empty = {},
                              float = 1.0, who = INSTANCE, [DECIMAL("7")] = "decimal key"}
                local got = CALL(echo, "echo", sent)
                assert(got ~= sent and got.row ~= row and got.row.id == 1 and got.row.note == nil)
                assert(table.concat(COLUMNS(got.row), ",") == "Id,note")
                assert(got[DATE("2026-01-01")] == TIME(1.5) and tostring(got[3]) == "1.50")
                assert(got[2.5] == NULL and got[true] == math.mininteger and got.who == INSTANCE)
                assert(type(got.blob) == "userdata" and next(got.empty) == nil)
                assert(math.type(got.float) == "float" and getmetatable(got) == nil)
                local cycle = {}
                cycle[1] = cycle
                for _, bad in ipairs {print, cycle, {{io.stdout}}, {[{}] = 1}} do
                    assert(select(2, pcall(CALL, echo, "echo", bad)).code == _ERR_BAD_VALUE)
                end
                assert(select(2, pcall(CALL, echo, "bad")).code == _ERR_BAD_VALUE)]],
            echo = "function RPC.echo(...) return ... end function RPC.bad() return print end",
        }
    end)

    it("is ended by CLOSEEVENT, which rolls back its transaction", function()
        assert.equal("0\t0\t_ERR_CLOSED\t_ERR_CLOSED\n", (events.output {
            main = [[SQL_EXEC_DIRECT("main", "create table t (id integer primary key)")
                     local worker = OPENEVENT("worker", 1, INSTANCE)
                     function RPC.ready() end
                     WAIT_EVENTS()
                     CLOSEEVENT(worker)
                     print(DB_STATUS().transactional, #DBS_READ("t"),
                           select(2, pcall(WAITEVENT, worker)).code,
                           select(2, pcall(CALL_ASYNC, worker, "f")).code)]],
            worker = [[local boss = ...
                       DB_TRANSACTION("main", function()
                           DBS_INSERT("t", {id = 1})
                           CALL_ASYNC(boss, "ready")
                           while true do pcall(DELAY, 60) end
                       end)]],
        }))
    end)

    it("ends alone at os.exit", function()
        assert.equal("true\nfalse\tthe script called os.exit(3)\n", (events.output {
            main = [[print((pcall(WAITEVENT, OPENEVENT("worker", 1, 0))))
                     print(pcall(WAITEVENT, OPENEVENT("worker", 2, 3)))]],
            worker = "os.exit(...)",
        }))
    end)

    it("holds no connection while idle, whatever its body dropped", function()
        assert.equal("0\t0\n", (events.output {
            main = [[WAITEVENT(OPENEVENT("worker"))
                     print(DB_STATUS().transactional, DB_STATUS().automatic)]],
            worker = [[DB_TRANS_OPEN("main")
                       for _ in SQL_ROWS("main", "with recursive n(i) as (select 1 union all "
                           .. "select i + 1 from n) select i from n") do break end
                       function RPC.f() end]],
        }))
    end)
end)

describe("the context", function()
    local SCRIPTS = {
        main = [[DB_SET_PROCESS_PARAMS { N = 1 }
            print(WAITEVENT(OPENEVENT("other", 0)), DB_GET_PROCESS_PARAMS().N)
            print(WAITEVENT(OPENEVENT("other", 7)), DB_GET_PROCESS_PARAMS().N)]],
        other = [[local found = DB_GET_PROCESS_PARAMS().N
            DB_SET_PROCESS_PARAMS { N = found + 1 }
            return found]],
    }

    it("is shared by the whole process", function()
        assert.equal("1\t2\n2\t3\n", (events.output(SCRIPTS)))
    end)

    it("is shared by number in batch mode, and starts as a copy of the opener's", function()
        assert.equal("1\t2\n2\t2\n", (events.output(SCRIPTS, "batch_mode: true")))
    end)
end)

describe("eslua run", function()
    it("ends when all instances are idle, though they have timers", function()
        assert.equal("main done\nrelayed\n", (events.output {
            main = "CALL_ASYNC(OPENEVENT('worker', 1), 'relay') print('main done')",
            worker = [[ON_TIMER(3600, print)
                       function RPC.relay() DELAY(0.2)
                           CALL_ASYNC(OPENEVENT("worker", 2), "last") end
                       function RPC.last() DELAY(0.05) print("relayed") end]],
        }))
    end)

    it("answers calls to its own script until then", function()
        assert.equal("42\n", (events.output {
            main = "function RPC.ask() return 42 end OPENEVENT('worker', 1, INSTANCE)",
            worker = "print(CALL(..., 'ask'))",
        }))
    end)

    it("fails if an instance failed and nobody collected that", function()
        local result = events.run { main = "OPENEVENT('worker', 4)", worker = "\nerror('broken')" }
        assert.equal(1, result.status)
        expect.contains(result.stderr, "instance worker[4] failed: scripts/worker.lua:2: broken")
    end)

    it("succeeds if somebody did", function()
        assert.equal("_ERR_NOT_FOUND\tscripts/worker.lua:1\n", (events.output {
            main = [[local worker = OPENEVENT("worker")
                     DELAY(0.1)
                     local _, problem = pcall(WAITEVENT, worker)
                     print(problem.code, problem.position)]],
            worker = "DBS_READ('nothing')",
        }))
    end)

    it("names the line of an instance that does not compile", function()
        local result = events.run { main = "WAITEVENT(OPENEVENT('worker'))", worker = "\n\nif" }
        assert.equal(1, result.status)
        expect.contains(result.stderr, "scripts/worker.lua:3:")
    end)

    it("stays while its script has a timer, until os.exit", function()
        local result = events.run {
            main = "local n = 0 ON_TIMER(0.01, function() n = n + 1 \z
                if n == 3 then os.exit(7) end end)",
        }
        assert.equal(7, result.status)
    end)

    it("or until a signal, which is then no failure", function()
        local folder <close> = events.project {
            main = [[ON_TIMER(3600, print)
                     once = ON_TIMER(0.01, function() once:close() io.open("ticked", "w") end)]],
        }
        local result = folder:shell([["$ESLUA" run main & pid=$!
            until [ -e ticked ]; do sleep 0.02; done; sleep 0.2; kill -TERM $pid; wait $pid]])
        assert.equal(0, result.status, result.stderr)
    end)
end)
