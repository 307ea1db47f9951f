// The section of the flame graph: what it shows, and in which colours.

const MOST_CHOICES = 2000;
const MARKED_FRAMES = new Set(["[cut]", "[folded]"]);

function shareWords(fraction) {
    return `${fraction > 0 && fraction < 0.001 ? (100 * fraction).toPrecision(1) : grouped(100 * fraction || 0, 1)}%`;
}

function nameHash(name) {
    return [...name].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 9973, 0);
}

// The module of each function, and a colour for the costliest modules.
function moduleColours() {
    const table = tableData("symbol"), modules = new Map(), costs = new Map();
    const [symbol, module] = ["symbol", "module"].map(field => table.fields.indexOf(field));
    const cost = measuresOf(table).find(measure => measure.isCost).index;
    for (const row of module < 0 ? [] : table.rows) {
        const isKernel = row[symbol].startsWith("[kernel]");
        const name = isKernel ? "[kernel]" : row[symbol] === "(unknown)" ? row[module].replace(/^[^[].*/, "[$&]") : row[symbol];
        const owner = isKernel ? "kernel" : row[module];
        modules.set(name, modules.get(name) ?? owner);
        costs.set(owner, (costs.get(owner) ?? 0) + numberIn(row[cost]));
    }
    const colours = new Map([...costs].sort((a, b) => b[1] - a[1]).slice(0, COLOURS)
        .map(([name], i) => [name, `var(--series-${i})`]));
    return {modules, colours, hasOthers: costs.size > colours.size};
}

// The amounts are weight and samples. `shown` holds the weighed tree and its part's description.
function profileLook(shown) {
    const {modules, colours, hasOthers} = moduleColours();
    const share = amount => shareWords(amount / shown.tree.totals[0][ROOT]);
    const amountWords = ([weight]) => `${exact(weight, shown.unit)} · ${share(weight)}`;
    return {
        module: frame => modules.get(frame.name),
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
    const gainWords = (amounts, words = exact) =>
        (gain(amounts) < 0 ? "−" : "+") + words(Math.abs(gain(amounts)), shown.unit);
    const largestChange = () => shown.tree.largestChange ??=
        largest([...shown.tree.callers.keys()], node => Math.abs(shown.tree.totals[0][node] - shown.tree.totals[1][node]));
    return {
        colour: ({amounts}) => `color-mix(in oklab, var(${gain(amounts) > 0 ? "--gained" : "--lost"})
            ${percent(Math.min(Math.abs(gain(amounts)) / largestChange() || 0, 1) ** 0.7)}, var(--sunken))`,
        figure: ({amounts}) => gainWords(amounts, brief),
        pairs: ({amounts, own}) => [["BASE", exact(amounts[1], shown.unit)], ["NEW", exact(amounts[0], shown.unit)],
            ["change", gainWords(amounts)], own && ["change in self", gainWords(own)]].filter(Boolean),
        foundWords: amounts => gainWords(amounts),
        legend: html("div.ramp.change", {}, "less in NEW", html("i"), "more in NEW"),
    };
}

// A list for each field that varies. Each offers what the earlier ones leave, the costliest first.
// The last field has no "all". Calls choose(whether each part is chosen) now, and on each change.
function partPickers({fields, parts}, isRanked, choose) {
    const weights = new Float64Array(parts.length), chosen = fields.map(() => null), last = fields.length - 1;
    for (const tally of data("calls-tallies"))
        weights[tally[TALLY.part]] += tally[TALLY.amounts];
    const selects = fields.map((field, i) => html("select", {"aria-label": field, onchange: event => {
        chosen[i] = event.target.selectedOptions[0].choice;
        update();
    }}));
    const option = (words, choice, i) =>
        Object.assign(html("option", {}, shortened(words, 90)), {choice, selected: choice === chosen[i]});
    function offer(i, indexes) {
        const values = [...groupBy(indexes, index => parts[index].keys[i])].map(([value, members]) =>
            ({value, weight: members.reduce((sum, index) => sum + weights[index], 0)}));
        if (isRanked)
            values.sort((a, b) => b.weight - a.weight);
        if (!values.some(({value}) => value === chosen[i]))
            chosen[i] = i === last ? values[0].value : null;
        selects[i].replaceChildren();
        fill(selects[i], {}, [i < last && option(`all ${fields[i]}s`, null, i),
            values.slice(0, MOST_CHOICES).map(({value}) => option(value, value, i)),
            values.length > MOST_CHOICES && html("option", {disabled: ""}, `and ${grouped(values.length - MOST_CHOICES)} more`)]);
        selects[i].hidden = values.length < 2 && (i < last ? chosen[i] === null : isRanked);
        return indexes.filter(index => chosen[i] === null || parts[index].keys[i] === chosen[i]);
    }
    function update() {
        const indexes = new Set(fields.reduce((left, _, i) => offer(i, left), [...parts.keys()]));
        choose(parts.map((_, index) => indexes.has(index)));
    }
    update();
    return selects;
}

function flamesSection(isDifference) {
    const calls = data("calls");
    if (!calls?.parts.length)
        return null;
    const tree = callTree(), shown = {}, look = (isDifference ? differenceLook : profileLook)(shown);
    const graph = flameGraph(look), foundLine = html("span.count", {role: "status"});
    let direction = topDown, words = [];
    function search() {
        const found = words.length > 0 && searchCalls(shown.tree, words);
        foundLine.textContent = !found ? "" : found.names.size === 0 ? "No function matches"
            : `${counted(found.names.size, "function", "functions")}: ${look.foundWords(found.amounts)}`;
        return found.names;
    }
    const pickers = partPickers(calls, !isDifference, isChosen => {
        const {unit, keys} = calls.parts[isChosen.indexOf(true)];
        Object.assign(shown, {tree: weighedTree(tree, isChosen), unit, event: keys.at(-1)});
        graph.show({side: 0, ...shown.view, root: direction(shown.tree), found: search(), keepsZoom: true});
    });
    const directions = choiceTabs([{title: "top-down", read: topDown}, {title: "bottom-up", read: bottomUp}],
        ({read}) => graph.show({root: (direction = read)(shown.tree), keepsZoom: false}));
    const sides = isDifference && choiceTabs([{title: "widths of NEW", side: 0}, {title: "of BASE", side: 1}],
        ({side}) => graph.show(shown.view = {side}));
    const searchBox = filterBox(typed => {
        words = typed;
        graph.show({found: search()});
    }, "Search");
    const hints = ["Click a frame to zoom, or use the arrow keys, Enter and Escape.", calls.foldedShare > 0 &&
        `[folded] stands for callers with under ${shareWords(calls.foldedShare)} of all the samples each.`];
    queueMicrotask(graph.draw);
    return section("flames", isDifference ? "Differential flame graph" : "Flame graph",
        [directions, sides, pickers, html("div.search", {}, foundLine, searchBox)], graph.element,
        html("div.below", {}, html("span.hint", {}, hints.filter(Boolean).join(" ")), look.legend));
}
