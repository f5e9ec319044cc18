local Console = require("spec.support.console")
local expect = require("spec.support.expect")
local page = require("spec.support.page")

local YAML = "tables: {meter: {}, exact: {}, marked: {}, chosen: {}}"
local SQL = [[
    create table meter (id integer primary key, place varchar(12) not null unique,
        kwh numeric(8, 2) check (kwh >= 0), photo blob);
    with recursive n(i) as (select 1 union all select i + 1 from n where i < 120)
    insert into meter select i, 'Hall ' || i, i * 1.5, null from n;
    create table exact (id bigint primary key, amount decimal_text(38, 10), at timestamp,
        lacking text, blank text, word text, note text);
    insert into exact values (9007199254740993, '1234567890123456789012345678.0123456789',
        '2026-03-01 12:00:00.000001', null, '', 'NULL', 'old');
    create table marked (id integer primary key, "<img src=x>" text,
        constraint "<img src=y>" check ("<img src=x>" <> 'bad'));
    insert into marked values (1, '<img src=z><b>bold</b>');
    create view chosen as select id, place from meter
    where id <= (select cast(PARAM_VALUE as integer) from D2000_PROCESS_PARAMS
                 where PARAM_NAME = 'MOST')]]

local function serve()
    return Console.new(YAML, {
        sql = SQL,
        scripts = { touch = [[DBS_UPDATE("meter", { id = 1, place = ... })]] },
    })
end

local function at(row, column)
    return (".tabulator-row:nth-child(%d) [tabulator-field='%d']"):format(row, column - 1)
end

local PAGER, REASON = ".pager [role=status]", "dialog [role=alert]:not(:empty)"

local function edit(tab, row, column, text)
    tab:locator(at(row, column)):dblclick()
    tab.keyboard:type(text)
    tab.keyboard:press("Enter")
end

describe("the table browser", function()
    it("opens a cell at a second tap", function()
        local console <close> = serve()
        local tab <close> = page.open(console, "editor", "tables/meter", { hasTouch = true })
        tab:locator(at(2, 2)):tap()
        tab:shows(".tabulator-selected .value", { "2", "Hall 2", "3.00" })
        assert.equal(0, tab:locator("dialog"):count())
        tab:locator(at(2, 2)):tap()
        assert.equal("Hall 2", tab:locator("dialog textarea"):inputValue())
    end)

    it("does not call a table empty before its rows have come", function()
        local console <close> = serve()
        local tab <close> = page.open(console, "reader", "jobs")
        tab:evaluate([[{
            const send = fetch;
            window.fetch = (url, ...rest) =>
                `${url}`.endsWith("/page") ? new Promise(() => {}) : send(url, ...rest);
        }]])
        tab:go("tables/meter")
        tab:locator(".tabulator-placeholder"):waitFor { state = "attached" }
        assert.is_false(tab:getByText("No rows"):isVisible())
    end)

    it("pages, sorts, filters and exports", function()
        local console <close> = serve()
        local tab <close> = page.open(console, "reader", "tables/meter")
        tab:shows(PAGER, { "Rows 1–50 of 120" })
        for _, step in ipairs {
            { "Next", "51–100", "51" }, { "Last", "101–120", "101" },
            { "Previous", "51–100", "51" }, { "id", "1–50", "1" }, { "id", "1–50", "120" },
        } do
            tab:button(step[1]):click()
            tab:shows(at(1, 1), { step[3] })
            tab:shows(PAGER, { "Rows " .. step[2] .. " of 120" })
        end
        tab:shows("[data-order=descending]", { "id" })

        tab:field("Filter kwh"):fill("much")
        tab:sees("is not a number")
        tab:picture("bad-filter")
        tab:field("Filter kwh"):fill("<= 31.5")
        tab:field("Filter place"):fill("hall 2")
        tab:shows("[role=gridcell][tabulator-field='0']", { "21", "20", "2" })
        tab:shows("main > [role=alert]", { "" })

        local download = tab:begin("waitForEvent", "download")
        tab:button("Export CSV"):click()
        local file <close> = assert(io.open(download:finish():path()))
        assert.equal("\u{FEFF}id,place,kwh\r\n21,Hall 21,31.50\r\n20,Hall 20,30.00\r\n"
            .. "2,Hall 2,3.00\r\n", file:read("a"))

        -- The token may only read.
        tab:locator(at(1, 2)):dblclick()
        tab:shows("dialog button", { "Close" })
        assert.equal(0, tab:locator("text=/New row|Delete row/"):count())
    end)

    it("edits, inserts and deletes by keyboard alone", function()
        local console <close> = serve()
        local tab <close> = page.open(console, "editor", "tables/meter")
        local function press(...)
            for _, key in ipairs { ... } do
                tab.keyboard:press(key)
            end
        end
        local function tab_to(selector, key)
            for _ = 1, 30 do
                press(key or "Tab")
                if tab:locator(selector .. ":focus"):count() == 1 then
                    return
                end
            end
            error("the keyboard does not reach " .. selector)
        end
        tab:shows(PAGER, { "Rows 1–50 of 120" })
        tab_to("[role=gridcell]")
        tab_to("[aria-label='Filter id']", "Shift+Tab")
        press("ArrowDown", "ArrowDown", "ArrowRight", "Enter")
        tab.keyboard:type("Yard")
        press("Enter")
        tab:shows("[role=gridcell]:focus", { "Yard" })

        press("ArrowDown", "Delete")
        tab:sees("Delete this row")
        tab:picture("delete")
        press("Tab", "Enter")
        tab:shows(PAGER, { "Rows 1–50 of 119" })

        tab_to("button:text('New row')", "Shift+Tab")
        press("Enter", "Tab")
        tab.keyboard:type("Yard")
        press("Enter")
        tab:locator(REASON):waitFor()
        tab:picture("insert")
        tab.keyboard:type(" 2")
        press("Enter")
        tab:shows(PAGER, { "Rows 1–50 of 120" })
        assert.equal("2|Yard|3\n121|Yard 2|NULL",
            console:sqlite("select id, place, kwh from meter where id in (2, 3, 121)"))
    end)

    it("shows a refusal at its cell and keeps what was typed; and both sides of a conflict",
        function()
        local console <close> = serve()
        local tab <close> = page.open(console, "editor", "tables/meter")
        edit(tab, 2, 2, "far too long a name")
        tab:sees("at most 12 fit")
        assert.equal("far too long a name", tab:locator("dialog textarea"):inputValue())
        local cell = tab:locator(at(2, 2)):boundingBox()
        local editor = tab:locator("dialog"):boundingBox()
        assert.near(cell.x + cell.y + 0.0, editor.x + editor.y + 0.0, 2)
        tab:picture("refused")

        console:sqlite("update meter set place = 'Theirs', kwh = 7 where id = 2")
        tab:locator("dialog textarea"):fill("Mine")
        tab.keyboard:press("Enter")
        tab:shows(".comparison tr:nth-child(2) td", { "Hall 2", "Theirs", "Mine" })
        tab:picture("conflict")
        tab.keyboard:press("Escape")
        tab:shows("dialog h2", { "place" })
        assert.equal("Mine", tab:locator("dialog textarea:focus"):inputValue())
        tab.keyboard:press("Enter")
        assert.equal("Theirs", console:sqlite("select place from meter where id = 2"))
        tab:button("Save mine"):click()
        tab:shows(at(2, 3), { "7.00" })
        assert.equal("Mine|7", console:sqlite("select place, kwh from meter where id = 2"))

        tab:locator(at(2, 3)):dblclick()
        tab:locator("dialog textarea"):fill("9")
        console:sqlite("update meter set kwh = 8 where id = 2")
        tab.keyboard:press("Enter")
        tab:button("Keep theirs"):click()
        tab:shows(at(2, 3), { "8.00" })
    end)

    it("shows values distinctly and leaves them alone, and shows markup as text", function()
        local console <close> = serve()
        local stored = "select id, quote(amount), at, quote(lacking), quote(blank) from exact"
        local before = console:sqlite(stored)
        local tab <close> = page.open(console, "editor", "tables/exact")
        edit(tab, 1, 7, "new")
        tab:shows(".tabulator-cell .value", { "9007199254740993",
            "1234567890123456789012345678.0123456789", "2026-03-01 12:00:00.000001",
            "NULL", "new" })
        tab:shows(".tabulator-cell .mark", { "NULL", "empty" })
        assert.is_true(tab:locator(at(1, 7)):boundingBox().x < 1200, "it stays scrolled")
        assert.is_true(tab:evaluate([[[...document.querySelectorAll(".tabulator-cell")]
            .every((cell) => cell.scrollWidth <= cell.clientWidth)]]), "no value is cut off")
        tab:picture("values")
        tab.keyboard:press("Home")
        expect.eventually(function()
            return tab:locator(".tabulator-col"):first():boundingBox().x
                == tab:locator(at(1, 1)):boundingBox().x
        end, "the heads to stand over their columns")
        for column = 2, 5 do
            tab:locator(at(1, column)):dblclick()
            tab:button("Save"):click()
        end
        assert.equal(before, console:sqlite(stored))

        tab:locator(at(1, 4)):dblclick()
        tab:field("NULL"):uncheck()
        tab:button("Save"):click()
        tab:shows(".tabulator-cell .mark", { "empty", "empty" })
        tab:locator(at(1, 5)):dblclick()
        tab:field("NULL"):check()
        tab:button("Save"):click()
        tab:shows(".tabulator-cell .mark", { "empty", "NULL" })
        assert.equal("''|NULL", console:sqlite("select quote(lacking), quote(blank) from exact"))

        tab:getByRole("link", { name = "marked" }):click()
        tab:shows(".sorter, .tabulator-cell",
            { "id", "<img src=x>", "1", "<img src=z><b>bold</b>" })
        edit(tab, 1, 2, "bad")
        expect.contains(tab:locator(REASON):textContent(), "<img src=y>")
        assert.equal(0, tab:locator("main img, main b, dialog img"):count())
    end)

    it("uploads and downloads a BLOB, and sets a context for a view", function()
        local console <close> = serve()
        local tab <close> = page.open(console, "editor", "tables/meter")
        console.site:write("photo.bin", "\0\1\255")
        tab:locator(at(1, 4)):dblclick()
        tab:field("A file to store"):setInputFiles(console.site.folder.path .. "/photo.bin")
        tab:button("Save"):click()
        tab:shows(at(1, 4), { "3 bytes" })
        assert.equal("0001FF", console:sqlite("select hex(photo) from meter where id = 1"))
        tab:locator(at(1, 4)):dblclick()
        tab:picture("blob")
        local download = tab:begin("waitForEvent", "download")
        tab:button("Download"):click()
        local file <close> = assert(io.open(download:finish():path(), "rb"))
        assert.equal("\0\1\255", file:read("a"))

        tab:button("Cancel"):click()
        console:sqlite("update meter set photo = x'020202' where id = 1")
        tab:locator(at(1, 4)):dblclick()
        tab:field("A file to store"):setInputFiles(console.site.folder.path .. "/photo.bin")
        tab:button("Save"):click()
        tab:shows(".comparison .warn", { "3 bytes of other contents" })
        tab:button("Save mine"):click()
        tab:shows("dialog", {})
        assert.equal("0001FF", console:sqlite("select hex(photo) from meter where id = 1"))
        tab:button("Delete row"):click()
        tab:button("Delete"):click()
        tab:shows(at(1, 1), { "2" })
        console:sqlite("insert into meter (id, place) values (1, 'Hall 1')")

        tab:go("tables/chosen")
        local twin = tab.profile:newPage()
        twin["goto"](twin, tab:url())
        twin:getByText("No rows"):first():waitFor()
        tab:shows(PAGER, { "No rows" })
        tab:button("Context"):click()
        tab:field("Name"):fill("MOST")
        tab:field("Value"):fill("2")
        tab:button("Apply"):click()
        tab:sees("Choose the type")
        tab:field("Type"):selectOption("date")
        tab:button("Apply"):click()
        tab:sees("MOST: ")
        tab:picture("context")
        tab:field("Type"):selectOption("number")
        tab:button("Apply"):click()
        tab:shows(".tabulator-cell", { "1", "Hall 1", "2", "Hall 2" })
        tab:sees("MOST = 2")
        twin:getByText("MOST = 2"):waitFor()
        tab:picture("view")
    end)

    it("shows a script's change by itself, unless told not to; and outlasts its server", function()
        local console <close> = serve()
        local tab <close> = page.open(console, "reader", "tables/meter")
        local function rename(name)
            assert.equal(0, console.site:run { "run", "scripts/touch.lua", name }.status)
        end
        tab:shows(at(1, 2), { "Hall 1" })
        for _, name in ipairs { "Gate", "Roof" } do
            rename(name)
            tab:shows(at(1, 2), { name })
        end
        tab:field("Live"):uncheck()
        tab:locator(".sheet [aria-busy=false]"):waitFor()
        rename("Cellar")
        tab:waitForTimeout(1000)
        tab:shows(at(1, 2), { "Roof" })
        tab:field("Live"):check()
        tab:shows(at(1, 2), { "Cellar" })

        console:stop("KILL")
        tab:sees("The server cannot be reached")
        tab:picture("lost")
        console:sqlite("update meter set place = 'Meanwhile' where id = 1")
        console:start()
        tab:shows(at(1, 2), { "Meanwhile" })
        tab:locator("#lost"):waitFor { state = "hidden" }
    end)
end)
