// The dialogs that edit a cell, and that insert and delete a row.
import { openDialog } from "../dialog.js";
import { button, el, errorNotice, reasonOf, toast } from "../dom.js";
import { call, download, Refusal, upload } from "../server.js";
import { renderCell, spellSize } from "./cells.js";
import { changeRow } from "./conflict.js";
import { valueField } from "./fields.js";

/** @typedef {import("./cells.js").Table} Table */
/** @typedef {{table: Table, row: import("./cells.js").Row, index: number}} Place */
/** @typedef {Omit<import("../dialog.js").DialogOptions, "title">} Editor */
/** @typedef {import("./cells.js").Digests} Digests */

const LARGEST_UPLOAD = 256 * 1024 * 1024;

/**
 * A file that is downloaded, worked on and uploaded must still replace what was downloaded.
 * @type {Map<string, Digests>} by cell
 */
const downloaded = new Map();

/**
 * What the row's BLOBs hold now. Without that the server takes them to have changed, so a failure
 * is safe, and is left for the change itself to report.
 * @param {Table} table
 * @param {import("./cells.js").Row} row
 * @param {string} [column] by default all
 * @returns {Promise<Digests | undefined>}
 */
async function digestsOf(table, { key, cells }, column) {
    if (!table.columns.some(({ type }, i) => type === "blob" && cells[i] !== null)) return {};
    return call("digests", { table: table.name, key, column }).catch(() => undefined);
}

/**
 * @param {Blob} content
 * @param {string} name
 */
export function saveFile(content, name) {
    const href = URL.createObjectURL(content);
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/**
 * @param {Place} place
 * @param {string | null | File} value
 * @returns {Promise<boolean>} whether the editor is done with
 */
async function store({ table, row, index }, value) {
    const column = table.columns[index].name;
    const target = { table: table.name, key: row.key };
    const isFile = value instanceof File;
    if (isFile && value.size > LARGEST_UPLOAD) throw new Error("A file may have 256 MiB at most.");
    const stored = await changeRow(table, row, {
        values: { [column]: isFile ? { size: value.size } : value },
        send: (seen) =>
            isFile
                ? upload("write_file", { ...target, ...seen, column }, value)
                : call("update", { ...target, ...seen, values: { [column]: value } }),
    });
    if (stored) toast("Saved");
    return stored !== undefined;
}

/**
 * @param {Place} place
 * @param {string | null} cell
 * @returns {Editor}
 */
function textEditor(place, cell) {
    const field = valueField(place.table.columns[place.index], cell);
    async function submit() {
        const value = field.read();
        field.control.focus();
        return value === undefined || store(place, value);
    }
    const opened = () => "select" in field.control && field.control.select();
    return { content: [field.element], action: "Save", submit, opened };
}

/**
 * @param {Place} place
 * @param {{size: number} | null} cell
 * @param {boolean} editable
 * @returns {Editor}
 */
function fileEditor(place, cell, editable) {
    const { table, row } = place;
    const column = table.columns[place.index];
    const problem = errorNotice();
    const identity = JSON.stringify([table.name, row.key, column.name]);
    const atOpening = editable ? digestsOf(table, row, column.name) : undefined;

    async function fetchFile() {
        const body = { table: table.name, key: row.key, column: column.name };
        const name = `${table.name}-${column.name}.${column.type === "text" ? "txt" : "bin"}`;
        try {
            const digests = await atOpening;
            saveFile(await download("read_file", body), name);
            if (digests) downloaded.set(identity, digests);
        } catch (error) {
            problem.textContent = reasonOf(error);
        }
    }
    const size = el("span", { className: "spread" }, cell ? spellSize(cell.size) : "NULL");
    const state = el(
        "div",
        { className: "bar" },
        size,
        cell && row.key && button("Download", fetchFile),
    );
    if (!editable) return { content: [state, problem] };

    const file = el("input", { type: "file", ariaLabel: "A file to store" });
    const isNull = el("input", { type: "checkbox" });
    const box = el(
        "label",
        { className: "check", hidden: !cell || !column.nullable },
        isNull,
        "NULL",
    );
    file.onchange = () => {
        isNull.checked = false;
    };
    async function submit() {
        const value = isNull.checked ? null : file.files?.[0];
        if (value === undefined) return true;
        const digests = downloaded.get(identity) ?? (await atOpening);
        const isDone = await store({ ...place, row: { ...row, digests } }, value);
        if (isDone) downloaded.delete(identity);
        return isDone;
    }
    const choice = el("div", { className: "value-field" }, file, box);
    return { content: [state, choice, problem], action: "Save", submit };
}

/**
 * @param {HTMLDialogElement} dialog
 * @param {HTMLElement} anchor
 */
function placeAt(dialog, anchor) {
    const { left, top } = anchor.getBoundingClientRect();
    dialog.className = "at-cell";
    new ResizeObserver(() => {
        const within = (/** @type {number} */ at, /** @type {number} */ most) =>
            `${Math.max(8, Math.min(at, most - 8))}px`;
        dialog.style.left = within(left, innerWidth - dialog.offsetWidth);
        dialog.style.top = within(top, innerHeight - dialog.offsetHeight);
    }).observe(dialog);
}

/**
 * Opens a cell where it is: to be edited if that is allowed, and else to be read in full.
 * @param {Place} place
 * @param {HTMLElement} anchor
 */
export function openCell(place, anchor) {
    const { table, row, index } = place;
    const column = table.columns[index];
    const cell = row.cells[index];
    const editable = table.may_edit && row.key !== undefined && column.writable && !column.in_key;
    /** @type {Editor} */
    let editor;
    if (typeof cell === "object" && (cell || column.type === "blob")) {
        editor = fileEditor(place, cell, editable);
    } else if (editable) {
        editor = textEditor(place, cell);
    } else {
        const why = table.may_edit && column.in_key && "A row's key cannot be changed.";
        const whole = el("p", { className: "value" }, cell || renderCell(cell));
        editor = { content: [whole, why && el("p", { className: "muted" }, why)] };
    }
    return openDialog({
        ...editor,
        title: column.name,
        opened(dialog) {
            placeAt(dialog, anchor);
            editor.opened?.(dialog);
        },
    });
}

/** @param {Table} table */
export function insertRow(table) {
    const fields = table.columns
        .filter((column) => column.writable)
        .map((column) => ({ column, problem: errorNotice(), ...valueField(column) }));
    const lines = fields.flatMap(({ column, element, problem }) => [
        el("span", {}, column.name, el("small", { className: "muted" }, column.sql_type)),
        el("div", { className: "field" }, element, problem),
    ]);

    async function submit() {
        for (const { control, problem } of fields) {
            control.ariaInvalid = null;
            problem.textContent = "";
        }
        const values = Object.fromEntries(fields.map(({ column, read }) => [column.name, read()]));
        try {
            await call("insert", { table: table.name, values });
            toast("Inserted");
            return true;
        } catch (error) {
            const blamed = error instanceof Refusal ? error.column : undefined;
            const field = fields.find(({ column }) => column.name === blamed);
            if (!field) throw error;
            field.problem.textContent = reasonOf(error);
            field.control.ariaInvalid = "true";
            field.control.focus();
            return false;
        }
    }

    const advice = "A field that is left empty takes its column's default, or else NULL.";
    return openDialog({
        title: `New row in ${table.name}`,
        content: [
            el("p", { className: "muted" }, advice),
            el("div", { className: "row-form" }, ...lines),
        ],
        action: "Insert",
        submit,
    });
}

/**
 * @param {Table} table
 * @param {import("./cells.js").Row} row
 */
export function deleteRow(table, row) {
    const lines = table.columns.map(({ name }, i) =>
        el("tr", {}, el("th", { scope: "row" }, name), el("td", {}, renderCell(row.cells[i]))),
    );
    const atOpening = digestsOf(table, row);
    /** @param {object} seen */
    const send = (seen) => call("delete", { table: table.name, key: row.key, ...seen });
    return openDialog({
        title: `Delete this row of ${table.name}?`,
        content: [el("table", { className: "comparison" }, el("tbody", {}, ...lines))],
        action: "Delete",
        dangerous: true,
        async submit() {
            const seen = { ...row, digests: await atOpening };
            if (await changeRow(table, seen, { send })) toast("Deleted");
        },
    });
}
