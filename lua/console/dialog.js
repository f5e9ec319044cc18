// A modal form that stays open, with all that was typed, for as long as its work is refused.
import { button, el, errorNotice, reasonOf, toast } from "./dom.js";

/**
 * @typedef {object} DialogOptions
 * @property {string} title
 * @property {import("./dom.js").Child[]} content
 * @property {string} [action] the label of the button that submits; without one it only informs
 * @property {() => Promise<unknown>} [submit] what it throws is shown, and `false` also keeps the
 *     dialog open
 * @property {boolean} [dangerous]
 * @property {string} [dismiss] the label of the other button
 * @property {(dialog: HTMLDialogElement) => void} [opened]
 */

/**
 * @param {DialogOptions} options
 * @returns {Promise<boolean | undefined>} true if it was submitted, false for the other button,
 *     and undefined if it was left without a choice, as by Escape
 */
export function openDialog({ title, content, action, submit, dangerous, dismiss, opened }) {
    const problem = errorNotice();
    const cancel = button(dismiss ?? (action ? "Cancel" : "Close"), () => {
        choice = false;
        dialog.close();
    });
    const accept = el("button", { className: dangerous ? "danger" : "primary" }, action);
    const footer = el("footer", { className: "bar" }, cancel, action !== undefined && accept);
    const form = el(
        "form",
        { className: "stack" },
        el("h2", {}, title),
        el("div", { className: "stack contents" }, ...content),
        problem,
        footer,
    );
    const dialog = el("dialog", { ariaLabel: title }, form);

    /** @type {boolean | undefined} */
    let choice;
    form.onsubmit = async (event) => {
        event.preventDefault();
        if (accept.ariaDisabled) return;
        accept.ariaDisabled = "true";
        problem.textContent = "";
        try {
            if ((await submit?.()) !== false) {
                choice = true;
                dialog.close();
            }
        } catch (error) {
            problem.textContent = reasonOf(error);
            if (!dialog.open) toast(reasonOf(error), "bad");
        }
        accept.ariaDisabled = null;
    };

    document.body.append(dialog);
    dialog.showModal();
    opened?.(dialog);
    return new Promise((resolve) => {
        dialog.onclose = () => {
            dialog.remove();
            resolve(choice);
        };
    });
}
