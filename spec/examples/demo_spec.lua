local lfs = require("lfs")
local project = require("spec.support.project")
local socket = require("socket")

describe("the demo", function()
    it("bills March, sums its weeks, and can be run again", function()
        local folder <close> = project.new()
        local root = lfs.currentdir()
        for _ = 1, 2 do
            local result = folder:run {
                "-c", root .. "/config/demo.yaml", "run", root .. "/scripts/demo.lua",
                env = { DEMO_FOLDER = folder.path },
            }
            assert(result.status == 0, result.stderr)
            -- 31 days of 12 hours at 1.375 kWh and 12 at 0.240, less the hour that the clocks skip.
            assert.matches("Mill Lane Bakery[^\n]+600%.540[^\n]+186%.06", result.stdout)
            assert.matches("Contract 101 has 1 invoice, for 186%.06", result.stdout)
            assert.matches("params.contract: must be a whole number", result.stdout)
            -- Four meters, ten times the bakery's size together. The last week lacks that hour.
            assert.matches("Week 1: 672 readings, 1356.600 kWh", result.stdout, 1, true)
            assert.matches("Week 4: 668 readings, 1354.200 kWh", result.stdout, 1, true)
            assert.matches("Reserve[^\n]+2026%-04%-15[^\n]+1250%.00", result.stdout)
            assert.matches("Sent 4 invoices.*A second run sent 0", result.stdout)
        end
        assert.equal("4|1697.84\n", folder:shell(
            "sqlite3 books.db 'select count(*), round(sum(amount), 2) from receivable'").stdout)
        assert.equal("3|1446.95\n", folder:shell(
            "sqlite3 demo.db 'select count(*), sum(price_per_mwh) from wholesale_price'").stdout)
        assert.equal("4|1697.84\n",
            folder:shell("sqlite3 demo.db 'select count(*), round(sum(amount), 2) from invoice'")
                .stdout)
    end)

    it("only says how it is used, for any other option", function()
        local folder <close> = project.new()
        local result = folder:shell(lfs.currentdir() .. "/tools/demo --help")
        assert.same({ 2, "" }, { result.status, result.stdout })
        assert.matches("^usage: tools/demo", result.stderr)
    end)

    it("serves its console, and says where and with which token", function()
        local folder <close> = project.new()
        local vacant = assert(socket.bind("127.0.0.1", 0))
        local _, port = vacant:getsockname()
        vacant:close()
        local result = folder:shell(([[
            timeout 100 %s --serve >printed &
            until grep -q Ctrl-C printed || ! kill -0 $!; do sleep 0.1; done
            curl --silent --data '{"table": "invoice"}' \
                --oauth2-bearer "$(sed -n 's/^Log in with *//p' printed)" \
                "$(sed -n 's/^The console is at *//p' printed)console/count"
            kill $! && wait $!]]):format(project.quote(lfs.currentdir() .. "/tools/demo")),
            { env = { DEMO_FOLDER = folder.path, DEMO_PORT = port } })
        assert(result.status == 0, result.stderr)
        assert.equal(4, JSON.decode(result.stdout).result)
    end)

    it("purges old readings and anonymises former customers, once", function()
        local folder <close> = project.new()
        local root = lfs.currentdir()
        local function run_at(time, code)
            local result = folder:run {
                "-c", root .. "/config/demo.yaml",
                "-e", ("require('eslua.core').set_time(TIME(%q)) %s"):format(time, code),
                env = { DEMO_FOLDER = folder.path },
            }
            assert(result.status == 0, result.stderr)
            return result.stdout, folder:shell([[sqlite3 demo.db 'select Name, Surname,
                Date_of_Birth from former_customer; select min(taken) from reading']]).stdout
        end
        local output, contents = run_at("2026-05-04 12:00", "require('demo')")
        assert.matches("reading +purge +744 +0", output)
        assert.equal("|Anonymized 2026-05-04|\n|Anonymized 2026-05-04|\n"
            .. "Pat|Placeholder|1983-03-03\n2026-01-31 23:00:00\n", contents)
        assert.equal(contents, select(2, run_at("2026-06-01 12:00", "HOUSEKEEP()")))
        assert.is_nil(lfs.attributes(root .. "/config/.eslua"))
    end)
end)
