// The process tree on a time axis: which rows it shows, and what the keys do.

const BRIEF = 0.01; // of the time in view
const SHORTEST_VIEW_US = 10;
const TREE_KEYS = "↑ ↓ choose a process, ← → fold, + − zoom, Shift ← → pan, Enter zooms to it, 0 resets";

const allProcesses = once(() => processesOf(data("process-lifespans")));

// Those that match, with their ancestors, less what is folded away.
function visibleProcesses(processes, matches, folded) {
    const wanted = new Uint8Array(processes.length);
    for (const process of processes)
        for (let up = matches(process) && process; up && !wanted[up.index]; up = up.parent)
            wanted[up.index] = 1;
    const visible = [];
    for (let i = 0; i < processes.length; i = folded.has(processes[i]) ? processes[i].after : i + 1)
        if (wanted[i])
            visible.push(processes[i]);
    return visible;
}

// The time in view, within 0 and `length`. The setting has it as "FROM-TO", in microseconds.
function timeZoom(kept, length, home, changed) {
    const range = {};
    function take(from, to) {
        const span = Math.min(Math.max(Math.round(to - from), SHORTEST_VIEW_US), length);
        range.from = clamp(Math.round(from), 0, length - span);
        range.to = range.from + span;
    }
    function set(from, to) {
        take(...from === undefined ? home : [from, to]);
        kept.set(from === undefined ? "" : `${range.from}-${range.to}`);
        changed();
    }
    function scale(factor, around) {
        const middle = around ? (Math.max(around.begin, range.from) + Math.min(around.end, range.to)) / 2
            : (range.from + range.to) / 2;
        const half = factor * (range.to - range.from) / 2;
        set(middle - half, middle + half);
    }
    const pan = part => set(...[range.from, range.to].map(edge => edge + part * (range.to - range.from)));
    take(...kept.get().match(/^(\d{1,15})-(\d{1,15})$/)?.slice(1).map(Number) ?? home);
    return {range, set, scale, pan};
}

function treeKeys(view, zoom, step) {
    const isOpen = process => process.after > process.index + 1 && !view.folded.has(process);
    const withSelected = act => () => view.selected ? act(view.selected) : step(0);
    const zoomIn = () => zoom.scale(0.5, view.selected);
    return onKeys({
        ArrowUp: () => step(-1), ArrowDown: () => step(1),
        PageUp: () => step(-LANES_IN_VIEW), PageDown: () => step(LANES_IN_VIEW),
        Home: () => step(-Infinity), End: () => step(Infinity),
        ArrowLeft: withSelected(process => isOpen(process) ? view.fold(process, true)
            : view.select(process.parent ?? process)),
        ArrowRight: withSelected(process => isOpen(process) ? step(1) : view.fold(process, false)),
        Enter: withSelected(process => zoom.set(process.begin, process.end)),
        "Shift+ArrowLeft": () => zoom.pan(-0.25), "Shift+ArrowRight": () => zoom.pan(0.25),
        "+": zoomIn, "=": zoomIn, "-": () => zoom.scale(2), "0": () => zoom.set(),
    });
}

function timelineSection(scope) {
    const lifespans = data("process-lifespans"), processes = allProcesses();
    const [filter, chosen, brevity] = ["filter", "process", "brief"].map(name => setting(`timeline.${name}`));
    const members = scope && new Set(membersOf(scope).map(memberIndex));
    const isInScope = process => !members || lifespansOf(process).some(i => members.has(i));
    const inScope = processes.filter(isInScope), length = largest(processes, process => process.end) || 1;
    const home = [length - largest(inScope, process => length - process.begin), largest(inScope, process => process.end)];
    const zoom = timeZoom(setting("timeline.zoom"), length, home, update);
    // A filter has folds of its own, so that it finds what is inside the others.
    const usualFolds = new Set();
    const view = Object.assign(zoom.range, {isInScope, isScoped: Boolean(scope), select, fold, folded: usualFolds,
        selected: chosen.get() && processes.find(({first, last}) => first <= chosen.get() && chosen.get() <= last)});
    const {lane, details, textOf, legend} = lanePainter(tableData("process"), lifespans, view);
    const list = scrollingList(lane, {tabindex: 0, role: "tree", "aria-label": `Processes. ${TREE_KEYS}`,
        onkeydown: treeKeys(view, zoom, step)});
    const strip = overview(length, zoom.set), ruler = html("div");
    const count = html("span.count", {role: "status"}), told = html("div", {"aria-live": "polite"});
    const isBrief = process => process.end - process.begin < BRIEF * (view.to - view.from) &&
        !lifespans[process.last][LIFESPAN.wentWrong] && process !== view.selected;
    // Hiding them helps only where enough is left to look at.
    const isCrowded = inScope.filter(process => !isBrief(process)).length >= LANES_IN_VIEW;
    const hidesBrief = html("input", {type: "checkbox", checked: (brevity.get() ? brevity.get() === "hide" : isCrowded) && "",
        onchange: () => update(brevity.set(hidesBrief.checked ? "hide" : "show"))});
    let visible;

    const drawRuler = () => ruler.replaceChildren(axis(timeTicks(view.from, view.to, clamp(innerWidth / 140, 3, 10))));
    new ResizeObserver(drawRuler).observe(ruler);
    function update() {
        const {from, to} = view, words = wordsIn(filter), skipsBrief = hidesBrief.checked && words.length === 0;
        visible = visibleProcesses(processes, process =>
            process.end >= from && process.begin <= to && !(skipsBrief && isBrief(process)) &&
            isInScope(process) && words.every(word => textOf(process).includes(word)), view.folded);
        list.show(visible);
        strip.mark(from, to);
        drawRuler();
        count.textContent = (visible.length < processes.length ? `${grouped(visible.length)} of ` : "") +
            counted(processes.length, "process", "processes");
    }
    function select(process, margin) {
        view.selected = process;
        chosen.set(process.last);
        list.reveal(visible.indexOf(process), margin);
        for (const row of list.element.querySelectorAll(".lane"))
            row.setAttribute("aria-selected", row.id === `process-${process.index}`);
        list.element.setAttribute("aria-activedescendant", `process-${process.index}`);
        told.replaceChildren(...details(process));
    }
    function step(rows) {
        const at = visible.indexOf(view.selected);
        if (visible.length > 0)
            select(visible[clamp(at < 0 && rows < Infinity ? 0 : at + rows, 0, visible.length - 1)]);
    }
    function fold(process, folds) {
        folds ? view.folded.add(process) : view.folded.delete(process);
        update();
    }
    function refilter() {
        view.folded = wordsIn(filter).length > 0 ? new Set() : usualFolds;
        update();
    }
    refilter();
    queueMicrotask(() => visible.includes(view.selected) && select(view.selected, LANES_IN_VIEW / 3));
    const button = (label, words, onclick) => html("button", {"aria-label": label, onclick}, words);
    const repeats = data("total").repeats > 1 && "Each process is of one repeat; its figures are not means. ";
    return section("timeline", "Process tree", [legend, filterBox(filter, refilter)],
        html("div.timeline", {style: {"--lane": `${LANE_HEIGHT}px`, "--lanes": LANES_IN_VIEW}},
            html("div.fixed", {}, strip.element, html("div.lane", {}, html("div"), ruler)), list.element),
        told,
        html("div.below", {}, html("span.hint", {}, repeats, html("span.keys", {}, TREE_KEYS)),
            html("div.pager", {}, count, html("label.hint", {}, hidesBrief, "hide brief ones"),
                button("Zoom in", "+", () => zoom.scale(0.5, view.selected)), button("Zoom out", "−", () => zoom.scale(2)))));
}
