// Frames as boxes, the outermost on top. Only those that are wide enough to see are in the document.

const FRAME_PX = 20, NARROWEST_FRAME_PX = 4, FRAME_PADDING_PX = 10;
// Each zoom into a run of narrow frames makes them at least four times as wide.
const WIDEST_RUN = 0.25;
const MOST_BOXES = 6000; // deeper ones wait for a zoom
const TRUNK = 0.9; // the width from which a frame tells nothing new

// Keeps both ends, and more of the last, where a function's own name is.
function shortened(name, room) {
    if (name.length <= room)
        return name;
    const letters = [...name], head = Math.floor((room - 1) / 3);
    return room < 4 ? "" : `${letters.slice(0, head).join("")}…${letters.slice(head + 1 - room).join("")}`;
}

function runOf(frames) {
    return frames.length === 1 ? frames[0] : {
        name: `${grouped(frames.length)} more`, isRun: true, step: `${frames[0].step}_${frames.length}`,
        parent: frames[0].parent, children: () => frames,
        amounts: [0, 1].map(i => frames.reduce((sum, frame) => sum + frame.amounts[i], 0)),
    };
}

function widestFirst(frame, side) {
    return frame.children().filter(child => child.amounts[side] > 0)
        .sort((a, b) => b.amounts[side] - a.amounts[side]);
}

function pathTo(frame) {
    const path = [];
    for (; frame; frame = frame.parent)
        path.push(frame);
    return path.reverse();
}

// The frame that has the most of those steps, which are joined by ".".
function frameAt(root, steps, side) {
    let frame = root;
    for (const [step, count] of steps.split(".").map(step => step.split("_"))) {
        const children = widestFirst(frame, side), at = children.findIndex(child => child.step === step);
        if (at < 0)
            break;
        frame = runOf(children.slice(at, at + Math.max(Number(count) || 1, 1)));
    }
    return frame;
}

// The widest first, and then runs of those that are too narrow.
function visibleChildren(frame, side, narrowest, widestRun) {
    const children = widestFirst(frame, side);
    const visible = children.filter(child => child.amounts[side] >= narrowest);
    let run = [], sum = 0;
    for (const child of children.slice(visible.length)) {
        run.push(child);
        sum += child.amounts[side];
        if (sum >= widestRun || (child === children.at(-1) && sum >= narrowest)) {
            visible.push(runOf(run));
            [run, sum] = [[], 0];
        }
    }
    return visible;
}

// Returns {boxes, isCut}. A box is {frame, depth, left, width, parent, children}, with places
// from 0 to 1. Those of one depth come from left to right.
function layOutFrames(zoomed, side, widthPx) {
    const boxes = [], whole = zoomed.amounts[side];
    const add = (frame, parent, left, width) => {
        boxes.push({frame, parent, left, width, depth: parent ? parent.depth + 1 : 0, children: []});
        parent?.children.push(boxes.at(-1));
    };
    const path = pathTo(zoomed);
    path.forEach(frame => add(frame, boxes.at(-1), 0, 1));
    for (let i = path.length - 1; i < boxes.length; i++) {
        const box = boxes[i];
        let left = box.left;
        if (box.frame.isRun && box.frame !== zoomed)
            continue;
        if (boxes.length >= MOST_BOXES + path.length && box.depth > boxes[i - 1].depth)
            return {boxes, isCut: true};
        for (const child of visibleChildren(box.frame, side, whole * NARROWEST_FRAME_PX / widthPx, whole * WIDEST_RUN)) {
            add(child, box, left, child.amounts[side] / whole);
            left += boxes.at(-1).width;
        }
    }
    return {boxes, isCut: false};
}

// `look` has colour(frame), figure(frame), pairs(frame) and detail(frame); the setting keeps the zoom.
// Returns the element, and show({root, side, found}), where `side` is the amount that widths stand for.
function flameGraph(look, keptZoom) {
    const canvas = html("div.frames"), details = html("p.figures", {"aria-live": "polite"});
    const deeper = html("p.hint", {}, "Zoom into a frame to see those that are deeper still.");
    const unseen = html("p.figures", {}, "No match is wide enough to show here. Zoom in or out, or turn the graph over.");
    const element = html("div.flames", {tabindex: 0, role: "application", "aria-label":
        "Flame graph. The arrow keys move, Enter zooms in, and Escape zooms out.", onkeydown: press}, canvas, deeper);
    const ruler = document.createElement("canvas").getContext("2d");
    let view, zoomed, boxes = [], current, drawnPx;

    const isFound = frame => frame.isRun ? frame.children().some(isFound) : frame.parent && view.found.has(frame.name);
    function boxElement(box, letterPx, zoomedDepth) {
        const {frame, depth, left, width} = box;
        const room = Math.floor((width * drawnPx - FRAME_PADDING_PX) / letterPx);
        const figure = room > 12 ? look.figure(frame) : "";
        const kinds = [frame.isRun && ".run", depth < zoomedDepth && ".outer",
            view.found && (isFound(frame) ? ".found" : ".unfound")];
        return html(`div.frame${kinds.filter(Boolean).join("")}`, {
            style: {left: percent(left), width: percent(width), top: `${depth * FRAME_PX}px`,
                "--fill": look.colour(frame)},
            onclick: () => zoom(frame),
            ...withTooltip(() => ({title: frame.name, detail: look.detail(frame), pairs: look.pairs(frame)})),
        }, room > 3 && html("span", {}, frame.isRun && frame.name.length > room
            ? `+${frame.children().length}` : shortened(frame.name, room)),
        figure && frame.name.length + figure.length + 2 <= room && html("small", {}, figure));
    }
    function draw(wanted = current?.frame) {
        drawnPx = canvas.clientWidth;
        if (!drawnPx)
            return;
        ruler.font = getComputedStyle(canvas).font;
        const layout = layOutFrames(zoomed, view.side, drawnPx);
        boxes = layout.boxes;
        deeper.hidden = !layout.isCut;
        unseen.hidden = !view.found?.size || boxes.some(({frame}) => isFound(frame));
        const zoomedBox = boxes.find(box => box.frame === zoomed), letterPx = ruler.measureText("m").width;
        boxes.forEach(box => box.element = boxElement(box, letterPx, zoomedBox.depth));
        canvas.replaceChildren();
        fill(canvas, {style: {height: `${(boxes.at(-1).depth + 1) * FRAME_PX}px`}}, boxes.map(box => box.element));
        choose(boxes.find(box => box.frame === wanted) ?? zoomedBox);
    }
    // To the widest match, or else past the callers that all stacks share.
    function scrollToInterest() {
        const found = view.found ? boxes.filter(({frame}) => isFound(frame)) : [];
        let box = found.reduce((widest, each) => each.width > widest.width ? each : widest, found[0] ?? boxes[0]);
        while (found.length === 0 && box?.children[0]?.width > TRUNK)
            box = box.children[0];
        const top = (box?.depth ?? 0) * FRAME_PX;
        element.scrollTop = top < element.clientHeight * 0.7 ? 0 : top - element.clientHeight / 4;
    }
    function choose(box) {
        current?.element.classList.remove("current");
        current = box;
        box.element.classList.add("current");
        details.replaceChildren(html("code", {}, box.frame.name), html("span", {}, look.detail(box.frame)), ...look.pairs(box.frame).map(([name, value]) =>
            html("span", {}, `${name} `, html("b", {}, value))));
    }
    function zoom(frame) {
        zoomed = frame;
        keptZoom.set(pathTo(frame).slice(1).map(({step}) => step).join("."));
        hideTooltip();
        draw(frame);
        element.scrollTop = (current.depth - 3) * FRAME_PX;
    }
    function press(event) {
        const row = boxes.filter(box => box.depth === current.depth), place = row.indexOf(current);
        const moves = {ArrowUp: current.parent, ArrowDown: current.children[0], ArrowLeft: row[place - 1],
            ArrowRight: row[place + 1]};
        const zooms = {Enter: current.frame, " ": current.frame, Backspace: zoomed.parent ?? zoomed, Escape: view.root};
        if (event.altKey || event.ctrlKey || event.metaKey || !(event.key in moves || event.key in zooms))
            return;
        event.preventDefault();
        event.key in zooms ? zoom(zooms[event.key]) : choose(moves[event.key] ?? current);
        current.element.scrollIntoView({block: "nearest"});
    }
    function show(changes) {
        view = {...view, ...changes};
        zoomed = frameAt(view.root, keptZoom.get(), view.side);
        redraw();
    }
    function redraw() {
        draw();
        scrollToInterest();
    }
    new ResizeObserver(() => canvas.clientWidth !== drawnPx && requestAnimationFrame(() => draw())).observe(element);
    return {element: html("div", {}, element, unseen, details), show, redraw};
}
