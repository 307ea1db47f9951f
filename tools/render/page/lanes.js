// The rows of the process tree. Only those in view are in the document.

const LIFESPAN =
    {begin: 0, end: 1, depth: 2, startsProcess: 3, command: 4, ending: 5, wentWrong: 6, busy: 7};
const LANE_HEIGHT = 20;
const LANES_IN_VIEW = 18;
const DEEPEST_INDENT = 10;
const MOST_DETAILS = 4; // the programs of a process, or the tests of a program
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
                depth: lifespan[LIFESPAN.depth], parent: open.at(-1)};
            processes.push(process);
            open.push(process);
        }
        processes.at(-1).last = i;
        processes.at(-1).end = lifespan[LIFESPAN.end];
    });
    open.forEach(process => process.after = processes.length);
    return processes;
}

function lifespansOf(process) {
    return Array.from({length: process.last - process.first + 1}, (_, i) => process.first + i);
}

// What draws the rows of processes, and tells of each. `view` is that of timelineSection().
function lanePainter(table, lifespans, view) {
    const exe = table.fields.indexOf("exe"), pid = table.fields.indexOf("pid");
    const detailOf = i => table.rows[i][table.fields.indexOf("detail")] ?? "";
    const places = ["host", "rank"].filter(name => table.fields.includes(name));
    const placeOf = i => places.map(name => [name, String(table.rows[i][table.fields.indexOf(name)])]);
    const textOf = process => process.text ??= lifespansOf(process).map(i =>
        `${table.rows[i].slice(0, table.fields.length).join(" ")} ${programSearchText(i)}`).join(" ").toLowerCase();
    // An assembler's command names only temporary files.
    const inputWords = i => scopesOfPrograms()[i].some(([key, name]) => key === "input" && name === detailOf(i))
        ? ` ${detailOf(i)}` : "";
    const describe = i => ({
        title: `${table.rows[i][exe]}${inputWords(i)} · pid ${table.rows[i][pid]} · ${lifespans[i][LIFESPAN.ending]}`,
        detail: lifespans[i][LIFESPAN.command],
        pairs: [...placeOf(i), ["start", exact(lifespans[i][LIFESPAN.begin] * 1000, "time")],
            ...valuePairs(table, table.rows[i])],
    });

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
            "--colour": programColours().get(table.rows[i][exe]) ?? OTHER_COLOUR,
            "--busy": `${lifespans[i][LIFESPAN.busy]}%`,
        };
        return end >= begin &&
            html(lifespans[i][LIFESPAN.wentWrong] ? "i.lifespan.wrong" : "i.lifespan",
                {style, ...withTooltip(() => describe(i))});
    }
    function lane(process) {
        const descendants = process.after - process.index - 1, isFolded = view.folded.has(process);
        const fold = html("span.fold", {onclick: () => descendants > 0 && view.fold(process, !isFolded)});
        const detail = isFolded ? `+${grouped(descendants)} ${detailOf(process.last)}`.trim() : detailOf(process.last);
        const place = newPlace(process).map(pair => pair.join(" ")).join(" · ");
        const style = {"--depth": Math.min(process.depth, DEEPEST_INDENT)};
        return html(view.isInScope(process) ? "div.lane" : "div.lane.around", {
            id: `process-${process.index}`, role: "treeitem", "aria-level": process.depth + 1,
            "aria-selected": String(process === view.selected),
            "aria-expanded": descendants > 0 && String(!isFolded),
            onclick: () => view.select(process),
        }, html("div.label", {style, ...withTooltip(() => describe(process.last))}, fold,
            html("b", {}, clipped(table.rows[process.last][exe])), place && html("span.place", {}, place, detail && " · "), clipped(detail)),
        html("div.track", {}, lifespansOf(process).map(lifespanBar)));
    }
    function scopeLinks(i) {
        const own = scopeOfField(table, "exe") ? [["exe", table.rows[i][exe]]] : [];
        return [...groupBy([...own, ...scopesOfPrograms()[i]], ([key]) => key)].map(([key, pairs]) =>
            html("span", {}, `${key} `, pairs.slice(0, MOST_DETAILS).map(([, name], n) =>
                [n > 0 && ", ", scopeLink(key, name, name)]),
            pairs.length > MOST_DETAILS && ` and ${grouped(pairs.length - MOST_DETAILS)} more`));
    }
    function details(process) {
        return lifespansOf(process).slice(-MOST_DETAILS).map(i => {
            const {title, detail, pairs} = describe(i);
            return html("div.figures", {}, html("b", {}, title), scopeLinks(i), html("code.whole", {}, detail),
                view.isScoped && html("span", {}, "Of the whole program:"),
                pairs.slice(places.length).map(([name, value]) => html("span", {}, `${name} `, html("b", {}, value))));
        });
    }
    const legend = programLegend(new Set(table.rows.map(row => row[exe])));
    if (lifespans.some(lifespan => lifespan[LIFESPAN.wentWrong]))
        legend.append(html("span.key", {}, html("i.wrong"), "failed or incomplete"));
    return {lane, details, textOf, legend};
}

// Returns the element, show(items), and reveal(index), which scrolls an item into view.
function scrollingList(drawItem, properties) {
    const lanes = html("div.lanes"), spacer = html("div", {}, lanes);
    const element = html("div.viewport", {onscroll: () => firstInView() !== first && draw(), ...properties}, spacer);
    const hidden = () => Math.max(items.length - LANES_IN_VIEW, 0);
    const range = () => element.scrollHeight - element.clientHeight;
    const firstInView = () => range() > 0 ? Math.round(element.scrollTop / range() * hidden()) : 0;
    let items = [], first = 0;
    function draw() {
        first = firstInView();
        lanes.replaceChildren(...items.slice(first, first + LANES_IN_VIEW).map(drawItem));
        hideTooltip();
    }
    function show(newItems) {
        items = newItems;
        spacer.style.height = `${Math.min(items.length * LANE_HEIGHT, TALLEST_SCROLL)}px`;
        draw();
    }
    function reveal(index, margin = 0) {
        const wanted = clamp(first, index + margin - LANES_IN_VIEW + 1, index - margin);
        if (wanted === first || hidden() === 0)
            return;
        element.scrollTop = wanted / hidden() * range();
        draw();
    }
    return {element, show, reveal};
}
