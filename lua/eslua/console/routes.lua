-- The console's routes. `POST /console/NAME` runs the function NAME of the row's module, which is
-- under eslua.console. It gets the request's JSON object and an eslua.ConsoleCaller, and returns
-- the result. What it raises with core.raise or with eslua.console.refusal reaches the page.

---@class eslua.ConsoleRoute
---@field access "read"|"modify"|"admin" the least that the token must have
---@field module string
---@field way? "upload"|"download" its path is /console/WAY/NAME, and it has the caller's `file`

---@type table<string, eslua.ConsoleRoute>
return {
    login_state = { access = "read", module = "login" },
    set_context = { access = "read", module = "login" },

    describe = { access = "read", module = "browsing" },
    page = { access = "read", module = "browsing" },
    count = { access = "read", module = "browsing" },
    digests = { access = "read", module = "browsing" },
    read_file = { access = "read", module = "browsing", way = "download" },
    export = { access = "read", module = "export", way = "download" },

    insert = { access = "modify", module = "editing" },
    update = { access = "modify", module = "editing" },
    delete = { access = "modify", module = "editing" },
    write_file = { access = "modify", module = "editing", way = "upload" },

    jobs = { access = "read", module = "operations.jobs" },
    runs = { access = "read", module = "operations.jobs" },
    run_job = { access = "admin", module = "operations.jobs" },
    status = { access = "admin", module = "operations.status" },
    due = { access = "read", module = "operations.housekeeping" },
    audit = { access = "read", module = "operations.housekeeping" },
    transfers = { access = "read", module = "operations.transfers" },
    failed_rows = { access = "read", module = "operations.transfers" },
    retry = { access = "modify", module = "operations.transfers" },
    retry_all = { access = "modify", module = "operations.transfers" },
}
