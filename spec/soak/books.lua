-- Holds what a soak's writers were told against what its databases have.
local clients = require("spec.soak.clients")

local books = {}

-- The failures that a soak brings about. Any other is a finding.
local EXPECTED = {
    done = true,
    _ERR_DUPLICATE_KEY = true,
    _ERR_CONNECTION = true,
    _ERR_OUTCOME_UNKNOWN = true,
    _ERR_CANCELLED = true,
    _ERR_CLOSED = true,
    _ERR_DEADLOCK = true,
}

local function is_planned(name, problem)
    return EXPECTED[problem:match("_ERR_[%u_]+")] or problem:find("as planned")
        or name == "overdue" and problem:find("its timeout")
end

-- What each kind of note adds to the journal. One that returns a text has found a fault.
local readers = {}

function readers.try(journal, id, database, writer)
    journal.postings[id] = { database = database, writer = writer }
end

function readers.outcome(journal, id, outcome)
    journal.postings[id].outcome = outcome
    return not EXPECTED[outcome] and ("the posting %s failed with %s"):format(id, outcome)
end

function readers.enter(journal, job)
    local overlaps = journal.running[job]
    journal.running[job] = true
    return overlaps and ("the job %s overlapped itself"):format(job)
end

function readers.leave(journal, job)
    journal.running[job] = nil
end

function readers.imported(journal, file)
    local again = journal.imported[file]
    journal.imported[file] = true
    return again and ("the file %s had two runs"):format(file)
end

function readers.seen(journal, database, total, postings)
    journal.seen[database] = math.tointeger(postings)
    return total ~= "0" and ("a handler saw half a posting in %s"):format(database)
end

function readers.alarm(_, name, ...)
    local problem = table.concat({ ... }, " ")
    return not is_planned(name, problem) and ("%s failed: %s"):format(name, problem)
end

-- Gives {postings, seen, findings}, from the site's notes.
function books.journal(site)
    local journal = { postings = {}, running = {}, imported = {}, seen = {}, findings = {} }
    for _, line in ipairs(site:notes()) do
        local words = {}
        for word in line:gmatch("%S+") do
            words[#words + 1] = word
        end
        local finding = readers[words[1]](journal, table.unpack(words, 2))
        journal.findings[#journal.findings + 1] = finding or nil
    end
    return journal
end

-- "acknowledged", "refused" or "unknown". A writer that was stopped or hung up heard nothing.
function books.verdict(posting)
    local outcome = posting.outcome or "_ERR_OUTCOME_UNKNOWN"
    return outcome == "done" and "acknowledged"
        or outcome == "_ERR_OUTCOME_UNKNOWN" and "unknown" or "refused"
end

-- Gives each posting's entries and deliveries, and what the entries add up to for each account.
local function read_ledger(folder, database)
    local stored, sums = {}, {}
    local function count(id, what)
        stored[id] = stored[id] or { entries = 0, deliveries = 0 }
        stored[id][what] = stored[id][what] + 1
    end
    local next = clients.NEXT[database]
    for place, name in pairs { [database] = "entry", [next] = "archive" } do
        local entries = clients.rows(folder, place, "select posting, account, amount from " .. name)
        for _, row in ipairs(entries) do
            count(row[1], "entries")
            sums[row[2]] = (sums[row[2]] or 0) + row[3]
        end
    end
    for _, row in ipairs(clients.rows(folder, next, "select posting from inbox")) do
        count(row[1], "deliveries")
    end
    return stored, sums
end

local function check_ledger(folder, database, postings, find)
    local stored, sums = read_ledger(folder, database)
    for id, posting in pairs(postings) do
        local verdict, found = books.verdict(posting), stored[id]
        if posting.database == database and (found or verdict == "acknowledged") then
            found, stored[id] = found or { entries = 0, deliveries = 0 }, nil
            if verdict == "refused" or found.entries ~= 2 or found.deliveries ~= 1 then
                find("the %s posting %s in %s has %d entries and %d deliveries",
                    verdict, id, database, found.entries, found.deliveries)
            end
        end
    end
    for id in pairs(stored) do
        find("%s has the posting %s, which nobody committed there", database, id)
    end
    for _, row in ipairs(clients.rows(folder, database, "select id, balance from account")) do
        if math.tointeger(row[2]) ~= (sums[row[1]] or 0) then
            find("the balance of account %s in %s is not the sum of its entries", row[1], database)
        end
    end
end

-- For a site that has come to rest. Gives the findings, and the number of postings by verdict.
function books.check(site)
    local journal = books.journal(site)
    local findings, tally = journal.findings, { acknowledged = 0, refused = 0, unknown = 0 }
    for _, database in ipairs(clients.DATABASES) do
        check_ledger(site.folder, database, journal.postings,
            function(text, ...) findings[#findings + 1] = text:format(...) end)
    end
    for _, posting in pairs(journal.postings) do
        tally[books.verdict(posting)] = tally[books.verdict(posting)] + 1
    end
    return findings, tally
end

return books
