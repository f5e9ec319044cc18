local db = require("spec.support.database")
local housekeeping = require("spec.support.housekeeping")
local witness = require("spec.support.witness")

db.describe("housekeeping's limits:", function()
    it("a purge of 500,000 rows and its dry run hold under 64 MiB, and read little", function()
        db.create("reading", "id integer, taken bigint")
        witness.run(("insert into reading select n, 1699499999 + n from (%s) s; ")
            :format(db.series(600000)) .. "create index reading_taken on reading (taken)")
        local rules <close> = housekeeping.rules(
            { reading = "retention: {column: taken, depth: 1h, unit: s}" },
            { now = tostring(TIME(1700000000 + 3600)) })
        local lines = rules:script [[
            show(HOUSEKEEP { dry_run = true })
            show(HOUSEKEEP())
            print(io.open("/proc/self/status"):read("a"):match("VmHWM:%s*(%d+) kB"))
            print(io.open("/proc/self/io"):read("a"):match("rchar: (%d+)"))
        ]]
        assert.same({ "reading purge 500000 0", "reading purge 500000 0" }, { lines[1], lines[2] })
        assert.equal(100000, witness.count("reading"))
        assert.is_true(tonumber(lines[3]) < 64 * 1024, lines[3] .. " KiB at the peak")
        -- On SQLite, batches that each went on to the cut-off would read three times this.
        assert.is_true(tonumber(lines[4]) < 120e6, lines[4] .. " bytes read")
    end)
end)
