// Sortable, filterable tables. Only one page of rows is in the document at a time.

const MORE_ROWS = 100;
const SHORTEST_CLIPPED = 20; // letters, on a phone
// On a phone, these would push the costs out of sight.
const MINOR_COLUMNS = ["module", "processes"];
const collator = new Intl.Collator("en", {numeric: true});

// A column has a title, a class, draw(row, isSorted), and either name(row) or number(row).
function sortedRows(rows, column, descending) {
    const sign = descending ? -1 : 1;
    if (column.name) {
        const names = [...new Set(rows.map(column.name))].sort((a, b) =>
            typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b));
        const ranks = new Map(names.map((name, rank) => [name, rank]));
        return sortedRows(rows, {number: row => ranks.get(column.name(row))}, descending);
    }
    const absentLast = number => Number.isNaN(number) ? Infinity : sign * number;
    return rows.map(row => [absentLast(column.number(row)), row])
        .sort((a, b) => a[0] === b[0] ? 0 : a[0] - b[0]).map(([, row]) => row);
}

function matching(rows, words, textOf) {
    return words.length === 0 ? rows : rows.filter(row => {
        const text = textOf(row).toLowerCase();
        return words.every(word => text.includes(word));
    });
}

// Returns the element, and show({first, size, count, all}). Its buttons stay, and so keep the focus.
function pager(usualSize, go) {
    let page;
    const button = (label, words, onclick) => html("button", {"aria-label": label, onclick}, words);
    const more = button(undefined, "", () => go(page.first, page.size === usualSize ? MORE_ROWS : usualSize));
    const previous = button("Previous page", "‹", () => go(Math.max(page.first - page.size, 0), page.size));
    const next = button("Next page", "›", () => page.first + page.size < page.count && go(page.first + page.size, page.size));
    const words = html("span.count", {role: "status"});
    function show(shown) {
        const {first, size, count, all} = page = shown;
        const range = count > size ? `${grouped(first + 1)}–${grouped(Math.min(first + size, count))} of ` : "";
        words.textContent = range + counted(count, "row", "rows") + (count < all ? `, filtered from ${grouped(all)}` : "");
        more.textContent = size === usualSize ? "More" : "Fewer";
        previous.setAttribute("aria-disabled", first === 0);
        next.setAttribute("aria-disabled", first + size >= count);
        [more, previous, next].forEach(each => each.hidden = count <= usualSize);
    }
    return {element: html("div.pager", {}, words, more, previous, next), show};
}

// Returns the element, and filter(words). The setting `order` is a column's title, with "-" before
// it for the largest first. footer(matches) gives finished rows; `matches` is null without a filter.
// details(row) gives what goes under a row, and otherText(row) more for the filter to search.
function sortableTable(order, {columns, rows, sortedBy, footer, legend = [], pageRows = 12, details, otherText}) {
    const names = columns.filter(column => column.name);
    const textOf = row => `${names.map(column => column.name(row)).join(" ")} ${otherText?.(row) ?? ""}`;
    const head = html("tr"), body = html("tbody"), foot = html("tfoot"), pages = pager(pageRows, show);
    const asked = columns.find(({title}) => [title, `-${title}`].includes(order.get()));
    let descending = asked?.title !== order.get(), words = [], size = pageRows, shown;
    sortedBy = asked ?? sortedBy;
    let ordered = sortedBy ? sortedRows(rows, sortedBy, descending) : rows;

    function detailRows(row) {
        const content = details?.(row);
        return content ? [html("tr.details", {}, html("td", {colspan: columns.length}, content))] : [];
    }
    function show(first, newSize = size) {
        size = newSize;
        body.replaceChildren(...shown.slice(first, first + size).flatMap(row => [
            html("tr", {}, columns.map(column => column.draw(row, column === sortedBy))),
            ...detailRows(row)]));
        pages.show({first, size, count: shown.length, all: rows.length});
    }
    function filter(newWords) {
        words = newWords;
        shown = matching(ordered, words, textOf);
        foot.replaceChildren(...footer?.(shown.length < rows.length ? shown : null) ?? []);
        show(0);
    }
    function sort(column) {
        descending = column === sortedBy ? !descending : !column.name;
        sortedBy = column;
        order.set(`${descending ? "-" : ""}${column.title}`);
        ordered = sortedRows(rows, column, descending);
        markSorted();
        filter(words);
    }
    function markSorted() {
        columns.forEach((column, i) => head.children[i].setAttribute("aria-sort",
            column !== sortedBy ? "none" : descending ? "descending" : "ascending"));
    }
    head.append(...columns.map(column => html(`th.${column.class}`, {scope: "col"},
        html("button", {onclick: () => sort(column)}, column.title),
        column.subtitle && html("small", {}, column.subtitle))));
    markSorted();
    const group = html("colgroup", {}, columns.map((column, i) =>
        html(i > 0 && MINOR_COLUMNS.includes(column.title) ? "col.minor" : "col")));
    return {filter, element: html("div", {},
        html("div.scrolls", {}, html("table", {}, group, html("thead", {}, head), body, foot)),
        html("div.below", {}, html("span.hint", {}, legend.join("; ")), pages.element))};
}

// lead(row, content) may wrap a name in a link. A name that has the focus is shown whole.
// reason(row) may say better than its column does why it is unknown.
function nameColumn(title, name, {lead, reason, kind = "name"} = {}) {
    const draw = row => {
        const text = String(name(row)), content = clipped(text), linked = lead?.(row, content);
        if (!linked && text.length > SHORTEST_CLIPPED)
            content.tabIndex = 0;
        return html(`td.${kind}`, {title: text}, linked || content,
            text === UNKNOWN && html("small", {}, reason?.(row) ?? UNKNOWN_REASONS[title] ?? UNKNOWN_REASONS.other));
    };
    return {title, class: "name", name, draw};
}

function bar(fraction) {
    return html("div.bar", {}, html("i", {style: {width: percent(Math.min(fraction || 0, 1))}}));
}

// The filter and the order stay when the tab changes. describe(view) gives what sortableTable() takes.
function tablesSection(id, title, views, describe) {
    const body = html("div"), filter = setting(`${id}.filter`);
    let current;
    const choice = tabs(setting(`${id}.tab`), views, view => {
        current = sortableTable(setting(`${id}.sort`), describe(view));
        current.filter(wordsIn(filter));
        body.replaceChildren(current.element);
    });
    return section(id, title,
        [views.length > 1 && choice, filterBox(filter, () => current.filter(wordsIn(filter)))], body);
}
