// The transfers, and the failed rows of one of them.
import { openDialog } from "../dialog.js";
import { button, el, reasonOf, toast } from "../dom.js";
import { isNumeric, renderCell } from "../tables/cells.js";
import * as parts from "./parts.js";
import { runButton } from "./running.js";

export const title = "Transfers";

/**
 * @typedef {object} Transfer
 * @property {string} name
 * @property {string} [source]
 * @property {string} [target]
 * @property {string[]} jobs those that run it
 * @property {boolean} marks
 * @property {boolean} [is_readable]
 * @property {number} [waiting]
 * @property {number} [failed]
 * @property {string} [error]
 * @property {boolean} [is_chosen]
 */

/**
 * @typedef {object} Failures
 * @property {string} table
 * @property {import("../tables/cells.js").Column[]} columns
 * @property {import("../tables/cells.js").Row[]} rows
 * @property {string} mark
 * @property {string} [error_text]
 * @property {boolean} may_retry
 */

/** @param {Transfer} transfer */
function renderName({ name, source, target, error, is_chosen }) {
    const way = [source && `from ${source}`, target && `to ${target}`].filter(Boolean).join(" ");
    return parts.withNotes(parts.link("transfers", name, is_chosen), way, error);
}

/** @param {Transfer} transfer */
function renderFailed({ failed, error }) {
    if (error) return parts.badge("cannot tell", "bad");
    if (failed === undefined) return "";
    return failed ? parts.badge(parts.spellCount(failed), "bad") : parts.badge("none", "good");
}

/** @type {parts.ListColumn[]} */
const TRANSFERS = [
    { title: "Transfer", grow: 3, render: renderName },
    {
        title: "Run by",
        grow: 2,
        render: (/** @type {Transfer} */ { jobs }) =>
            el("div", {}, ...jobs.map((job) => el("div", {}, parts.link("jobs", job)))),
    },
    { title: "Waiting", width: 100, numeric: true, render: (row) => parts.spellCount(row.waiting) },
    { title: "Failed", width: 116, numeric: true, render: renderFailed },
];

/**
 * @param {Transfer} transfer
 * @returns {[string, string] | undefined}
 */
function whyNoRows({ marks, error, is_readable, source }) {
    if (!marks) return ["It marks no rows", "Only a source with a mark keeps track of failures."];
    if (error) return ["Its source cannot be read", error];
    const advice = `They are once ${source} is an entry of tables: that may be read, with its mark.`;
    return is_readable ? undefined : ["Its rows are not shown", advice];
}

/**
 * Enough for each column's name, and for a number or a time to stay on one line.
 * @param {Failures} failures
 */
function leastWidths({ columns, rows }) {
    return columns.map(({ name }, i) => {
        const lengths = rows.map(({ cells }) =>
            typeof cells[i] === "string" ? cells[i].length : 5,
        );
        return 26 + 8 * Math.max(name.length + 1, Math.min(Math.max(...lengths), 26));
    });
}

/**
 * @param {import("../views.js").App} app
 * @param {Transfer} transfer
 * @param {Failures} failures
 * @param {() => void} refresh
 */
function failureSheet(app, { name, jobs }, failures, refresh) {
    const { table, columns, mark, error_text, may_retry } = failures;
    const widths = leastWidths(failures);
    /** @param {number} count */
    const retried = (count) => {
        const rows = count === 1 ? "The row goes" : `${parts.spellCount(count)} rows go`;
        toast(`${rows} with the transfer's next run.`);
    };
    const retry = (/** @type {string[]} */ key) =>
        app
            .call("retry", { transfer: name, key })
            .then(retried, (error) => toast(reasonOf(error), "bad"))
            .then(refresh);
    const retryAll = () =>
        openDialog({
            title: "Retry all failed rows?",
            content: [el("p", {}, `Each row of ${table} that has failed is flagged as new again.`)],
            action: "Retry",
            submit: () => app.call("retry_all", { transfer: name }).then(retried),
        }).then(refresh);

    /** @type {parts.ListColumn[]} */
    const shown = [];
    for (const [i, column] of columns.entries()) {
        const isReason = column.name === error_text;
        const place = isReason ? columns.filter(({ in_key }) => in_key).length : shown.length;
        if (column.name === mark) continue;
        shown.splice(place, 0, {
            title: column.name,
            numeric: isNumeric(column),
            grow: isReason ? 5 : 1,
            least: isReason ? 154 : widths[i],
            render: (row) => renderCell(row.cells[i]),
        });
    }
    const renderRetry = (/** @type {import("../tables/cells.js").Row} */ { key }) => {
        if (!key) return "";
        const ariaLabel = `Retry ${key.map((part) => part.replace(/^\w+:/, "")).join(", ")}`;
        return Object.assign(
            button("Retry", () => retry(key), "link"),
            { ariaLabel },
        );
    };
    if (may_retry) shown.unshift({ title: "", width: 64, render: renderRetry });

    const none = parts.emptyState(
        "No failed rows",
        "A row that the target refuses is listed here.",
    );
    const list = parts.listing(app, "Failed rows", shown, none);
    const all = button("Retry all", retryAll);
    const header = parts.subheading(
        `Failed rows of ${name}`,
        Object.assign(parts.link("tables", table), { textContent: "Open the table" }),
        may_retry && all,
        ...jobs.map((job) => runButton(app, job, refresh, jobs[1] ? `Run ${job}` : "Run now")),
    );
    return {
        header,
        list: list.element,
        end: list.end,
        /** @param {object[]} rows */
        show(rows) {
            all.hidden = rows.length === 0;
            return list.show(rows);
        },
    };
}

/** @type {import("../views.js").View["mount"]} */
export function mount(element, app) {
    const advice = "Declare one under transfers: in the configuration, and reload the server.";
    const list = parts.listing(app, title, TRANSFERS, parts.emptyState("No transfers", advice));
    const details = el("div", { className: "stack" });
    let chosen = app.rest;
    /** @type {ReturnType<typeof failureSheet> | undefined} */
    let sheet;
    let layout = "";
    const pages = parts.pages(app, "failed_rows", () => loading.now());

    /** @type {(transfer: Transfer, signal: AbortSignal) => Promise<void>} */
    async function showDetails(transfer, signal) {
        const { name, jobs, failed = 0 } = transfer;
        const why = whyNoRows(transfer);
        const failures = why ?? (await pages.load({ transfer: name }, signal, failed));
        const wanted = JSON.stringify([
            name,
            jobs,
            { ...failures, rows: failures.rows?.length > 0, more: undefined },
        ]);
        if (wanted !== layout) {
            layout = wanted;
            sheet?.end();
            sheet = why ? undefined : failureSheet(app, transfer, failures, loading.now);
            if (sheet) details.replaceChildren(sheet.header, pages.element, sheet.list);
            else if (why)
                details.replaceChildren(
                    parts.subheading(`Failed rows of ${name}`),
                    parts.emptyState(...why),
                );
        }
        await sheet?.show(failures.rows);
    }

    const loading = parts.liveLoader(app, async (signal) => {
        /** @type {Transfer[]} */
        const all = await app.call("transfers", {}, signal);
        const transfer =
            all.find(({ name }) => name === chosen) ?? all.find(({ failed }) => failed) ?? all[0];
        await list.show(all.map((each) => ({ ...each, is_chosen: each === transfer })));
        if (!transfer) return details.replaceChildren();
        chosen = transfer.name;
        await showDetails(transfer, signal);
    });
    const about = "Rows that a target has refused. Mend the cause, then retry them.";
    element.append(parts.heading(title, about), loading.problem, list.element, details);
}
