local project = require("spec.support.project")
local terminal = require("spec.support.terminal")

local SCHEMA = [[\sql create table customer (id integer primary key, surname text not null,]]
    .. [[ fee decimal(8,2)); create table contract (customer_id int references customer (id))]]

local function numbers(count)
    local sql = "with recursive c(x) as (select 1 union all select x + 1 from c where x < %d) "
    return sql:format(count) .. "select x from c"
end

local function piped(input, files)
    local p <close> = project.new(files)
    return p:run({ input = input })
end

describe("the REPL on a pipe", function()
    it("prints values, and takes statements over several lines", function()
        local result = piped("\xEF\xBB\xBF1 +\r\n2, 'a', nil\nfor i = 1, 2 do\nprint(i)\nend\nx=1")
        assert.same({ 0, "3\ta\tnil\n1\n2\n" }, { result.status, result.stdout })
        assert.matches("main  a scratch SQLite database", result.stderr)
    end)

    it("keeps locals, apart from the globals", function()
        local result = piped(table.concat({
            "local a, table = 1, 2; local function f() return 5 end -- note",
            "local c <const> = 3",
            "local t <close> = DB_TRANS_OPEN('main')",
            "a = a + 10",
            "t:commit()",
            "a, table, c, f(), _G.a, {1}",
        }, "\n"))
        assert.same("11\t2\t3\t5\tnil\t{1}\n", result.stdout)
    end)

    it("goes on after an error, which shows in the exit status", function()
        local result = piped("error('one')\nselect * from t\n'open\n\\tabels\n7\nif x then")
        assert.same({ 1, "7\n" }, { result.status, result.stdout })
        for _, part in ipairs({ "one", "after \\sql", "unfinished", '"\\tables"?', "'end' exp" }) do
            assert.matches(part, result.stderr, 1, true)
        end
    end)

    it("says how to leave, and what an unknown action may be", function()
        for _, word in ipairs({ "exit", "quit", "exit()", "QUIT;" }) do
            assert.matches("to leave, type \\q", piped(word).stderr, 1, true)
        end
        assert.same("3\n", piped("exit = 3\nexit").stdout)
        assert.matches('did you mean "DBS_READ"?', piped("DBS_RAED('t', 1)").stderr, 1, true)
    end)

    it("says what became of a transaction that failed", function()
        local said = piped("\\sql begin\n\\sql select typo\n\\sql commit\n\\sql rollback").stderr
        assert.matches("the transaction was rolled back, since it failed at input:1: ", said)
        assert.matches("no transaction open undoes nothing", said)
    end)

    it("ends at \\q and at os.exit", function()
        assert.same("1\n", piped("1\n\\q\n2").stdout)
        assert.same(4, piped("os.exit(4)\nos.exit(5)").status)
    end)

    it("shows the first 50 rows", function()
        local call = ("SQL_SELECT('main', '%s')"):format(numbers(120))
        assert.matches("\n50\n%(the first 50 rows; 70 more%)\n$", piped(call).stdout)
        assert.matches("\n50\n%(.* 50 rows; 70 more%)", piped("\\sql " .. numbers(120)).stdout)
        assert.matches("over 1000 more", piped("\\sql " .. numbers(1 << 50)).stdout)
        assert.matches("\n120\n%(120 rows%)\n$", piped("SHOW(" .. call .. ")").stdout)
    end)

    it("runs SQL over several lines, and describes tables", function()
        local result = piped(table.concat({
            SCHEMA,
            "\\sql insert into customer values (",
            "1, 'O''Neil (', 2.5);",
            "\\sql",
            "select id, fee, id",
            "from customer;",
            "\\tables",
            "\\d contract",
        }, "\n"))
        assert.same(0, result.status)
        for _, part in ipairs({
            "(1 row affected)\nid   fee  id\n--  ----  --\n 1  2.50   1\n(1 row)\n",
            "contract  table\ncustomer  table\n",
            "reference (customer_id) to customer (id)",
        }) do
            assert.matches(part, result.stdout, 1, true)
        end
    end)

    it("never runs the first part of a change whose condition is on a later line", function()
        local result = piped(table.concat({
            "\\sql create table t (id integer)",
            "\\sql insert into t values (1), (2), (3), (4), (5), (6)",
            "\\sql\ndelete from t\n\nwhere id = 1;",
            "\\sql DELETE from t -- not all;\n\twhere id = 2;",
            "\\sql /* one */ update t set id = 0\nwhere id = 3;",
            "\\sql delete from t where id in (\n4, 5)\nand id = 4;",
            "\\sql select 1; delete from t\nwhere id = 5;",
            "\\sql insert into t select id + 1 from t\nwhere id = 6;",
            "SQL_VALUE('main', 'select group_concat(id) from t')",
        }, "\n"))
        assert.matches("\n0,6,7\n$", result.stdout)
    end)

    it("switches between databases, and shows no password", function()
        local result = piped("\\use b\n\\sql create table t (a int)\n#DB_TABLES('b')", {
            ["eslua.yaml"] = [[databases:
  a: {url: "postgresql://user:hunter2@%2Fnonexistent/plant", access: read}
  b: {url: "sqlite::memory:"}]],
        })
        assert.matches("\n1\n$", result.stdout)
        assert.matches("a  postgresql://.*plant %(read only%)", result.stderr)
        assert.not_matches("hunter2", result.stderr)
    end)

    it("has help by name, by function and by family", function()
        local by_name = piped("HELP('db_read')").stdout
        assert.matches("^DB_READ%(h", by_name)
        assert.same(by_name, piped("HELP(DB_READ)").stdout)
        assert.matches("PG_CONNECT%(", piped("\\help pages").stdout)
        assert.matches("SQL_SELECT", piped("HELP()").stdout)
        assert.matches('did you mean "DB_READ"', piped("HELP('DB_RAED')").stdout)
    end)

    it("tells in its help what a twin does, and each option once", function()
        local help = piped("HELP('DBS_READ')").stdout
        assert.matches("Reads the row with a key", help)
        for _, option in ipairs { "columns", "lock", "trans", "where", "order_by" } do
            assert.equal(1, select(2, help:gsub("\n  " .. option .. "%?", "")), option)
        end
    end)
end)

describe("the REPL on a terminal", function()
    it("completes actions, fields, methods, tables and columns", function()
        local p <close> = project.new()
        local t <close> = terminal.start(p)
        t:enter(SCHEMA)
        assert.same("1\n", t:enter("DBS_INSE\t('cus\t', {id = 1, surname = 'Žofia'})"))
        assert.matches("\nŽofia\n", t:enter("\\sq\t select c.sur\t from cus\t c"))
        assert.same("1\n", t:enter("#dbs_rea\t('customer', {where = 'sur\t is not null'})"))
        t:enter("local row, day = DBS_READ('customer', 1), DATE('2026-03-01')")
        assert.same("Žofia\t2026\t1\n", t:enter("row.su\t, da\t:form\t('%Y'), math.flo\t(1.5)"))
        t:type("DB_TRANS_\t")
        assert.matches("DB_TRANS_CLOSE +DB_TRANS_COMMIT", t:expect("DB_TRANS_ROLLBACK"))
        assert.same(0, t:finish("\21\\q\n"))
    end)

    it("keeps the tabs of pasted text", function()
        local p <close> = project.new()
        local t <close> = terminal.start(p)
        t:paste("if true then\n\tlocal\tpri = 'a\tpri\t'\n\tprint(pri:gsub('%c', '|')) end\n")
        assert.matches("\na|pri|\t2\n", t:expect("\n> "))
        assert.same(0, t:finish("\4"))
    end)

    it("reads pasted lines alike whatever ends them, and skips a byte order mark", function()
        local p <close> = project.new()
        local t <close> = terminal.start(p)
        for _, ending in ipairs { "\r\n", "\r", "\n" } do
            t:paste((("\u{FEFF}print(#[[a\n\nb]] * 11)\n"):gsub("\n", ending)))
            assert.matches("\n44\n> $", t:expect("\n> "))
        end
        assert.same(0, t:finish("\4"))
    end)

    it("is not ended by Ctrl-\\ at the prompt, where the terminal is raw", function()
        local p <close> = project.new()
        local t <close> = terminal.start(p)
        assert.same("42\n", t:enter("\0286 * 7"))
        assert.same(0, t:finish("\4"))
    end)

    it("holds handlers after Ctrl-C in one, until a statement has run", function()
        local p <close> = project.new()
        local t <close> = terminal.start(p)
        t:type("t = ON_TIMER(0.01, function() print(6 * 7) DELAY(60) end)\n")
        for _, statement in ipairs({ "print(7 * 8)", "t:close() print(7 * 8)" }) do
            t:expect("42\n")
            t:type("\3")
            t:expect("None runs until after your next statement")
            DELAY(0.15)
            t:type(statement .. "\n")
            assert.not_matches("42", t:expect("56\n"))
        end
        t:expect("> ")
        assert.equal(0, t:finish("\\q\n"))
    end)

    it("goes on after Ctrl-C, in a statement, a loop or a line", function()
        local p <close> = project.new()
        local t <close> = terminal.start(p)
        local count = ("SQL_VALUE('main', 'select count(*) from (%s)')"):format(numbers(1 << 50))
        for _, work in ipairs({ count, "while true do end" }) do
            t:type("print(6 * 7) " .. work .. "\n")
            t:expect("42\n")
            t:type("\3")
            assert.matches("_ERR_CANCELLED", t:expect("\n> "))
        end
        t:type("if true then\n")
        t:expect(">> ")
        t:type("half a line")
        t:expect("line")
        t:type("\3")
        t:expect("\n> ")
        assert.same("5\n", t:enter("SQL_VALUE('main', 'select 5')"))
        assert.same(0, t:finish("\4"))
    end)

    it("takes over the terminal before it prompts, so that no key is echoed twice", function()
        local STOP_OUTPUT, START_OUTPUT = "\19", "\17"
        local p <close> = project.new()
        local t <close> = terminal.start(p)
        t:type("print(6 * 7) io.read()\n")
        t:expect("42\n")
        t:type(STOP_OUTPUT .. "\n")
        local is_raw = t:await_raw_mode()
        t:type(START_OUTPUT)
        t:expect("> ")
        assert.is_true(is_raw)
        assert.same(0, t:finish("\4"))
    end)

    it("keeps a private history without passwords", function()
        local p <close> = project.new()
        local first <close> = terminal.start(p)
        first:enter("(function()\nreturn 6 * 7 end)()")
        first:enter("url = 'postgresql://me:hunter2@db/plant'")
        first:enter("c = {Password =\n'hunter2'}")
        first:enter("dsn = 'odbc:DSN=erp;PWD=hunter2'")
        assert.same(0, first:finish("\\q\n"))
        assert.not_matches("hunter2", p:read("state/eslua/history"))
        assert.same("600\n", p:shell("stat -c %a state/eslua/history").stdout)

        local second <close> = terminal.start(p)
        assert.same("42\n", second:enter("\27[A"))
    end)

    it("shortens text to the terminal's width, but never a number", function()
        local p <close> = project.new()
        local t <close> = terminal.start(p, "", 40)
        t:enter("r = {a = ('日本'):rep(99)}")
        t:enter("r.b = math.maxinteger")
        t:enter("r.c = 'more'")
        assert.same(
            "a                                      b\n"
                .. "-------------------  -------------------\n"
                .. "日本日本日本日本日…  9223372036854775807\n"
                .. "(1 row; no room for c)\n",
            t:enter("{r}")
        )
    end)
end)
