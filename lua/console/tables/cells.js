// How a table's cells look.
import { el } from "../dom.js";

/**
 * A text is the value as the server spells it. What has a size is only to be had as a file.
 * @typedef {string | null | {size: number, start?: string}} Cell
 * @typedef {Record<string, string>} Digests of the contents of BLOBs, by column
 * @typedef {{cells: Cell[], key?: string[], version: string, digests?: Digests}} Row
 */

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {string} type
 * @property {string} [sql_type]
 * @property {boolean} nullable
 * @property {boolean} has_default
 * @property {boolean} in_key
 * @property {boolean} writable
 * @property {boolean} sortable
 */

/**
 * @typedef {object} Table
 * @property {string} name
 * @property {string} database
 * @property {string} kind
 * @property {Column[]} columns
 * @property {boolean} has_key
 * @property {boolean} may_edit
 * @property {boolean} may_insert
 */

/** @param {Column} column */
export function isNumeric({ type }) {
    return type === "integer" || type === "decimal" || type === "float";
}

/** @param {number} bytes */
export function spellSize(bytes) {
    if (bytes < 1000) return bytes === 1 ? "1 byte" : `${bytes} bytes`;
    return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/**
 * What is not a value's own text has a frame, so NULL and the text "NULL" differ.
 * @param {string} text
 */
function mark(text) {
    return el("span", { className: "mark" }, text);
}

/** @param {Cell} cell */
export function renderCell(cell) {
    if (cell === null) return mark("NULL");
    if (cell === "") return mark("empty");
    if (typeof cell === "string") {
        const text = cell
            .replace(/\r\n|[\r\n]/g, "↵")
            .replace(/^ +|(?<! ) +$/g, (s) => "␣".repeat(s.length));
        return el("span", { className: "value" }, text);
    }
    return el("span", {}, mark(spellSize(cell.size)), cell.start && ` ${cell.start}…`);
}
