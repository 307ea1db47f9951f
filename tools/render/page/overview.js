// The strip above the process tree: the whole job at a glance, and the part of it that is in view.
// Its pale area is the programs that are not just waiting for a child, and its solid one the busy CPUs.

// Dragging across it calls zoom(from, to), and a click calls zoom(). Returns the element, and
// mark(from, to).
function overview(length, zoom) {
    const {working, cpus, mostWorking} = data("process-work");
    const most = largest([...working, ...cpus], count => count) || 1;
    const area = (name, counts) => svg("path",
        {class: name, d: `M0 1${counts.map((count, i) => `V${1 - count / most}H${i + 1}`).join("")}V1Z`});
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
    }, svg("svg", {viewBox: `0 0 ${working.length} 1`, preserveAspectRatio: "none"},
        area("working", working), area("cpus", cpus)), chosen);
    const mark = (from, to) => {
        chosen.hidden = to - from >= length;
        fill(chosen, {style: {left: percent(from / length), width: percent((to - from) / length)}}, []);
    };
    return {mark, element: html("div.lane.tall", {}, html("div.hint", {},
        html("b", {}, `Up to ${grouped(mostWorking)} at work at once`),
        html("span", {}, "Solid: on a CPU. Drag to zoom, click to reset")), strip)};
}
