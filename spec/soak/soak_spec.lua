-- One round of tools/soak. That is too short to judge growth, which the sanitized program does
-- in its own way when it ends.
local books = require("spec.soak.books")
local clients = require("spec.soak.clients")
local expect = require("spec.support.expect")
local Soak = require("spec.soak.soak")

describe("a short soak", function()
    it("leaves right books, in which a lost row and a doubled one would show", function()
        local soak <close> = Soak.start("sqlite")
        soak:round(3)
        local findings, tally = soak:finish()
        assert.same({}, findings)
        assert.is_true(tally.acknowledged > 0)

        local folder = soak.site.folder
        clients.rows(folder, "mariadb", "delete from inbox limit 1")
        clients.rows(folder, "postgres", "insert into archive select * from archive limit 1")
        local spoilt = table.concat(books.check(soak.site), "\n")
        expect.contains(spoilt, "in postgres has 2 entries and 0 deliveries")
        expect.contains(spoilt, "in sqlite has 3 entries and 1 deliveries")
        expect.contains(spoilt, "in sqlite is not the sum of its entries")
    end)
end)
