local api = require("spec.support.api")
local expect = require("spec.support.expect")
local postgres = require("spec.support.postgres")
local site = require("spec.support.site")

describe("a server does not start", function()
    it("with a faulty http:, which check finds too", function()
        local server <close> = api.prepare()
        for words, settings in pairs {
            ["add tls, or behind_proxy"] = { listen = "0.0.0.0:0" },
            ["http.listen: beyond loopback"] = { listen = "'[::]:0'" },
            ["http.listen: must be an IP address and a port"] = { listen = "127.0.0.1:65536" },
            ["http.tokens.a.token: a token must have 16"] = { tokens = "{a: {token: hush}}" },
            ["without spaces"] = { tokens = "{a: {token: hush hush hush hush}}" },
            ["is the same as that of a"] =
                { tokens = "{a: {token: hushhushhushhush}, b: {token: hushhushhushhush}}" },
            ['did you mean "echo"'] =
                { tokens = "{a: {token: hushhushhushhush, procedures: [ecko]}}" },
        } do
            server:configure(settings)
            for _, command in ipairs { "check", "serve" } do
                local result = server.site:run { command, timeout = 30 }
                local said = result.stdout .. result.stderr
                assert.equal(2, result.status, said)
                assert.matches("eslua.yaml:%d+:%d+: ", said)
                expect.contains(said, words)
                expect.lacks(said, "hush")
            end
        end
    end)

    it("without a usable certificate", function()
        local server <close> = api.prepare { more = api.TLS }
        server:shell("mv key.pem old.pem")
        server:make_certificate()
        for _, case in ipairs {
            { "cp old.pem key.pem", "do not match" },
            { "openssl pkey -in old.pem -aes128 -passout pass:word -out key.pem", "passphrase" },
            { "cp cert.pem key.pem", "key.pem is not a PEM file with a PRIVATE KEY" },
            { "rm cert.pem", "cert.pem" },
        } do
            server:shell(case[1])
            local result = server.site:run { "serve", timeout = 30 }
            assert.equal(2, result.status)
            expect.contains(result.stderr, case[2])
        end
    end)

    it("on a port that is taken", function()
        local first <close> = api.serve()
        local second <close> = api.prepare { listen = "localhost:" .. first.port }
        local result = second.site:run { "serve", timeout = 30 }
        assert.equal(1, result.status)
        expect.contains(result.stderr, "cannot listen on 127.0.0.1:" .. first.port)
    end)
end)

local function tell_postgres(action)
    local folder = os.getenv("ESLUA_TEST_SERVERS")
    assert(os.execute(("tools/servers %s '%s' postgres >/dev/null"):format(action, folder)))
end

postgres.describe("/health", function()
    it("says 503 while the server cannot reach its state", function()
        local server <close> =
            api.serve { grace = "30s, lease: 1s", more = "\nstate: " .. postgres.url }
        local function await(status)
            server.site:eventually(function()
                return server:curl(nil, "/health").status == status
            end, "status " .. status)
        end
        await(200)
        finally(function() tell_postgres("thaw") end)
        tell_postgres("freeze")
        await(503)
        assert.equal(200, server:call("reader", "list_people").status)
        tell_postgres("thaw")
        await(200)
    end)
end)

describe("a reload", function()
    it("changes tokens, procedures and tables, also for WebSockets that are open", function()
        local server <close> = api.serve()
        local dropped <close> = server:socket("reader")
        local lowered <close> = server:socket("writer")
        assert.is_true(lowered:ask { watch = "people" }.ok)
        local under_way <close> = server:begin("reader", "slow", '{"gate": "open"}')
        server.site:await_note("began")

        local result = server:reload {
            tokens = ('{writer: {token: %s}, new: {token: "new-0123456789abcdef\\n"}}')
                :format(api.tokens.writer),
            tables = "{}", procedures = "one: {sql: select 1, response: {type: integer}}",
        }
        assert.equal(0, result.status, result.stderr)
        assert.equal(401, server:call("reader", "list_people").status)
        assert.equal(1, server:call("new-0123456789abcdef", "one").json.result)
        assert.same({ closed = 1008 }, dropped:hear())
        assert.same({ watch = "people", reason = "deleted" }, lowered:hear())
        assert.equal(1, lowered:ask { name = "one" }.result)
        assert.equal("_ERR_ACCESS", api.complaint(lowered:ask { name = "add_person" }).code)
        server.site:write("open")
        assert.equal(200, under_way:response().status)
    end)

    it("takes a new certificate, and keeps the old one in place of a bad one", function()
        local server <close> = api.serve { more = api.TLS }
        server:make_certificate()
        assert.equal(60, server:call("reader", "list_people").exit) -- it is not trusted
        assert.equal(0, server.site:run { "reload" }.status)
        assert.equal(200, server:call("reader", "list_people").status)
        server.site:write("key.pem", "")
        assert.equal(2, server.site:run { "reload" }.status)
        assert.equal(200, server:call("reader", "list_people").status)
    end)

    it("says what needs a restart", function()
        local server <close> = api.serve()
        server:make_certificate()
        local changes = { listen = { listen = server.port }, tls = { more = api.TLS } }
        for key, settings in pairs(changes) do
            expect.contains(server:reload(settings).stderr,
                "http." .. key .. ": cannot change while the server runs")
        end
        assert.equal(200, server:call("reader", "list_people").status)

        local plain <close> = site.new("")
        expect.lacks(plain:serve():output(), "listening")
        plain:configure("http: {listen: 0}")
        expect.contains(plain:run { "reload" }.stderr, "http: cannot change while the server runs")
    end)
end)

describe("a server that stops", function()
    it("finishes the requests under way, and refuses new ones", function()
        local server <close> = api.serve()
        local post <close> = server:begin("writer", "slow_add", '{"gate": "open"}')
        local busy <close> = server:socket("reader"):say('{"name":"slow","params":{"gate":"open"}}')
        local idle <close> = server:socket("reader")
        assert.is_true(idle:ask { watch = "people" }.ok)
        server.site:await_note("began", 2)
        server.server:signal("TERM")
        assert.same({ closed = 1001 }, idle:hear())
        assert.equal(503, server:curl(nil, "/health").status)
        assert.equal(503, server:call("reader", "list_people").status)
        assert.equal("_ERR_LIMIT", api.complaint(busy:ask { name = "list_people" }).code)

        server.site:write("open")
        assert.equal(200, post:response().status)
        assert.equal("open", busy:hear().result)
        assert.same({ closed = 1001 }, busy:hear())
        assert.equal(0, server.site.finish(server.server))
        assert.equal("1\n", server:sql("select count(*) from people where name = 'open'"))
    end)

    it("rolls back what outlasts the grace time, and says so", function()
        local server <close> = api.serve { grace = "100ms" }
        local post <close> = server:begin("writer", "slow_add", '{"gate": "never"}')
        local busy <close> = server:socket("reader"):say('{"name":"slow","params":{"gate":"no"}}')
        server.site:await_note("began", 2)
        assert.equal(0, server.site.finish(server.server, "TERM"))
        expect.contains(post:response().body, "_ERR_CANCELLED")
        assert.equal("_ERR_CANCELLED", api.complaint(busy:hear()).code)
        assert.same({ closed = 1001 }, busy:hear())
        assert.equal("", server:sql("select * from people where name = 'never'"))
    end)

    it("answers 503 to a request that was still queued, since it may be sent again", function()
        local server <close> = api.serve { grace = "100ms" }
        local socket <close> = server:socket("reader")
        for _ = 1, 3 do
            socket:say('{"name":"slow","params":{"gate":"no"}}')
        end
        server.site:await_note("began", 3)
        local queued <close> = server:begin("reader", "slow", '{"gate": "no"}')
        server.site:eventually(function()
            return server:curl("reader", "/metrics").body:find('state="waiting"} 1')
        end, "a request in the queue")
        assert.equal(0, server.site.finish(server.server, "TERM"))
        assert.equal(503, queued:response().status)
    end)
end)
