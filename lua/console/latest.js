// Keeps something up to date without wearing out the database.

const SHORTEST_REST = 300;

/**
 * `now` drops the run that is under way. `soon` lets it end, and rests for twice as long as it
 * took, so a table that never stops changing costs a third of a connection at most.
 * @param {(signal: AbortSignal) => Promise<void>} work must not throw
 * @param {AbortSignal} ended
 */
export function keepLatest(work, ended) {
    /** @type {AbortController | undefined} */
    let running;
    let again = false;
    ended.addEventListener("abort", drop);

    function drop() {
        running?.abort();
        running = undefined;
    }

    async function now() {
        if (ended.aborted) return;
        drop();
        const run = new AbortController();
        running = run;
        again = false;
        const began = performance.now();
        await work(run.signal);
        const rest = Math.max(SHORTEST_REST, 2 * (performance.now() - began));
        setTimeout(() => {
            if (running !== run) return;
            running = undefined;
            if (again) now();
        }, rest);
    }

    function soon() {
        again = true;
        if (!running) now();
    }

    function forgetSoon() {
        again = false;
    }

    return { now, soon, drop, forgetSoon };
}
