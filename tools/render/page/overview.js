// The strip above the process tree: the whole job at a glance, and the part of it that is in view.

const OVERVIEW_STEPS = 400;

// The mean number of processes alive in each step.
function concurrency(processes, length) {
    const partial = new Float64Array(OVERVIEW_STEPS + 2), slope = partial.slice();
    const add = (time, sign) => {
        const place = time / length * OVERVIEW_STEPS, step = Math.floor(place);
        partial[step] += sign * (step + 1 - place);
        slope[step + 1] += sign;
    };
    for (const process of processes) {
        add(process.begin, 1);
        add(process.end, -1);
    }
    let whole = 0;
    return Array.from({length: OVERVIEW_STEPS}, (_, i) => (whole += slope[i]) + partial[i]);
}

function mostAlive(processes) {
    const [begins, ends] = ["begin", "end"].map(edge => Float64Array.from(processes, p => p[edge]).sort());
    let most = 1, ended = 0;
    begins.forEach((begin, begun) => {
        while (ends[ended] <= begin)
            ended++;
        most = Math.max(most, begun + 1 - ended);
    });
    return most;
}

// Dragging across it calls zoom(from, to), and a click calls zoom(). Returns the element, and
// mark(from, to).
function overview(processes, length, zoom) {
    const alive = concurrency(processes, length), most = largest(alive, count => count) || 1;
    const outline = alive.map((count, i) => `V${1 - count / most}H${i + 1}`).join("");
    const chosen = html("div.chosen");
    let anchor;
    const placeOf = event => {
        const box = strip.getBoundingClientRect();
        return clamp((event.clientX - box.left) / box.width, 0, 1);
    };
    const drag = event => {
        const [from, to] = [anchor, placeOf(event)].sort((a, b) => a - b);
        to - from < 0.004 ? zoom() : zoom(from * length, to * length);
    };
    const strip = html("div.overview", {
        onpointerdown: event => {
            strip.setPointerCapture(event.pointerId);
            anchor = placeOf(event);
            drag(event);
        },
        onpointermove: event => strip.hasPointerCapture(event.pointerId) && drag(event),
    }, svg("svg", {viewBox: `0 0 ${OVERVIEW_STEPS} 1`, preserveAspectRatio: "none"},
        svg("path", {d: `M0 1${outline}V1Z`})), chosen);
    const mark = (from, to) => {
        chosen.hidden = to - from >= length;
        fill(chosen, {style: {left: percent(from / length), width: percent((to - from) / length)}}, []);
    };
    return {mark, element: html("div.lane.tall", {}, html("div.hint", {},
        html("b", {}, `Up to ${grouped(mostAlive(processes))} alive at once`),
        html("span", {}, "Drag across to zoom, click to reset")), strip)};
}
