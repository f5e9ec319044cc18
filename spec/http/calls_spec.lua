local api = require("spec.support.api")
local expect = require("spec.support.expect")
local lfs = require("lfs")
local project = require("spec.support.project")

for scheme, more in pairs { http = "", https = api.TLS } do
    describe("stock clients over " .. scheme .. ":", function()
        local server
        lazy_setup(function() server = api.serve { more = more } end)
        lazy_teardown(function() server:__close() end)

        it("curl calls a procedure", function()
            assert.matches("^" .. scheme .. "://127.0.0.1:", server.url)
            local answer = server:call("reader", "list_people", '{"MinAge": 30}')
            assert.equal(200, answer.status)
            assert.equal('{"ok":true,"result":["Ann"],"messages":[]}', answer.body)
            for _, nothing in ipairs { "", " \r\n", "null", "{}" } do
                assert.same({ "Ann", "Jim" },
                    server:call("reader", "list_people", nothing).json.result)
            end
            expect.contains(server:call("erp", "list_people", '{"MinAge": 99}').body, '"result":[]')
        end)

        it("a megabyte and an exact number come back as they went", function()
            local params = { text = ("é\n\"\\" .. ("x"):rep(995)):rep(1000), id = (1 << 53) + 1 }
            for _, options in ipairs { "", "-H 'Transfer-Encoding: chunked'" } do
                assert.same(params,
                    server:curl("reader", "/rpc/echo", JSON.encode(params), options).json.result)
            end
            assert.same(params, server:converse("reader",
                { "> " .. JSON.encode { name = "echo", params = params }, "<" })[1].result)
        end)

        it("a WebSocket's answers come as they are ready", function()
            local heard = server:converse("reader", {
                '> {"id": "first", "name": "slow", "params": {"gate": "open"}}',
                '> {"id": 2, "name": "list_people", "kind": "query", "params": {"MinAge": 30}}',
                "<", "! touch open", "<",
                '> {"id": 3, "name": "list_people", "kind": "update"}', "<",
            })
            assert.same({ id = 2, ok = true, result = { "Ann" }, messages = {} }, heard[1])
            assert.same({ id = "first", ok = true, result = "open", messages = {} }, heard[2])
            assert.same({ 3, false }, { heard[3].id, heard[3].ok })
        end)

        it("a WebSocket hears of changes to the table that it watches", function()
            local heard = server:converse("writer", {
                '> {"watch": "people"}', "<",
                '> {"id": 1, "name": "slow_add", "params": {"gate": "main.db"}}', "<", "<",
                '> {"id": 2, "unwatch": "people"}', "<",
            })
            assert.same({ "people", true }, { heard[1].watch, heard[1].ok })
            assert.same({ watch = "people", reason = "change" }, heard[heard[2].id and 3 or 2])
            assert.same({ 2, true }, { heard[4].id, heard[4].ok })
            server:sql("delete from people where name = 'main.db'")
        end)

        it("a WebSocket hears why it is closed", function()
            assert.same({ { closed = 1009 } },
                server:converse("reader", { "> " .. ("1"):rep(2 * 1024 * 1024 + 1), "<" }))
        end)
    end)
end

it("the manual's example works", function()
    local page <close> = assert(io.open("docs/http.md"))
    local yaml, command, printed =
        page:read("a"):match("```yaml\n(.-)```.-%$ (curl .-)\n(.-)\n")
    local server <close> = api.prepare()
    server.site:write("eslua.yaml", yaml)
    server.site.variables = { PORT = "0", ERP_TOKEN = api.tokens.erp }
    command = command:gsub("8080", server:start().port)
    assert.equal(printed, server:shell(command, { env = server.site.variables }))
end)

describe("an answer:", function()
    local server
    lazy_setup(function()
        server = api.serve {
            tables = "{people: {watch: true}, absent: {}, closed: {access: none}}",
        }
    end)
    lazy_teardown(function() server:__close() end)

    it("has the status of its outcome", function()
        assert.equal(200, server:call("writer", "add_person", '{"name":"Eve","age":5}').status)
        assert.equal("5\n", server:sql("select age from people where name = 'Eve'"))
        for _, case in ipairs {
            { 409, "_ERR_DUPLICATE_KEY", "add_person", '{"name": "Eve", "age": 6}' },
            { 400, "MinAge", "list_people", '{"MinAge": -1}' },
            { 400, "line 1, column 12", "list_people", '{"MinAge": }' },
            { 404, "_ERR_NO_DATA", "age_of", '{"name": "Nobody"}' },
            { 404, "no such procedure", "list_peopel" },
            { 500, "_ERR_", "bad_sql" },
        } do
            local answer = server:call("writer", case[3], case[4])
            assert.same({ case[1], false }, { answer.status, answer.json.ok })
            expect.contains(answer.body, case[2])
        end
        assert.equal(405, server:curl("writer", "/rpc/list_people").status)
        assert.equal(404, server:curl("writer", "/nowhere").status)
    end)

    it("says what is wrong with params that are no JSON body", function()
        for _, case in ipairs {
            { "after a ?", "?MinAge=30", "" }, { "is a form", "", "MinAge=30" },
            { "is a form", "", nil, "-F MinAge=30" },
            { "compressed", "", "\31\139\8", "-H 'Content-Encoding: gzip'" },
        } do
            local answer = server:curl("reader", "/rpc/list_people" .. case[2], case[3], case[4])
            assert.equal(400, answer.status)
            expect.contains(answer.body, case[1])
        end
        assert.same({ "Ann" },
            server:call("reader", "list_people", '\u{FEFF}{"MinAge": 30}\r\n').json.result)
    end)

    it("follows the one before it on a connection that sends ahead", function()
        local requests = {}
        for i = 1, 20 do
            local body = ("[%d]"):format(i)
            requests[i] = api.head("reader", "POST /rpc/echo", "Content-Length: " .. #body) .. body
        end
        local link <close> = server:connect():send(table.concat(requests))
        for i = 1, 20 do
            assert.same({ i }, JSON.decode(link:response().body).result)
        end
    end)

    it("to a watch names what cannot be watched, and tells of another program's change", function()
        local link <close> = server:socket("reader")
        for _, name in ipairs { "absent", "closed", "sqlite_master" } do
            local answer = link:ask { id = 1, watch = name }
            assert.same({ false, name, "_ERR_NOT_FOUND" },
                { answer.ok, answer.watch, api.complaint(answer).code })
        end
        assert.is_true(link:ask { watch = "people" }.ok)
        server:sql("update people set age = age + 1 where name = 'Jim'")
        assert.same({ watch = "people", reason = "change" }, link:hear())

        assert.equal(0, server.site:run { "-e", 'DB_REFRESH_TABLE("people")' }.status)
        repeat
            local news = link:hear() -- The one change may be told of twice.
            assert.equal("people", news.watch)
        until news.reason == "refresh"
    end)

    it("is not waited for by a caller who has gone, whose update is rolled back", function()
        local running = 'eslua_queued_requests{database="main",state="running"}'
        for round, open in ipairs {
            function() return server:begin("writer", "slow_add", '{"gate": "never"}') end,
            function()
                return server:socket("writer"):say('{"name":"slow_add","params":{"gate":"never"}}')
            end,
        } do
            do
                local _ <close> = open()
                server.site:await_note("began", round)
            end
            server.site:eventually(function() return server:metric(running) == 0 end, "its end")
            assert.equal("", server:sql("select * from people where name = 'never'"))
        end
    end)
end)

describe("what a server says of itself:", function()
    local server
    lazy_setup(function() server = api.serve() end)
    lazy_teardown(function() server:__close() end)

    local function tool(path) return project.quote(lfs.currentdir() .. "/" .. path) end

    it("/openapi.json passes a validator, and describes real calls", function()
        local document = server:curl("writer", "/openapi.json")
        server.site:write("api.json", document.body)
        expect.contains(server:shell(tool("node_modules/.bin/validate-api") .. " api.json"),
            '"valid": true')
        assert.equal("Names of people", document.json.paths["/rpc/list_people"].post.summary)
        assert.is_true(document.json.paths["/rpc/age_of"].post.requestBody.required)

        server.site:write("judge.py", [[
import json, sys, jsonschema
document = json.load(open("api.json"))
for name, way, value in json.load(sys.stdin):
    post = document["paths"]["/rpc/" + name]["post"]
    part = post["requestBody"] if way == "in" else post["responses"][way]
    part = document["components"]["responses"]["failure"] if "$ref" in part else part
    schema = dict(part["content"]["application/json"]["schema"], components=document["components"])
    for each in [schema, *document["components"]["schemas"].values()]:
        jsonschema.Draft202012Validator.check_schema(each)
    print(jsonschema.Draft202012Validator(schema).is_valid(value))
]])
        local cases, verdicts = {}, {}
        for _, call in ipairs {
            { "list_people", '{"MinAge": 20}', 200 }, { "list_people", '{"MinAge": -1}', 400 },
            { "age_of", '{"name": "Ann", "not": {"$defs": "data"}}', 200 },
            { "age_of", '{"name": "a name that is much too long"}', 400 },
            { "add_person", '{"name": "a name that is much too long", "kin": [[], [[]]]}', 200 },
            { "add_person", '{"name": ""}', 400 }, { "add_person", '{"kin": [[1]]}', 400 },
        } do
            local answer = server:call("writer", call[1], call[2])
            assert.equal(call[3], answer.status, answer.body)
            cases[#cases + 1] = ('["%s", "in", %s], ["%s", "%d", %s]')
                :format(call[1], call[2], call[1], answer.status, answer.body)
            verdicts[#verdicts + 1] = (answer.json.ok and "True" or "False") .. "\nTrue\n"
        end
        assert.equal(table.concat(verdicts), server:shell("/usr/bin/python3 judge.py",
            { input = "[" .. table.concat(cases, ",") .. "]" }))
    end)

    it("/metrics passes promtool, and counts", function()
        for _, params in ipairs { "1", "[]", "[]" } do
            server:call("reader", "echo", params)
        end
        server:call("writer", "no_such_name")
        local page = server:curl("writer", "/metrics").body
        server:shell(tool(".cache/promtool") .. " check metrics", { input = page })
        expect.lacks(page, "no_such_name")
        assert.equal(2, server:metric('eslua_requests_total{procedure="echo",outcome="ok"}'))
        assert.equal(1, server:metric('eslua_requests_total{procedure="echo",outcome="invalid"}'))
        assert.equal(1, server:metric('eslua_http_responses_total{status="404"}'))
        assert.equal(0, server:metric("eslua_http_held_bytes"))
    end)

    it("/health needs no token", function()
        server.site:eventually(function()
            return server:curl(nil, "/health").status == 200
        end, "health")
        assert.equal(200, server:curl(nil, "/health", nil, "--head").status)
    end)
end)
