// What the sections are built from. Strings become text nodes, and never markup.

const parsedData = new Map();

// Parsed when first asked for, so that a tab that is never opened costs nothing.
function data(name) {
    if (!parsedData.has(name)) {
        const element = document.getElementById(`data-${name}`);
        parsedData.set(name, element && JSON.parse(element.textContent));
    }
    return parsedData.get(name);
}

function tableData(name) {
    return {...data(name), rows: data(`${name}-rows`)};
}

function fill(element, properties, children) {
    for (const [name, value] of Object.entries(properties)) {
        if (name === "style")
            Object.entries(value).forEach(entry => element.style.setProperty(...entry));
        else if (name.startsWith("on"))
            element.addEventListener(name.slice(2), value);
        else if (value !== undefined && value !== false)
            element.setAttribute(name, value);
    }
    for (const child of children.flat(2))
        if (child || child === 0)
            element.append(child);
    return element;
}

// html("td.number.sorted", {title: "..."}, child, ...)
function html(selector, properties = {}, ...children) {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElement(tag);
    element.classList.add(...classes);
    return fill(element, properties, children);
}

function svg(tag, properties = {}, ...children) {
    return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);
}

function percent(fraction) {
    return `${100 * fraction}%`;
}

function clamp(number, least, most) {
    return Math.min(Math.max(number, least), most);
}

function once(make) {
    let made;
    return () => made ??= make();
}

function largest(items, valueOf) {
    return items.reduce((most, item) => Math.max(most, valueOf(item) || 0), 0);
}

function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
    }
    return groups;
}

// A cell is a number, [number, mark, error], a status or null.
function numberIn(cell) {
    return Array.isArray(cell) ? cell[0] : typeof cell === "number" ? cell : NaN;
}

// The measures of a table, each with its place in a row.
function measuresOf(table) {
    return table.measures.map((measure, i) => ({...measure, index: table.fields.length + i}));
}

// A handler of keydown. `actions` has one for each key, or "Shift+" and key; after() follows each.
function onKeys(actions, after) {
    return event => {
        const action = (event.shiftKey && actions[`Shift+${event.key}`]) || actions[event.key];
        if (!action || event.altKey || event.ctrlKey || event.metaKey || event.target !== event.currentTarget)
            return;
        event.preventDefault();
        action();
        after?.();
    };
}

// Buttons of which one is chosen: the one whose title the setting has, or else `first`. It calls
// choose(choice) now, and on each change.
function tabs(kept, choices, choose, first = choices[0]) {
    const show = chosen => {
        buttons.forEach((button, i) => button.setAttribute("aria-selected", choices[i] === chosen));
        choose(chosen);
    };
    const step = to => () => {
        buttons.at(to % buttons.length).focus();
        buttons.at(to % buttons.length).click();
    };
    const buttons = choices.map((choice, i) => html("button", {
        role: "tab",
        onkeydown: onKeys({ArrowLeft: step(i - 1), ArrowRight: step(i + 1)}),
        onclick: () => {
            kept.set(choice === first ? "" : choice.title);
            show(choice);
        },
    }, choice.title));
    show(choices.find(choice => choice.title === kept.get()) ?? first);
    return html("div.tabs", {role: "tablist"}, buttons);
}

function wordsIn(kept) {
    return kept.get().toLowerCase().split(" ").filter(Boolean);
}

function filterBox(kept, onchange, label = "Filter") {
    return html("input.filter", {
        type: "search", placeholder: label, "aria-label": label, value: kept.get(),
        oninput: event => {
            kept.set(event.target.value);
            onchange();
        },
    });
}

// Where room is short it loses its start, since names differ most in their end.
function clipped(text) {
    return html("span.clipped", {}, html("bdi", {dir: "ltr"}, String(text)));
}

function section(id, title, controls, ...content) {
    return html("section", {id, tabindex: -1},
        html("div.heading", {}, html("h2", {}, title), controls), content);
}

const COLOURS = 7;
const OTHER_COLOUR = "var(--series-other)";
let colouredPrograms;

// The costliest programs have a colour each, the same in every section.
function programColours() {
    if (!colouredPrograms) {
        const table = tableData("process");
        const exe = table.fields.indexOf("exe");
        const cost = measuresOf(table).find(measure => measure.isCost)?.index;
        const sums = new Map();
        for (const row of table.rows)
            sums.set(row[exe], (sums.get(row[exe]) ?? 0) + (numberIn(row[cost]) || 0));
        colouredPrograms = new Map([...sums].sort((a, b) => b[1] - a[1]).slice(0, COLOURS)
            .map(([name], i) => [name, `var(--series-${i})`]));
    }
    return colouredPrograms;
}

function swatch(name, colour) {
    return html("span.key", {}, html("i", {style: {background: colour}}), name);
}

function programLegend(names) {
    const coloured = [...programColours()].filter(([name]) => names.has(name));
    return html("div.legend", {}, coloured.map(entry => swatch(...entry)),
        names.size > coloured.length && swatch("others", OTHER_COLOUR));
}
