// Which rows of a list are shown. A page is counted from the end that it was reached from, so neither end
// of a long table needs its rows to be counted or passed over.
import { button, el } from "./dom.js";

const SIZES = [25, 50, 100, 200];

/** @param {number} count */
const spell = (count) => count.toLocaleString("en");

export class Pager {
    #size = 50;
    #shown = { offset: 0, from_end: false, count: 0, more: false };
    #label = el("span", { className: "spread muted", role: "status" });
    #buttons;

    /** @type {number | undefined} */
    #total;

    /** What to ask the server for. */
    wanted = { offset: 0, from_end: false, limit: this.#size };

    /** @param {() => void} moved */
    constructor(moved) {
        /**
         * @param {string} label
         * @param {() => void} move
         */
        const mover = (label, move) => {
            const control = button(label, () => {
                if (control.ariaDisabled === "true") return;
                move();
                moved();
            });
            return control;
        };
        this.#buttons = [
            mover("First", () => this.#toEnd(false)),
            mover("Previous", () => this.#step(this.#shown.from_end)),
            mover("Next", () => this.#step(!this.#shown.from_end)),
            mover("Last", () => this.#toEnd(true)),
        ];
        const options = SIZES.map((size) => new Option(`${size} rows`, `${size}`));
        const sizes = el("select", { ariaLabel: "Rows on a page" }, ...options);
        sizes.value = `${this.#size}`;
        sizes.onchange = () => {
            this.#size = Number(sizes.value);
            this.#toEnd(false);
            moved();
        };
        this.element = el("div", { className: "bar pager" }, this.#label, sizes, ...this.#buttons);
    }

    /** @param {boolean} from_end */
    #toEnd(from_end) {
        const remainder = from_end ? (this.#total ?? 0) % this.#size : 0;
        this.wanted = { offset: 0, from_end, limit: remainder || this.#size };
    }

    /** @param {boolean} outward away from the end that it counts from */
    #step(outward) {
        const { offset, from_end, count } = this.#shown;
        const limit = outward ? this.#size : Math.min(this.#size, offset);
        this.wanted = { offset: outward ? offset + count : offset - limit, from_end, limit };
    }

    /** @param {boolean} otherRows and not just the same ones in another order */
    restart(otherRows) {
        if (otherRows) this.#total = undefined;
        this.#toEnd(false);
    }

    /**
     * @param {Pager["wanted"]} asked
     * @param {number} count
     * @param {boolean} more
     * @returns {boolean} false if the rows there have gone, and another page is wanted
     */
    arrive({ offset, from_end }, count, more) {
        if (count === 0 && offset > 0) {
            this.#total = undefined;
            this.#toEnd(!from_end);
            return false;
        }
        this.#shown = { offset, from_end, count, more };
        if (!more) this.#total = offset + count;
        this.#show();
        return true;
    }

    /** @param {number | undefined} total */
    counted(total) {
        this.#total = total;
        this.#show();
    }

    #show() {
        const { offset, from_end, count, more } = this.#shown;
        const [before, after] = from_end ? [more, offset > 0] : [offset > 0, more];
        for (const [i, control] of this.#buttons.entries()) {
            control.ariaDisabled = `${!(i < 2 ? before : after)}`;
        }
        const total = this.#total === undefined ? undefined : Math.max(this.#total, offset + count);
        const passed = from_end ? (total ?? 0) - offset - count : offset;
        const range = `Rows ${spell(passed + 1)}–${spell(passed + count)}`;
        if (count === 0) this.#label.textContent = "No rows";
        else if (total !== undefined) this.#label.textContent = `${range} of ${spell(total)}`;
        else this.#label.textContent = from_end ? "Counting the rows…" : range;
    }
}
