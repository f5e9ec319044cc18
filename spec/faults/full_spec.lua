-- Full disks that no fault point reaches: the log's, and a database server's.
local db = require("spec.support.database")
local expect = require("spec.support.expect")
local setup = require("spec.support.setup")
local sites = require("spec.support.site")
local witness = require("spec.support.witness")

local specs = {}

function specs.sqlite()
    it("under the log keeps no job from running", function()
        local site <close> = sites.new("jobs: {tick: {every: 10ms, script: tick.lua}}",
            { tick = "LOG.warn('tick') note('tick')" })
        local server = site:start("serve", [[sh -c 'exec "$0" "$@" 2>/dev/full']])
        site:await_notes(3)
        assert.equal(0, site.finish(server, "TERM"))
        assert.equal("success", site:history("tick", "outcome")[2])
    end)
end

function specs.postgres()
    it("is no reason for a pipeline to leave an index out", function()
        db.create("part", "id integer primary key, name text", "(1, 'pump')")
        db.drop_later("copy")
        witness.run([[create unique index named on part (name);
            create function no_room() returns event_trigger language plpgsql as
                'begin if current_query() ~* ''^create unique'' then raise disk_full; end if; end';
            create event trigger no_room on ddl_command_start execute function no_room()]])
        finally(function() witness.run("drop function no_room cascade") end)
        expect.fails(_ERR_LIMIT, function()
            PIPELINE { source = { table = "part" }, target = { table = "copy" } }:start()
        end)
        assert.equal("NULL", witness.value("select to_regclass('copy')"))
    end)
end

function specs.mariadb()
    it("is _ERR_LIMIT", function()
        db.drop_later("cramped")
        witness.run("create table cramped (n bigint) engine = memory max_rows = 1")
        expect.fails(_ERR_LIMIT, function()
            SQL_EXEC_DIRECT("main", "insert into cramped " .. db.series(1000000))
        end)
    end)
end

db.describe("a full disk", specs[setup.server])
