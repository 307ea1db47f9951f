// Sortable, filterable tables. Only one page of rows is in the document at a time.

const MORE_ROWS = 100;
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

function pager({first, size, usualSize, count, all}, go) {
    const button = (label, words, to, newSize, enabled) => html("button",
        {"aria-label": label, disabled: !enabled && "", onclick: () => go(to, newSize)}, words);
    const range = count > size ? `${grouped(first + 1)}–${grouped(Math.min(first + size, count))} of ` : "";
    return html("div.pager", {},
        html("span.count", {}, range + counted(count, "row", "rows"),
            count < all && `, filtered from ${grouped(all)}`),
        count > usualSize && [
            size === usualSize ? button("Show more", "More", first, MORE_ROWS, true)
                               : button("Show fewer", "Fewer", first, usualSize, true),
            button("Previous page", "‹", Math.max(first - size, 0), size, first > 0),
            button("Next page", "›", first + size, size, first + size < count),
        ]);
}

// Returns the element, and filter(words). `footer` holds finished rows. details(row) gives what
// goes under a row, if anything.
function sortableTable({columns, rows, sortedBy, footer = [], legend = [], pageRows = 12, details}) {
    const names = columns.filter(column => column.name);
    const textOf = row => names.map(column => column.name(row)).join(" ");
    const head = html("tr"), body = html("tbody"), below = html("div.below");
    let descending = true, words = [], size = pageRows, shown;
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
        below.replaceChildren(html("span.hint", {}, legend.join("; ")),
            pager({first, size, usualSize: pageRows, count: shown.length, all: rows.length}, show));
    }
    function filter(newWords) {
        words = newWords;
        shown = matching(ordered, words, textOf);
        show(0);
    }
    function sort(column) {
        descending = column === sortedBy ? !descending : !column.name;
        sortedBy = column;
        ordered = sortedRows(rows, column, descending);
        markSorted();
        filter(words);
    }
    function markSorted() {
        columns.forEach((column, i) => head.children[i].setAttribute("aria-sort",
            column !== sortedBy ? "none" : descending ? "descending" : "ascending"));
    }
    head.append(...columns.map(column => html(`th.${column.class}`, {scope: "col"},
        html("button", {onclick: () => sort(column)}, column.title))));
    markSorted();
    const table = html("table", {}, html("thead", {}, head), body, html("tfoot", {}, footer));
    return {element: html("div", {}, html("div.scrolls", {}, table), below), filter};
}

function nameColumn(title, name, titleOf = name) {
    return {title, class: "name", name, draw: row =>
        html("td.name", {title: titleOf(row)}, html("span", {}, String(name(row))))};
}

function bar(fraction) {
    return html("div.bar", {}, html("i", {style: {width: percent(Math.min(fraction || 0, 1))}}));
}

function valueColumn(table, {title, unit, index, balance}) {
    const number = row => numberIn(row[index]);
    const most = largest(table.rows, number);
    // A part of the largest, so that the small rows keep some digits.
    const size = most / (unit === "time" ? 100 : 10);
    const words = cell => [cellWords(cell, unit, size),
        errorWords(cell) && html("small", {}, errorWords(cell))];
    return {
        title, class: "number", number,
        draw: (row, isSorted) => Number.isNaN(number(row))
            ? html("td.number.absent", {}, words(row[index]))
            : html(isSorted ? "td.number.sorted" : "td.number", {}, words(row[index]),
                bar(number(row) / most)),
        summaries: [words(table.total[index]), ...(balance ?? []).map((value, i) =>
            i < 3 ? words(value) : `${grouped(100 * value, 1)}%`)],
    };
}

function shareColumn(table, {index}) {
    const number = row => numberIn(row[index]) / numberIn(table.total[index]);
    const most = largest(table.rows, number);
    return {title: "share", class: "share", number, draw: row => html("td.share", {},
        Number.isFinite(number(row)) && html("div", {},
            html("span", {}, `${grouped(100 * number(row), 1)}%`), bar(number(row) / most)))};
}

function reportTable(name) {
    const table = tableData(name);
    const columns = table.fields.map((field, i) => nameColumn(field, row => row[i]));
    const lifespans = data(`${name}-lifespans`);
    if (lifespans) {
        const commands = new Map(table.rows.map((row, i) => [row, lifespans[i][LIFESPAN.command]]));
        columns.push({...nameColumn("command", row => commands.get(row)), draw: row =>
            html("td.name.command", {title: commands.get(row)}, html("span", {}, commands.get(row)))});
    }
    let sortedBy;
    for (const measure of measuresOf(table)) {
        columns.push(valueColumn(table, measure));
        sortedBy = measure.isSorted ? columns.at(-1) : sortedBy;
        if (measure.isCost)
            columns.push(shareColumn(table, measure));
    }
    const hasBalance = table.measures.some(measure => measure.balance);
    const footer = ["total", ...hasBalance ? ["minimum", "mean", "maximum", "imbalance"] : []]
        .map((summary, line) => html("tr", {}, columns.map((column, i) =>
            html(`td.${column.class}`, {}, i === 0 ? summary : column.summaries?.[line]))));
    const legend = table.legend.map(line => line.replace("+-", "±"));
    return sortableTable({columns, rows: table.rows, sortedBy, footer, legend});
}

// The filter stays when the tab changes. makeTable(view) gives a sortableTable().
function tablesSection(id, title, views, makeTable = view => reportTable(view.name)) {
    const body = html("div");
    let current, words = [];
    const choice = tabs(views, body, view => {
        current = view.table ??= makeTable(view);
        current.filter(words);
        return current.element;
    });
    return section(id, title, [views.length > 1 && choice, filterBox(typed => current.filter(words = typed))], body);
}
