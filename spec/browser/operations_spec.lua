local Console = require("spec.support.console")
local expect = require("spec.support.expect")
local page = require("spec.support.page")
local serve = require("spec.support.operations")

local PROCEDURES = [[
    types:
      id: {type: integer, minimum: 1}
    procedures:
      echo:
        description: Gives back <b>all</b> params
        lua: echo.lua
        request:
          type: object
          required: [id]
          properties:
            id: {$ref: "#/$defs/id"}
            amount: {type: number, description: In euros}
            <i>note</i>: {type: [string, null], maxLength: 12}
            size: {enum: [9007199254740993, small]}
            tags: {type: array, items: {type: integer}}
            site:
              required: [town]
              properties: {town: {type: string}, since: {type: string, format: date}}
      add:
        kind: update
        request: {type: object, properties: {qty: {type: integer}}}
        sql: insert into orders values (:qty)
]]

local function serve_procedures()
    return Console.new(PROCEDURES, {
        sql = "create table orders (qty integer check (qty > 0))",
        scripts = { echo = "return function(params) LOG.warn('<img src=x>') return params end" },
    })
end

local function press(tab, name)
    tab:button(name):press("Enter")
end

local function complaint_at(label)
    return ('.field:has(> label:text-is("%s")) [role=alert]'):format(label)
end

describe("the console's operations", function()
    it("run a job by keyboard, and plot its runs", function()
        local console <close> = serve()
        local tab <close> = page.open(console, "chief", "jobs")
        tab:sees("<b>slow</b>")
        assert.equal(0, tab:button("Run import now"):count())
        press(tab, "Run flaky now")
        press(tab, "Run")
        tab:shows(".listing .badge", { "success" })
        assert.equal("Run flaky now", tab:evaluate("document.activeElement.ariaLabel"))
        assert.same({ "failed", "success" }, console.site:history("flaky", "outcome"))
        tab:picture("jobs")

        tab:getByRole("link", { name = "flaky" }):press("Enter")
        tab:shows(".listing .badge", { "success", "failed" })
        tab:sees("<img src=x> is secret")
        tab:locator(".u-over"):hover { position = { x = 30, y = 60 } }
        tab:sees("Run 1, ")
        tab:picture("runs")

        for _, view in ipairs {
            { "instances", "keeper" }, { "connections", "Scripts waiting" },
            { "housekeeping", "Rows due" }, { "statements", "Longest" },
        } do
            tab:go(view[1])
            tab:sees(view[2])
            tab:picture(view[1])
        end
    end)

    it("retry a failed row, which the next run sends", function()
        local console <close> = serve()
        local tab <close> = page.open(console, "chief", "transfers")
        tab:sees("<img src=x> refused")
        tab:picture("transfers")
        press(tab, "Retry 9007199254740993")
        tab:shows("[aria-label=Transfers] .badge", { "2" })
        press(tab, "Run send now")
        press(tab, "Run")
        tab:locator("dialog"):waitFor { state = "detached" }
        expect.eventually(function() return console:sqlite("select qty from orders") == "7" end)
        press(tab, "Retry all")
        press(tab, "Retry")
        tab:sees("No failed rows")
        assert.equal("2", console:sqlite("select count(*) from outbox where flag = 0"))

        console:sqlite([[insert into outbox (id, flag, why)
            select value, 2, 'fault ' || value from generate_series(101, 220)]])
        tab:sees("Rows 1–50 of 120")
        press(tab, "Last")
        tab:sees("Rows 101–120 of 120")
        tab:sees("fault 220")
        tab:picture("failed-pages")
    end)

    it("say what is missing on an empty site, and carry on after a restart", function()
        local console <close> = Console.new("tables: {}", { scripts = {
            keeper = [[DB_TRANSACTION("main", function() hold("go") end)]],
        } })
        local tab <close> = page.open(console, "chief", "jobs")
        for _, view in ipairs {
            { "jobs", "No jobs" }, { "transfers", "No transfers" }, { "housekeeping", "No rules" },
            { "procedures", "No procedures" }, { "instances", "No script is open" },
            { "connections", "No connection is in use" },
        } do
            tab:go(view[1])
            tab:sees(view[2])
        end
        console:stop()
        tab:sees("The server cannot be reached")
        console.yaml = "events: {keeper: {start: true}}"
        console:start()
        tab:sees("keeper.lua:1")
        tab:picture("holders")
        console.site:write("go")
    end)

    it("offer a reader nothing that changes anything", function()
        local console <close> = serve(PROCEDURES:gsub("lua: echo.lua", "sql: select 1"))
        local tab <close> = page.open(console, "reader", "jobs")
        tab:shows("nav ul:last-of-type a", { "Jobs", "Transfers", "Housekeeping", "Procedures" })
        for _, view in ipairs { { "jobs", "flaky" }, { "transfers", "too late" } } do
            tab:go(view[1])
            tab:sees(view[2])
            tab:shows("main button:visible", {})
        end
        tab:go("procedures")
        tab:shows(".listing a", { "echo" })
        tab:go("procedures/add")
        tab:sees('may call no procedure "add"')

        tab:go("housekeeping")
        tab:shows(".listing .badge", { "2" })
        tab:field("As of"):fill("2200-01-01")
        tab.keyboard:press("Enter")
        tab:shows(".listing .badge", { "3" })
    end)
end)

describe("a procedure's form", function()
    it("shows each refusal at its field, and keeps every digit", function()
        local console <close> = serve_procedures()
        local tab <close> = page.open(console, "editor", "procedures/echo")
        tab:sees("Gives back <b>all</b> params")
        tab:field("amount"):fill("1,5")
        tab.keyboard:press("Enter")
        tab:shows(complaint_at("amount"), { "Must be a number, such as 1250.75" })

        local amount = "1234567890123456789012345678.0123456789"
        tab:field("amount"):fill(" +0" .. amount)
        press(tab, "Run")
        tab:shows(complaint_at("id"), { "Is needed" })
        tab:field("id"):fill("0")
        tab:field("tags"):fill('[1, "two"]')
        tab:field("since"):fill("2026-03-01")
        press(tab, "Run")
        tab:shows(complaint_at("id"), { "Must be 1 or more" })
        tab:shows(complaint_at("town"), { "Is needed" })
        tab:sees("Item 2: must be a whole number")
        assert.equal("0", tab:evaluate("document.activeElement.value"))
        tab:picture("form-refused")

        tab:field("id"):fill("9223372036854775807")
        tab:field("tags"):fill("[9007199254740993]")
        tab:field("town"):fill("007")
        tab:field("size"):selectOption { label = "9007199254740993" }
        tab:field("<i>note</i> is null"):check()
        press(tab, "Run")
        tab:sees("<img src=x>")
        assert.same({
            id = math.maxinteger, amount = DECIMAL(amount), ["<i>note</i>"] = NULL,
            size = 9007199254740993, tags = { 9007199254740993 },
            site = { town = "007", since = "2026-03-01" },
        }, JSON.decode(tab:locator(".answer pre"):textContent()))
        tab:picture("form")

        tab:field("Edit as JSON"):check()
        expect.contains(tab:field("Params"):inputValue(), amount)
        tab:field("Params"):fill('{"id": -1}')
        press(tab, "Run")
        tab:shows(complaint_at("Params"), { "id: must be 1 or more" })
    end)

    it("commits an update, and shows why one failed", function()
        local console <close> = serve_procedures()
        local tab <close> = page.open(console, "editor", "procedures")
        tab:getByRole("link", { name = "add" }):click()
        tab:field("qty"):fill("-1")
        press(tab, "Run and commit")
        tab:shows(".answer .badge", { "failed" })
        tab:field("qty"):fill("9007199254740993")
        press(tab, "Run and commit")
        tab:shows(".answer pre", { "1" })
        assert.equal("9007199254740993", console:sqlite("select qty from orders"))
    end)
end)
