// The table browser.
import { contextControls } from "../context.js";
import { button, el, errorNotice, reasonOf, toast } from "../dom.js";
import { keepLatest } from "../latest.js";
import { Pager } from "../pager.js";
import { download, Refusal, ServerLost, watch } from "../server.js";
import { deleteRow, insertRow, openCell, saveFile } from "./editors.js";
import { Headers } from "./headers.js";
import { createSheet } from "./sheet.js";

/** @typedef {import("./cells.js").Table} Table */
/** @typedef {import("../views.js").App} App */

export const title = "Tables";

const RETRY = 3000;

/**
 * @param {Table} table
 * @param {App} app
 */
function heading(table, app) {
    const facts = [`${table.kind === "view" ? "View" : "Table"} in ${table.database}`];
    if (table.columns.some(({ type }) => type === "time"))
        facts.push(`times in ${app.login.time_zone}`);
    if (table.may_edit) facts.push("double-click a cell to edit it");
    else facts.push(table.may_insert ? "no key, so rows can only be added" : "read-only");
    const about = el("p", { className: "muted" }, facts.join(" · "));
    return el("div", { className: "table-heading" }, el("h1", {}, table.name), about);
}

/**
 * @param {App} app
 * @param {() => void} changed
 * @param {() => void} switchedOff
 */
function liveSwitch(app, changed, switchedOff) {
    const box = el("input", { type: "checkbox", checked: localStorage.getItem("live") !== "off" });
    const label = el("label", { className: "check live" }, box, "Live");
    /** @param {string} [trouble] */
    const show = (trouble) => {
        label.classList.toggle("warn", trouble !== undefined);
        label.title = trouble ?? "Show changes as they happen";
    };
    let watching = new AbortController();
    const follow = () => {
        watching.abort();
        watching = new AbortController();
        show();
        if (!box.checked) return switchedOff();
        watch(app.rest, watching.signal, (trouble) => {
            show(trouble);
            changed();
        });
    };
    box.onchange = () => {
        localStorage.setItem("live", box.checked ? "on" : "off");
        follow();
    };
    app.signal.addEventListener("abort", () => watching.abort());
    follow();
    return label;
}

/** @param {() => {table: string}} query */
function exportButton(query) {
    const control = button("Export CSV", async () => {
        if (control.ariaDisabled) return;
        control.ariaDisabled = "true";
        try {
            // Without the byte-order mark, Excel misreads UTF-8.
            const csv = new Blob(["\uFEFF", await download("export", query())], {
                type: "text/csv",
            });
            saveFile(csv, `${query().table}.csv`);
        } catch (error) {
            toast(reasonOf(error), "bad");
        }
        control.ariaDisabled = null;
    });
    return control;
}

/**
 * Whether asking again later may help. A lost server has its own notice, and says when it is back.
 * @param {unknown} error
 * @param {HTMLElement} problem
 */
function report(error, problem) {
    const column = error instanceof Refusal && error.column ? `${error.column}: ` : "";
    problem.textContent = error instanceof ServerLost ? "" : column + reasonOf(error);
    return error instanceof Refusal && error.status === 503;
}

/**
 * @param {HTMLElement} element
 * @param {App} app
 * @param {Table} table
 */
function browse(element, app, table) {
    const problem = errorNotice();
    const holder = el("div", { ariaLabel: `Rows of ${table.name}` });
    const query = () => ({ table: table.name, ...headers.query });
    const names = JSON.stringify(table.columns.map(({ name }) => name));
    let isEditing = false;
    let isStale = true;

    const counting = keepLatest(async (signal) => {
        // What keeps the rows from being counted is reported for the page.
        const total = await app.call("count", query(), signal).catch(() => undefined);
        if (total !== undefined) pager.counted(total);
    }, app.signal);

    const loading = keepLatest(async (signal) => {
        const asked = pager.wanted;
        holder.ariaBusy = "true";
        try {
            const page = await app.call("page", { ...query(), ...asked }, signal);
            isStale ||= isEditing;
            if (isEditing) return;
            if (JSON.stringify(page.columns) !== names) return app.remount();
            if (!pager.arrive(asked, page.rows.length, page.more)) return reload();
            await (await sheet).show(page.rows);
            problem.textContent = "";
            headers.blame();
            if (isStale && page.more) counting.soon();
            isStale = false;
        } catch (error) {
            if (signal.aborted) return;
            headers.blame(error instanceof Refusal ? error.column : undefined);
            if (report(error, problem)) setTimeout(loading.soon, RETRY);
        } finally {
            if (!signal.aborted) holder.ariaBusy = "false";
        }
    }, app.signal);

    function reload() {
        isStale = true;
        loading.now();
    }

    async function turn() {
        (await sheet).rewind();
        loading.now();
    }

    /** @param {boolean} otherRows */
    function restart(otherRows) {
        if (otherRows) counting.drop();
        isStale ||= otherRows;
        pager.restart(otherRows);
        turn();
    }

    /**
     * The rows hold still under an editor.
     * @param {Promise<unknown>} dialog
     */
    async function edit(dialog) {
        isEditing = true;
        const submitted = await dialog;
        isEditing = false;
        if (submitted || isStale) reload();
    }

    async function remove() {
        const row = (await sheet).chosenRow();
        if (table.may_edit && row?.key) edit(deleteRow(table, row));
    }

    const headers = new Headers(table.columns, restart);
    const pager = new Pager(turn);
    const context = contextControls(app);
    const remover = button("Delete row", remove);
    const noteChange = () => {
        isStale = true;
        loading.soon();
    };
    const live = liveSwitch(app, noteChange, loading.forgetSoon);
    element.replaceChildren(
        el(
            "header",
            { className: "bar" },
            heading(table, app),
            el(
                "div",
                { className: "bar" },
                live,
                button("Refresh", reload),
                context.opener,
                exportButton(query),
                table.may_edit && remover,
                table.may_insert && button("New row", () => edit(insertRow(table)), "primary"),
            ),
        ),
        context.summary,
        problem,
        el("div", { className: "sheet" }, holder),
        pager.element,
    );
    const sheet = createSheet(holder, table.columns, headers.elements, {
        open: (row, index, cell) => edit(openCell({ table, row, index }, cell)),
        remove,
        async moved() {
            remover.disabled = !(await sheet).chosenRow()?.key;
        },
    });
    app.signal.addEventListener("abort", async () => (await sheet).destroy());
    app.on("context", () => restart(true));
    app.on("recovered", reload);
    reload();
}

/**
 * @param {HTMLElement} element
 * @param {App} app
 */
export function mount(element, app) {
    const problem = errorNotice();
    element.append(el("h1", {}, app.rest || title), problem);
    if (!app.rest) {
        element.append(el("p", { className: "muted" }, "The configuration declares no tables."));
        return;
    }
    let isOpen = false;
    const opening = keepLatest(async (signal) => {
        try {
            const described = await app.call("describe", { table: app.rest }, signal);
            isOpen = true;
            browse(element, app, { ...described, name: app.rest });
        } catch (error) {
            if (!signal.aborted && report(error, problem)) setTimeout(opening.soon, RETRY);
        }
    }, app.signal);
    app.on("recovered", () => isOpen || opening.now());
    opening.now();
}
