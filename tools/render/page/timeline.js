// The process tree on a time axis. Only the rows in view are in the document.

const LIFESPAN =
    {begin: 0, end: 1, depth: 2, startsProcess: 3, command: 4, ending: 5, wentWrong: 6};
const LANE_HEIGHT = 20;
const LANES_IN_VIEW = 18;
const DEEPEST_INDENT = 10;
const OVERVIEW_STEPS = 400;
const BRIEF = 0.01; // of the time in view
// Browsers cap an element's height; past this, the scroll bar maps onto the rows.
const TALLEST_SCROLL = 8e6;

// In the tree's order: a process's descendants are those after it, up to `after`.
function processesOf(lifespans) {
    const processes = [], open = [];
    lifespans.forEach((lifespan, i) => {
        if (lifespan[LIFESPAN.startsProcess]) {
            for (const closed of open.splice(lifespan[LIFESPAN.depth]))
                closed.after = processes.length;
            const process = {index: processes.length, first: i, begin: lifespan[LIFESPAN.begin],
                depth: lifespan[LIFESPAN.depth], parent: open.at(-1), isFolded: false};
            processes.push(process);
            open.push(process);
        }
        processes.at(-1).last = i;
        processes.at(-1).end = lifespan[LIFESPAN.end];
    });
    open.forEach(process => process.after = processes.length);
    return processes;
}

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

// Dragging across it calls zoom(from, to); a click shows everything again.
function overview(processes, length, zoom) {
    const alive = concurrency(processes, length), most = largest(alive, count => count) || 1;
    const outline = alive.map((count, i) => `V${1 - count / most}H${i + 1}`).join("");
    const chosen = html("div.chosen", {hidden: ""});
    let anchor;
    const placeOf = event => {
        const box = strip.getBoundingClientRect();
        return Math.min(Math.max((event.clientX - box.left) / box.width, 0), 1);
    };
    const drag = event => {
        const [from, to] = [anchor, placeOf(event)].sort((a, b) => a - b);
        chosen.hidden = to - from < 0.004;
        fill(chosen, {style: {left: percent(from), width: percent(to - from)}}, []);
        chosen.hidden ? zoom(0, length) : zoom(from * length, to * length);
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
    return html("div.lane.tall", {}, html("div.hint", {},
        html("b", {}, `Up to ${grouped(mostAlive(processes))} alive at once`), html("br"),
        "Drag across to zoom, click to reset"), strip);
}

// Those that match, with their ancestors, less what is folded away.
function visibleProcesses(processes, matches) {
    const wanted = new Uint8Array(processes.length);
    for (const process of processes)
        for (let up = matches(process) && process; up && !wanted[up.index]; up = up.parent)
            wanted[up.index] = 1;
    const visible = [];
    for (let i = 0; i < processes.length; i = processes[i].isFolded ? processes[i].after : i + 1)
        if (wanted[i])
            visible.push(processes[i]);
    return visible;
}

// What draws the rows of processes. `view` holds the time range and update().
function lanePainter(table, lifespans, view) {
    const exe = table.fields.indexOf("exe"), pid = table.fields.indexOf("pid");
    const lifespansOf = process =>
        Array.from({length: process.last - process.first + 1}, (_, i) => process.first + i);
    const places = ["host", "rank"].filter(name => table.fields.includes(name));
    const placeOf = i => places.map(name => [name, String(table.rows[i][table.fields.indexOf(name)])]);
    const textOf = process => process.text ??= lifespansOf(process).map(i =>
        `${table.rows[i].slice(0, table.fields.length).join(" ")} ${lifespans[i][LIFESPAN.command]}`)
        .join(" ").toLowerCase();
    const tooltipOf = i => withTooltip(() => ({
        title: `${table.rows[i][exe]} · pid ${table.rows[i][pid]} · ${lifespans[i][LIFESPAN.ending]}`,
        detail: lifespans[i][LIFESPAN.command],
        pairs: [...placeOf(i), ["start", exact(lifespans[i][LIFESPAN.begin] * 1000, "time")],
            ...valuePairs(table, table.rows[i])],
    }));

    // The host and the rank, where they are not the parent's.
    function newPlace({last, parent}) {
        const inherited = parent ? placeOf(parent.last) : [];
        return placeOf(last).filter(([, value], i) => value !== inherited[i]?.[1] && value !== "(none)");
    }
    function lifespanBar(i) {
        const {from, to} = view;
        const begin = Math.max(lifespans[i][LIFESPAN.begin], from);
        const end = Math.min(lifespans[i][LIFESPAN.end], to);
        const style = {
            left: percent((begin - from) / (to - from)),
            width: percent((end - begin) / (to - from)),
            background: programColours().get(table.rows[i][exe]) ?? OTHER_COLOUR,
        };
        return end >= begin &&
            html(lifespans[i][LIFESPAN.wentWrong] ? "i.lifespan.wrong" : "i.lifespan",
                {style, ...tooltipOf(i)});
    }
    function lane(process) {
        const descendants = process.after - process.index - 1;
        const fold = html("button.fold", {
            disabled: descendants === 0 && "",
            "aria-label": "Children",
            "aria-expanded": String(!process.isFolded),
            onclick: () => view.update(process.isFolded = !process.isFolded),
        });
        const detail = process.isFolded ? `+${grouped(descendants)}`
            : lifespans[process.last][LIFESPAN.command].replace(/^\S+ ?/, "");
        const place = newPlace(process).map(pair => `${pair.join(" ")} · `).join("");
        const style = {"--depth": Math.min(process.depth, DEEPEST_INDENT)};
        return html("div.lane", {},
            html("div.label", {style, ...tooltipOf(process.last)}, fold,
                html("b", {}, table.rows[process.last][exe]), html("span", {}, place + detail)),
            html("div.track", {}, lifespansOf(process).map(lifespanBar)));
    }
    const legend = programLegend(new Set(table.rows.map(row => row[exe])));
    if (lifespans.some(lifespan => lifespan[LIFESPAN.wentWrong]))
        legend.append(html("span.key", {}, html("i.wrong"), "failed or incomplete"));
    return {lane, textOf, legend};
}

// Returns the element, and show(items).
function scrollingList(drawItem) {
    const lanes = html("div.lanes"), spacer = html("div", {}, lanes);
    const element = html("div.viewport", {onscroll: draw, tabindex: 0}, spacer);
    let items = [];
    function draw() {
        const hidden = Math.max(items.length - LANES_IN_VIEW, 0);
        const range = element.scrollHeight - element.clientHeight;
        const first = range > 0 ? Math.round(element.scrollTop / range * hidden) : 0;
        lanes.replaceChildren(...items.slice(first, first + LANES_IN_VIEW).map(drawItem));
        tooltip.hidden = true;
    }
    function show(newItems) {
        items = newItems;
        spacer.style.height = `${Math.min(items.length * LANE_HEIGHT, TALLEST_SCROLL)}px`;
        draw();
    }
    return {element, show};
}

function timelineSection([{name}]) {
    const lifespans = data(`${name}-lifespans`), processes = processesOf(lifespans);
    const length = largest(processes, process => process.end) || 1;
    const view = {from: 0, to: length, words: [], update};
    const {lane, textOf, legend} = lanePainter(tableData(name), lifespans, view);
    const list = scrollingList(lane), ruler = html("div"), count = html("span.count");
    const isBrief = process => process.end - process.begin < BRIEF * (view.to - view.from) &&
        !lifespans[process.last][LIFESPAN.wentWrong];
    // Hiding them helps only where enough is left to look at.
    const hidesBrief = html("input", {type: "checkbox", onchange: update,
        checked: processes.filter(process => !isBrief(process)).length >= LANES_IN_VIEW && ""});

    function update() {
        const {from, to, words} = view, skipsBrief = hidesBrief.checked && words.length === 0;
        const visible = visibleProcesses(processes, process =>
            process.end >= from && process.begin <= to && !(skipsBrief && isBrief(process)) &&
            words.every(word => textOf(process).includes(word)));
        list.show(visible);
        ruler.replaceChildren(axis(timeTicks(from, to, Math.min(innerWidth / 140, 10))));
        count.textContent = (visible.length < processes.length ? `${grouped(visible.length)} of ` : "") +
            counted(processes.length, "process", "processes");
    }
    update();
    const zoom = (from, to) => update(Object.assign(view, {from, to}));
    return section("timeline", "Process tree", [legend, filterBox(words => update(view.words = words))],
        html("div.timeline", {style: {"--lane": `${LANE_HEIGHT}px`, "--lanes": LANES_IN_VIEW}},
            html("div.fixed", {}, overview(processes, length, zoom), html("div.lane", {},
                html("div.label", {}, count, html("label.hint", {}, hidesBrief, "hide brief ones")), ruler)),
            list.element));
}
