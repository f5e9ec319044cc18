// The jobs, and the runs of the one that the address names.
import { el } from "../dom.js";
import * as parts from "./parts.js";
import { runPlot } from "./plot.js";
import { runButton } from "./running.js";

export const title = "Jobs";

/** @type {Record<string, string>} any other outcome is bad */
const TONES = { success: "good", running: "", cancelled: "warn" };

/** @param {{outcome?: string}} row */
function renderOutcome({ outcome }) {
    return outcome
        ? parts.badge(outcome, TONES[outcome] ?? "bad")
        : el("span", { className: "muted" }, "never run");
}

/** @param {{started: string, trigger: string, attempt: number}} run */
function renderStart({ started, trigger, attempt }) {
    return parts.withNotes(started, attempt > 1 ? `${trigger}, attempt ${attempt}` : trigger);
}

/** @param {import("../views.js").App} app */
function zoneNote({ login }) {
    return login.time_zone ? ` Times are in ${login.time_zone}.` : "";
}

/**
 * @param {HTMLElement} element
 * @param {import("../views.js").App} app
 */
function mountRuns(element, app) {
    const plot = runPlot(app.signal);
    const runs = parts.listing(
        app,
        "Runs",
        [
            { title: "Run", width: 70, numeric: true, render: (run) => `${run.run}` },
            { title: "Started", width: 166, render: renderStart },
            {
                title: "Took",
                width: 90,
                numeric: true,
                render: (run) => parts.spellSeconds(run.seconds),
            },
            {
                title: "Outcome",
                render: (run) => parts.withNotes(renderOutcome(run), run.file, run.error),
            },
        ],
        parts.emptyState(
            "No runs yet",
            "Each run will be listed here, with a plot of how long it took.",
        ),
    );
    const header = parts.heading(app.rest, "\u00a0");
    const pages = parts.pages(app, "runs", () => loading.now());
    const loading = parts.liveLoader(app, async (signal) => {
        const [jobs, { rows }] = await Promise.all([
            app.call("jobs", {}, signal),
            pages.load({ job: app.rest }, signal),
        ]);
        const job = jobs.find((/** @type {{name: string}} */ { name }) => name === app.rest);
        const about = /** @type {HTMLElement} */ (header.querySelector("p"));
        const next = job.next ? ` Next run: ${job.next}.` : "";
        about.textContent = `Trigger: ${job.triggers}.${next}${zoneNote(app)}`;
        if (!job.needs_file && !header.querySelector("button"))
            header.append(runButton(app, job.name, loading.now));
        plot.show(rows);
        await runs.show(rows);
    });
    const back = el("p", {}, el("a", { href: "#/jobs" }, "All jobs"));
    element.append(back, header, loading.problem, plot.element, pages.element, runs.element);
}

/** @type {import("../views.js").View["mount"]} */
export function mount(element, app) {
    if (app.rest) return mountRuns(element, app);
    /** @type {parts.ListColumn[]} */
    const columns = [
        {
            title: "Job",
            render: (job) => parts.withNotes(parts.link("jobs", job.name), job.triggers),
        },
        {
            title: "Latest run",
            width: 166,
            render: (job) => parts.withNotes(renderOutcome(job), job.started),
        },
        { title: "Next run", width: 166, render: (job) => job.next ?? "" },
    ];
    if (app.login.access === "admin")
        columns.push({
            title: "",
            width: 112,
            render: (job) => (job.needs_file ? "" : runButton(app, job.name, loading.now)),
        });
    const advice = "Declare one under jobs: in the configuration, and reload the server.";
    const jobs = parts.listing(app, title, columns, parts.emptyState("No jobs", advice));
    const loading = parts.liveLoader(app, async (signal) =>
        jobs.show(await app.call("jobs", {}, signal)),
    );
    const about = `What the server runs, and when. Open a job to see its runs.${zoneNote(app)}`;
    element.append(parts.heading(title, about), loading.problem, jobs.element);
}
