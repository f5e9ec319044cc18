// What happens when someone else has changed the row first.
import { openDialog } from "../dialog.js";
import { el } from "../dom.js";
import { Refusal } from "../server.js";
import { renderCell } from "./cells.js";

/** @typedef {import("./cells.js").Row} Row */

/**
 * @typedef {object} Change
 * @property {(seen: Pick<Row, "version" | "digests">) => Promise<unknown>} send
 * @property {Record<string, import("./cells.js").Cell>} [values] left out for a deletion
 */

/**
 * @param {import("./cells.js").Table} table
 * @param {Row} seen
 * @param {Row} current
 * @param {Change["values"]} values
 */
function comparison(table, seen, current, values) {
    const titles = ["Column", "As you saw it", "Theirs", ...(values ? ["Yours"] : [])];
    const lines = table.columns.map(({ name }, i) => {
        const looksSame = JSON.stringify(seen.cells[i]) === JSON.stringify(current.cells[i]);
        const note =
            looksSame && seen.digests?.[name] !== current.digests?.[name] && " of other contents";
        const theirs = renderCell(current.cells[i] ?? null);
        const isMine = values && Object.hasOwn(values, name);
        return el(
            "tr",
            {},
            el("th", { scope: "row" }, name),
            el("td", {}, renderCell(seen.cells[i])),
            el("td", { className: note || !looksSame ? "warn" : "" }, theirs, note),
            values &&
                el("td", { className: isMine ? "mine" : "" }, isMine && renderCell(values[name])),
        );
    });
    const head = el("tr", {}, ...titles.map((title) => el("th", { scope: "col" }, title)));
    return el(
        "table",
        { className: "comparison" },
        el("thead", {}, head),
        el("tbody", {}, ...lines),
    );
}

/**
 * Sends a change. If the row is no longer as it was seen, it shows both and asks what to do.
 * @param {import("./cells.js").Table} table
 * @param {Row} seen
 * @param {Change} change
 * @returns {Promise<boolean | undefined>} whether the change was made; undefined if the question
 *     was left open
 */
export async function changeRow(table, seen, change) {
    /** @type {Row | undefined} */
    let current;
    try {
        await change.send({ version: seen.version, digests: seen.digests });
        return true;
    } catch (error) {
        current = error instanceof Refusal ? error.result?.current : undefined;
        if (!current) throw error;
    }
    const advice = change.values
        ? "Nothing was saved. Saving yours keeps their changes to the other columns."
        : "Nothing was deleted.";
    const insists = await openDialog({
        title: "Someone else has changed this row",
        content: [
            el("p", { className: "muted" }, advice),
            comparison(table, seen, current, change.values),
        ],
        action: change.values ? "Save mine" : "Delete anyway",
        dangerous: !change.values,
        dismiss: "Keep theirs",
    });
    return insists && changeRow(table, current, change);
}
