// The section of the flame graph: what it shows, and in which colours.

const MOST_CHOICES = 2000;
const MARKED_FRAMES = new Map([["[cut]", "the outer callers of these stacks were not recorded"],
    ["[folded]", "rare callers, left out to keep the page small"]]);

function shareWords(fraction) {
    return `${fraction > 0 && fraction < 0.001 ? (100 * fraction).toPrecision(1) : grouped(100 * fraction || 0, 1)}%`;
}

function nameHash(name) {
    return [...name].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 9973, 0);
}

// The module of each function, and a colour for the costliest modules.
const moduleColours = once(() => {
    const table = tableData("symbol"), modules = new Map(), reasons = new Map(), costs = new Map();
    const [symbol, module] = ["symbol", "module"].map(field => table.fields.indexOf(field));
    const cost = measuresOf(table).find(measure => measure.isCost).index;
    // A name in several modules is taken for that of the one in which it has the most samples.
    const total = measuresOf(table).at(-1).index;
    for (const row of module < 0 ? [] : [...table.rows].sort((a, b) => b[total] - a[total])) {
        const isKernel = row[symbol].startsWith("[kernel]");
        const name = isKernel ? "[kernel]" : row[symbol] === "(unknown)" ? row[module].replace(/^[^[].*/, "[$&]") : row[symbol];
        const owner = isKernel ? "kernel" : row[module];
        modules.set(name, modules.get(name) ?? owner);
        reasons.set(name, row[table.fields.length + table.measures.length]);
        costs.set(owner, (costs.get(owner) ?? 0) + numberIn(row[cost]));
    }
    const colours = new Map([...costs].sort((a, b) => b[1] - a[1]).slice(0, COLOURS)
        .map(([name], i) => [name, `var(--series-${i})`]));
    return {modules, reasons, colours, hasOthers: costs.size > colours.size};
});

// The amounts are weight and samples. `shown` holds the weighed tree and its part's description.
function profileLook(shown) {
    const {modules, reasons, colours, hasOthers} = moduleColours();
    const share = amount => shareWords(amount / shown.tree.totals[0][ROOT]);
    const amountWords = ([weight]) => `${exact(weight, shown.unit)}${shown.unit === "count" ? ` ${shown.event}` : ""} · ${share(weight)}`;
    return {
        detail: ({name}) => MARKED_FRAMES.get(name) ?? reasons.get(name) ?? modules.get(name),
        colour: ({name, parent, isRun}) => !parent || isRun || MARKED_FRAMES.has(name) ? "var(--sunken)"
            : `color-mix(in oklab, ${colours.size ? colours.get(modules.get(name)) ?? OTHER_COLOUR : "var(--series-0)"}
                ${30 + nameHash(name) % 20}%, var(--card))`,
        figure: frame => share(frame.amounts[0]),
        pairs: ({amounts, own}) => [["total", amountWords(amounts)], own && ["self", amountWords(own)],
            !shown.event.endsWith(":sim") && ["samples", grouped(amounts[1])]].filter(Boolean),
        foundWords: amounts => `${share(amounts[0])} of the total`,
        legend: html("div.legend", {}, [...colours].map(entry => swatch(...entry)), hasOthers && swatch("others", OTHER_COLOUR)),
    };
}

// The amounts are those of NEW and BASE.
function differenceLook(shown) {
    const gain = amounts => amounts[0] - amounts[1];
    const gainWords = (amounts, words) => signedAmount(gain(amounts), shown.unit, undefined, words);
    const largestChange = () => shown.tree.largestChange ??=
        largest([...shown.tree.callers.keys()], node => Math.abs(shown.tree.totals[0][node] - shown.tree.totals[1][node]));
    return {
        detail: ({name}) => MARKED_FRAMES.get(name),
        colour: ({amounts}) => `color-mix(in oklab, var(${gain(amounts) > 0 ? "--gained" : "--lost"})
            ${percent(Math.min(Math.abs(gain(amounts)) / largestChange() || 0, 1) ** 0.7)}, var(--sunken))`,
        figure: ({amounts}) => gainWords(amounts, brief),
        pairs: ({amounts, own}) => [["BASE", exact(amounts[1], shown.unit)], ["NEW", exact(amounts[0], shown.unit)],
            ["change", gainWords(amounts)], own && ["change in self", gainWords(own)]].filter(Boolean),
        foundWords: amounts => gainWords(amounts),
        legend: html("div.ramp.change", {}, "less in NEW", html("i"), "more in NEW"),
    };
}

// A list for each field that varies among the parts of those indexes. Each offers what the earlier
// ones leave, the costliest first. The last field has no "all". Calls choose(the chosen indexes) now,
// and on each change.
function partPickers({fields, parts}, offered, isRanked, choose) {
    const weights = new Float64Array(parts.length), last = fields.length - 1;
    const kept = fields.map(field => setting(`flames.${field}`));
    for (const tally of data("calls-tallies"))
        weights[tally[TALLY.part]] += tally[TALLY.amounts];
    const selects = fields.map((field, i) => html("select", {"aria-label": field,
        onchange: event => update(kept[i].set(event.target.value))}));
    function offer(indexes, _, i) {
        const groups = groupBy(indexes, index => parts[index].keys[i]);
        const values = [...groups].map(([value, members]) =>
            ({value, weight: members.reduce((sum, index) => sum + weights[index], 0)}));
        if (isRanked)
            values.sort((a, b) => b.weight - a.weight);
        const chosen = groups.has(kept[i].get()) ? kept[i].get() : i === last ? values[0].value : "";
        const option = (words, value) => html("option", {value, selected: value === chosen && ""}, shortened(words, 90));
        selects[i].replaceChildren();
        fill(selects[i], {}, [i < last && option(`every ${fields[i]}`, ""),
            values.slice(0, MOST_CHOICES).map(({value}) => option(value, value)),
            values.length > MOST_CHOICES && html("option", {disabled: ""}, `and ${grouped(values.length - MOST_CHOICES)} more`)]);
        selects[i].hidden = values.length < 2 && (i < last ? chosen === "" : isRanked);
        return groups.get(chosen) ?? indexes;
    }
    function update() {
        choose(fields.reduce(offer, offered));
    }
    update();
    return selects;
}

// From a row of hot code to the graph, in which the function is marked. Null without a graph.
function callersLink(name, content, choices) {
    return data("calls") && name !== UNKNOWN &&
        sectionLink("flames", {...choices, "flames.search": name.replace("[kernel] from ", "")}, content);
}

// isInScope(part) may narrow it to some of the parts.
function flamesSection(isDifference, isInScope) {
    const calls = data("calls");
    const offered = [...calls?.parts.keys() ?? []].filter(index => !isInScope || isInScope(calls.parts[index]));
    if (offered.length === 0)
        return null;
    const shown = {}, look = (isDifference ? differenceLook : profileLook)(shown);
    const [keptZoom, keptSearch] = ["zoom", "search"].map(name => setting(`flames.${name}`));
    const graph = flameGraph(look, keptZoom), foundLine = html("span.count", {role: "status"});
    function search() {
        const words = wordsIn(keptSearch), found = words.length > 0 && searchCalls(shown.tree, words);
        foundLine.textContent = !found ? "" : found.names.size === 0 ? "No function matches"
            : `${counted(found.names.size, "function", "functions")}: ${look.foundWords(found.amounts)}`;
        return found.names;
    }
    // The controls set their part of `shown` one after another.
    function show(changes) {
        const {tree, read, side} = Object.assign(shown, changes);
        if (tree)
            graph.show({root: read(tree), side, found: search()});
    }
    const directions = tabs(setting("flames.view"), [{title: "top-down", read: topDown}, {title: "bottom-up", read: bottomUp}],
        ({read}) => {
            if (shown.tree)
                keptZoom.set("");
            show({read, side: shown.side ?? 0});
        });
    const sides = isDifference && tabs(setting("flames.widths"),
        [{title: "widths of NEW", side: 0}, {title: "of BASE", side: 1}], ({side}) => show({side}));
    const pickers = partPickers(calls, offered, !isDifference, indexes => {
        const {unit, keys} = calls.parts[indexes[0]];
        show({tree: weighedTree(callTree(), new Set(indexes)), unit, event: keys.at(-1)});
    });
    const hints = ["Click a frame to zoom, or use the arrow keys, Enter and Escape.",
        isDifference ? "Figures are for one repeat." : data("total").repeats > 1 && "Figures are sums over the repeats.",
        calls.foldedShare > 0 && `[folded] stands for callers with under ${shareWords(calls.foldedShare)} of the whole each.`];
    queueMicrotask(graph.redraw);
    return section("flames", isDifference ? "Differential flame graph" : "Flame graph",
        [directions, sides, pickers, html("div.search", {}, foundLine,
            filterBox(keptSearch, () => graph.show({found: search()}), "Search"))], graph.element,
        html("div.below", {}, html("span.hint", {}, hints.filter(Boolean).join(" ")), look.legend));
}
