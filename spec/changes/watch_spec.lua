-- What a watch does on the servers, beyond the conformance suite.
local background = require("spec.support.background")
local expect = require("spec.support.expect")
local project = require("spec.support.project")

local POSTGRES, MARIADB = os.getenv("ESLUA_TEST_POSTGRES"), os.getenv("ESLUA_TEST_ODBC_MARIADB")

local LISTENER = [[
    for _, name in ipairs { ... } do
        ON_DB_CHANGE(name, function(reason) LOG.info(name .. ": " .. reason) end)
    end
    LOG.info("listening")]]

local function new_project(url, settings)
    return project.new {
        ["eslua.yaml"] = ("databases: {main: {url: '%s', %s}}\ntables: {orders: {watch: true}}")
            :format(url, settings or "slow: 1min"),
        ["listen.lua"] = LISTENER,
    }
end

local function listen(folder, tables)
    local process = background.start(folder, "listen.lua " .. (tables or "orders"))
    process:await("listening")
    return process
end

local function as_guest(url)
    return (url:gsub("//eslua:[^@]*", "//guest:guest"):gsub("UID=.*", "UID=guest;PWD=guest"))
end

for _, server in ipairs {
    {
        name = "postgres",
        url = POSTGRES,
        add_guest = "create role guest login password 'guest'; grant %s on orders to guest",
        drop_guest = "drop owned by guest; drop role guest",
    },
    {
        name = "mariadb",
        url = MARIADB,
        add_guest = [[create user guest@'127.0.0.1' identified by 'guest';
            grant %s on orders to guest@'127.0.0.1']],
        drop_guest = "drop user guest@'127.0.0.1'",
    },
} do
    describe("a watch on " .. server.name, function()
        local folder

        local function sql(text)
            local connection <close> = SQL_CONNECT(server.url)
            connection:exec_direct(text)
        end

        local function count(from)
            local connection <close> = SQL_CONNECT(server.url)
            return connection:value("select count(*) from " .. from)
        end

        before_each(function()
            sql("create table orders (id integer); create table plain (id integer)")
            folder = new_project(server.url)
        end)

        after_each(function()
            folder:remove()
            sql("drop table if exists orders, plain, eslua_changes")
        end)

        it("serves several processes that start at once", function()
            local first <close> = background.start(folder, "listen.lua orders")
            local second <close> = listen(folder)
            first:await("listening")
            sql("insert into orders values (1)")
            first:await("orders: change")
            second:await("orders: change")
        end)

        it("gives switchover after a restart, watched or not, and goes on", function()
            local listener <close> = listen(folder, "orders plain")
            local other <close> = new_project(server.url, server.name == "postgres" and
                "slow: 1min" or "dialect: standard")
            local unwatched <close> = listen(other, "plain")
            -- Suspended, it cannot see the outage itself.
            unwatched:signal("STOP")
            EXEC { "tools/servers", "restart", os.getenv("ESLUA_TEST_SERVERS"), server.name }
            unwatched:signal("CONT")
            unwatched:await("plain: switchover")
            listener:await("orders: switchover")
            listener:await("plain: switchover")
            sql("insert into orders values (1)")
            listener:await("orders: change")
        end)

        it("puts back triggers that went with their table", function()
            local listener <close> = listen(folder)
            sql("drop table orders; create table orders (id integer)")
            listener:await("orders: switchover")
            sql("insert into orders values (1)")
            listener:await("orders: change")
        end)

        it("needs no rights of a writer", function()
            local listener <close> = listen(folder)
            sql(server.add_guest:format("insert"))
            finally(function() sql(server.drop_guest) end)
            local guest <close> = SQL_CONNECT(as_guest(server.url))
            guest:exec_direct("insert into orders values (1)")
            listener:await("orders: change")
        end)

        it("tells a user without rights to ask a DBA, and then works", function()
            sql(server.add_guest:format("select"))
            finally(function() sql(server.drop_guest) end)
            local guest <close> = new_project(as_guest(server.url))
            local refused = guest:run { "listen.lua", "orders", timeout = 20 }
            expect.contains(refused.stderr, "_ERR_ACCESS: watch: true needs triggers")
            expect.contains(refused.stderr, "`eslua check --ddl`")
            expect.contains(guest:run { "check" }.stdout, "lacks the right")

            sql(guest:run { "check", "--ddl" }.stdout)
            if server.name == "mariadb" then
                sql("grant select on eslua_changes to guest@'127.0.0.1'")
            end
            assert.equal(0, guest:run { "check" }.status)
            local listener <close> = listen(guest)
            sql("insert into orders values (1)")
            listener:await("orders: change")
        end)

        it("folds a long log, which is no change", function()
            listen(folder):stop()
            sql(server.name == "postgres"
                and "insert into eslua_changes select 'orders', 1 from generate_series(1, 700)"
                or "insert into eslua_changes select 'orders', 1e9 + seq, 1 from seq_1_to_700")
            local listener <close> = listen(folder)
            expect.eventually(function() return count("eslua_changes") < 300 end, "the folding")
            require("socket").sleep(0.35)
            expect.lacks(listener:output(), "orders:")
        end)

        if server.name == "mariadb" then
            it("fails no writer that is at work while its triggers are made", function()
                sql("insert into orders values (1)")
                folder:write("scripts/writer.lua", [[
                    while true do
                        DB_TRANSACTION("main", function()
                            SQL_EXEC_DIRECT("main", "update orders set id = id + ?", { 1 })
                            DELAY(0.002)
                        end)
                    end]])
                local result = folder:run { "-e", [[
                    local writers = { OPENEVENT("writer", 1), OPENEVENT("writer", 2),
                        OPENEVENT("writer", 3) }
                    for _ = 1, 30 do
                        ON_DB_CHANGE("orders", function() end)
                        DELAY(0.02)
                        ON_DB_CHANGE("orders", nil)
                        SQL_EXEC_DIRECT("main", "drop trigger if exists eslua_orders_update")
                    end
                    for _, writer in ipairs(writers) do CLOSEEVENT(writer) end]] }
                assert.equal(0, result.status, result.stderr)
            end)
            return
        end

        it("keeps its log small while no eslua runs", function()
            listen(folder):stop()
            sql("insert into orders select generate_series(1, 1000)")
            assert.equal(1, count("eslua_changes"))
            local connection <close> = SQL_CONNECT(server.url)
            connection:exec_direct([[do $$ begin for i in 1..3000 loop
                set local synchronous_commit = off;
                insert into orders values (i); commit; end loop; end $$]])
            assert.is_true(count("eslua_changes") < 2000)
            assert.equal(3001, connection:value("select sum(changes) from eslua_changes"))
        end)

        it("sees TRUNCATE, and writes straight to a partition", function()
            sql([[drop table orders; create table orders (id integer) partition by range (id);
                create table orders_rest partition of orders default]])
            local listener <close> = listen(folder)
            sql("insert into orders_rest values (1)")
            listener:await("orders: change")
            sql("truncate orders")
            listener:await("orders: change")
        end)

        it("does not keep writers waiting for its triggers, and begins later", function()
            local writer <close> = SQL_CONNECT(server.url)
            writer:exec_direct("begin; insert into orders values (1)")
            local listener <close> = listen(folder)
            writer:exec_direct("commit")
            listener:await("orders: switchover")
        end)
    end)
end
