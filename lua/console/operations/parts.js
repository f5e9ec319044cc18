// What the operations' views are made of.
import { el, errorNotice, reasonOf } from "../dom.js";
import { createGrid } from "../grid.js";
import { keepLatest } from "../latest.js";
import { Pager } from "../pager.js";
import { ServerLost } from "../server.js";

/** @typedef {import("../views.js").App} App */

const REFRESH = 2000;

/**
 * @param {string} title
 * @param {string} about
 * @param {import("../dom.js").Child[]} controls
 */
export function heading(title, about, ...controls) {
    const words = [el("h1", {}, title), el("p", { className: "muted" }, about)];
    const left = el("div", { className: "spread" }, ...words);
    return el("header", { className: "bar heading" }, left, ...controls);
}

/**
 * @param {string} title
 * @param {import("../dom.js").Child[]} controls
 */
export function subheading(title, ...controls) {
    const left = el("h2", { className: "spread" }, title);
    return el("div", { className: "bar subheading" }, left, ...controls);
}

/**
 * @param {string} title
 * @param {string} advice
 */
export function emptyState(title, advice) {
    const words = [el("h2", {}, title), el("p", { className: "muted" }, advice)];
    return el("div", { className: "card empty" }, ...words);
}

/**
 * @param {string} text
 * @param {string} [tone] "good", "warn" or "bad"
 */
export function badge(text, tone = "") {
    return el("span", { className: `badge ${tone}` }, text);
}

/**
 * A link to a thing in a view.
 * @param {string} path
 * @param {string} name
 * @param {boolean} [isCurrent]
 */
export function link(path, name, isCurrent) {
    const href = `#/${path}/${encodeURIComponent(name)}`;
    return el("a", { href, ariaCurrent: isCurrent ? "true" : null }, name);
}

/**
 * A text with smaller ones under it.
 * @param {Node | string} first
 * @param {(string | false | undefined)[]} notes
 */
export function withNotes(first, ...notes) {
    const small = notes.map((note) => !!note && el("small", { className: "muted" }, note));
    return el("div", { className: "noted" }, first, ...small);
}

/** @param {number | undefined} count */
export function spellCount(count) {
    return count?.toLocaleString("en") ?? "";
}

/** @param {number | string | undefined} given */
export function spellSeconds(given) {
    if (given === undefined) return "";
    const seconds = Number(given);
    if (seconds < 1) return `${Number((seconds * 1000).toPrecision(3))} ms`;
    if (seconds < 120) return `${Number(seconds.toPrecision(3))} s`;
    const [length, unit] = seconds < 7200 ? [60, "min"] : [3600, "h"];
    return `${Number((seconds / length).toPrecision(3))} ${unit}`;
}

/**
 * @typedef {object} ListColumn
 * @property {string} title
 * @property {(row: any) => string | HTMLElement} render
 * @property {number} [width] in pixels; the columns without one share the rest
 * @property {number} [grow] their share of it
 * @property {number} [least] and their least width
 * @property {boolean} [numeric]
 */

/**
 * A grid that is as tall as its rows, and wraps their text. It is built at the first `show`, by
 * when its element has to be in the page.
 * @param {App} app
 * @param {string} label
 * @param {ListColumn[]} columns
 * @param {HTMLElement} empty stands in for it while there are no rows
 */
export function listing(app, label, columns, empty) {
    const holder = el("div", { className: "listing" });
    const element = el("section", { ariaLabel: label, hidden: true }, holder, empty);
    const definitions = columns.map(({ width, grow = 1, least = 90, ...column }, i) => ({
        ...column,
        field: `${i}`,
        options: { width, widthGrow: width ? 0 : grow, minWidth: width ?? least },
    }));
    /** @type {ReturnType<typeof createGrid> | undefined} */
    let built;
    let shown = "";
    const end = async () => (await built)?.destroy();
    app.signal.addEventListener("abort", end);

    /** @param {object[]} rows */
    async function show(rows) {
        const spelled = JSON.stringify(rows);
        // A dialog gives the focus back to the row that opened it, so that has to stay.
        if (spelled === shown || !element.isConnected || document.querySelector("dialog")) return;
        shown = spelled;
        element.hidden = false;
        holder.hidden = rows.length === 0;
        empty.hidden = !holder.hidden;
        if (holder.hidden) return;
        built ??= createGrid(holder, definitions, {
            layout: "fitColumns",
            columnDefaults: { headerSort: false, resizable: false, variableHeight: true },
        });
        const grid = await built;
        if (app.signal.aborted) return;
        const restore = holdPlace(holder);
        await grid.replaceData(rows);
        restore();
    }
    return { element, show, end };
}

/**
 * New rows are new elements. The result gives them back the focus, and the page its position.
 * @param {HTMLElement} holder
 */
function holdPlace(holder) {
    const main = /** @type {HTMLElement} */ (holder.closest("main"));
    const { scrollTop } = main;
    const focused = document.activeElement;
    const controls = () => [...holder.querySelectorAll("a"), ...holder.querySelectorAll("button")];
    const had = controls().find((control) => control === focused)?.outerHTML;
    return () => {
        main.scrollTop = scrollTop;
        if (!had) return;
        const heir = controls().find((control) => control.outerHTML === had);
        (heir ?? main).focus({ preventScroll: true });
    };
}

/**
 * The way through a long list, which shows once that has more than a page.
 * @param {App} app
 * @param {string} route it gives {rows, more}, and `total` if it knows that
 * @param {() => void} reload
 */
export function pages(app, route, reload) {
    const pager = new Pager(reload);
    pager.element.hidden = true;

    /** @type {(body: object, signal: AbortSignal, total?: number) => Promise<any>} */
    async function load(body, signal, total) {
        const asked = pager.wanted;
        const page = await app.call(route, { ...body, ...asked }, signal);
        if (!pager.arrive(asked, page.rows.length, page.more)) return load(body, signal, total);
        if (page.more) {
            pager.element.hidden = false;
            pager.counted(page.total ?? total);
        }
        return page;
    }
    return { element: pager.element, load };
}

/**
 * Loads now, and again when the server is back. `problem` has the reason while that fails.
 * @param {App} app
 * @param {(signal: AbortSignal) => Promise<unknown>} load
 */
export function loader(app, load) {
    const problem = errorNotice();
    const latest = keepLatest(async (signal) => {
        try {
            await load(signal);
            problem.textContent = "";
        } catch (error) {
            const reason = error instanceof ServerLost ? "" : reasonOf(error);
            if (!signal.aborted && problem.textContent !== reason) problem.textContent = reason;
        }
    }, app.signal);
    app.on("recovered", latest.now);
    queueMicrotask(latest.now);
    return { problem, ...latest };
}

/**
 * A loader that also repeats, for as long as its view can be seen.
 * @param {App} app
 * @param {(signal: AbortSignal) => Promise<unknown>} load
 */
export function liveLoader(app, load) {
    const loading = loader(app, load);
    const timer = setInterval(() => document.hidden || loading.soon(), REFRESH);
    app.signal.addEventListener("abort", () => clearInterval(timer));
    return loading;
}
