-- The three databases of a soak, as their own command-line clients show them.
local clients = {}

clients.DATABASES = { "postgres", "mariadb", "sqlite" }

-- Each database sends its outbox and its old entries to the next.
clients.NEXT = { postgres = "mariadb", mariadb = "sqlite", sqlite = "postgres" }

local SQLITE = "sqlite3 -bail -cmd '.timeout 30000' "
local COMMANDS = {
    postgres = 'psql -X -q -A -t -v ON_ERROR_STOP=1 "$ESLUA_TEST_POSTGRES"',
    mariadb = 'env MYSQL_PWD="$ESLUA_TEST_PASSWORD" mariadb --no-defaults --host=127.0.0.1 '
        .. '--port="$ESLUA_TEST_MARIADB_PORT" --user=eslua --batch --skip-column-names eslua',
    sqlite = SQLITE .. "main.db",
    state = SQLITE .. ".eslua/state.db",
}

-- Gives a list of rows, each a list of texts. `folder` is the site's.
function clients.rows(folder, database, sql)
    local result = folder:shell("timeout -s KILL 60 " .. COMMANDS[database], { input = sql .. ";" })
    assert(result.status == 0, ("%s: %s: %s"):format(database, sql, result.stderr))
    local rows = {}
    for line in result.stdout:gmatch("[^\n]+") do
        local row = {}
        for cell in line:gmatch("[^|\t]+") do
            row[#row + 1] = cell
        end
        rows[#rows + 1] = row
    end
    return rows
end

function clients.number(folder, database, sql)
    return assert(math.tointeger(clients.rows(folder, database, sql)[1][1]))
end

-- The rows of all these tables together.
function clients.count(folder, database, tables)
    local counts = table.concat(tables, ") + (select count(*) from ")
    return clients.number(folder, database, "select (select count(*) from " .. counts .. ")")
end

local SESSIONS = {
    postgres = "pg_stat_activity where backend_type = 'client backend' and pid <> pg_backend_pid()",
    mariadb = "information_schema.processlist where user = 'eslua' and id <> connection_id()",
}

function clients.sessions(folder, server)
    return clients.count(folder, server, { SESSIONS[server] })
end

return clients
