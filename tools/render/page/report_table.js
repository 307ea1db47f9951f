// A table of a report: its columns, where its names lead, and its totals.

// A row of totals. A measure that is no sum of its rows, such as wall time, has none.
function sumOfRows(table, rows) {
    const total = table.fields.map(() => "");
    for (const {index, adds} of measuresOf(table)) {
        const known = rows.filter(row => !Number.isNaN(numberIn(row[index])));
        const isMarked = mark => known.some(row => row[index][1]?.includes(mark));
        const marks = (known.length < rows.length || isMarked(">") ? ">" : "") + (isMarked("~") ? "~" : "");
        total.push(rows.length === 1 ? rows[0][index] : !adds || known.length === 0 ? null
            : [known.reduce((sum, row) => sum + numberIn(row[index]), 0), marks, null]);
    }
    return total;
}

function valueColumn(table, measure) {
    const {title, unit, index, balance} = measure;
    const number = row => numberIn(row[index]);
    const most = largest(table.rows, number);
    const words = cell => [cellWords(cell, unit, columnSize(most, unit)),
        errorWords(cell) && html("small", {}, errorWords(cell))];
    return {
        title, subtitle: repeatWords(table, measure), class: "number", number,
        draw: (row, isSorted) => Number.isNaN(number(row))
            ? html("td.number.absent", {}, words(row[index]))
            : html(isSorted ? "td.number.sorted" : "td.number", {}, words(row[index]),
                bar(number(row) / most)),
        total: row => words(row[index]),
        balance: balance?.map((value, i) => i < 3 ? words(value) : `${grouped(100 * value, 1)}%`),
    };
}

function shareColumn(table, {index}) {
    const number = row => numberIn(row[index]) / numberIn(table.total[index]);
    const most = largest(table.rows, number);
    const draw = (row, hasBar) => Number.isFinite(number(row)) && html("div", {},
        html("span", {}, `${grouped(100 * number(row), 1)}%`), hasBar && bar(number(row) / most));
    return {title: "share", class: "share", number, draw: row => html("td.share", {}, draw(row, true)),
        total: row => row !== table.total && draw(row, false)};
}

// A test or a program leads to what is in it, a process to the tree, and a function to its callers.
function fieldColumn(table, field, i, programOf) {
    const scope = scopeOfField(table, field);
    const leads = {
        pid: (row, content) => programOf && sectionLink("timeline", {"timeline.process": programOf(row)}, content),
        symbol: (row, content) => callersLink(row[i], content,
            {"flames.view": numberIn(row[measuresOf(table).find(({isCost}) => isCost).index]) > 0 ? "bottom-up" : "top-down"}),
    };
    return nameColumn(field, row => row[i], {
        lead: scope ? (row, content) => scopeLink(scope.key, scope.nameOf(row), content) : leads[field],
        reason: row => row[table.fields.length + table.measures.length],
    });
}

function reportFooter(table, columns, matches) {
    const line = (title, words) => html("tr", {}, columns.map((column, i) =>
        html(`td.${column.class}`, {}, i === 0 ? title : words(column))));
    const sum = matches && sumOfRows(table, matches), ofAll = matches ? " of all" : "";
    const balances = columns.some(column => column.balance) ? ["minimum", "mean", "maximum", "imbalance"] : [];
    return [...matches?.length ? [line("total of matches", column => column.total?.(sum))] : [],
        line(`total${ofAll}`, column => column.total?.(table.total)),
        ...balances.map((title, i) => line(title + ofAll, column => column.balance?.[i]))];
}

function reportTable(table) {
    const programs = table.programs && new Map(table.rows.map((row, i) => [row, table.programs[i]]));
    const programOf = programs && (row => programs.get(row));
    const columns = table.fields.map((field, i) => fieldColumn(table, field, i, programOf));
    if (programs)
        columns.push(nameColumn("command", row => data("process-lifespans")[programOf(row)][LIFESPAN.command],
            {kind: "name.command"}));
    let sortedBy;
    for (const measure of measuresOf(table)) {
        columns.push(valueColumn(table, measure));
        sortedBy = measure.isSorted ? columns.at(-1) : sortedBy;
        if (measure.isCost)
            columns.push(shareColumn(table, measure));
    }
    const legend = table.legend.map(line => line.replace("+-", "±").replace(/; --sort .*/, ""));
    if (table.repeats < data("total").repeats)
        legend.unshift("These are not means: each row is of one repeat");
    return {columns, rows: table.rows, sortedBy, legend, footer: matches => reportFooter(table, columns, matches),
        otherText: programs && (row => programSearchText(programOf(row)))};
}

// Within a scope, only the views that it has.
function reportTablesSection(id, title, views = [], scope) {
    const shown = views.filter(({name}) => !scope || name === "process" || scope.views.includes(name))
        .map(view => ({...view, title: keyWords(view.title)}));
    return shown.length > 0 && tablesSection(id, title, shown, ({name}) => reportTable(scopedTable(name, scope)));
}
