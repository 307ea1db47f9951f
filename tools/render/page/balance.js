// For each function or test, how evenly the ranks, hosts or threads share it.

const BALANCE = {keys: 0, members: 1, minimum: 2, mean: 3, maximum: 4, imbalance: 5, busiest: 6,
    waiting: 7, withoutWaiting: 8};

function spreadPlot(row, most) {
    const [least, mean, highest] = ["minimum", "mean", "maximum"].map(name => row[BALANCE[name]] / most);
    return html("td.plot.spread", {}, html("div", {},
        html("i.interval", {style: {left: percent(least), width: percent(highest - least)}}),
        html("i.mean", {style: {left: percent(mean)}})));
}

function balanceTable({name}) {
    const {fields, members, measure, hasWaiting, repeats, total, rows} = tableData(name), {unit} = measure;
    const most = largest(rows, row => row[BALANCE.maximum]);
    const figure = (title, index, words) => {
        const draw = row => html("td.number", {}, row[index] === null ? "–" : words(row[index]));
        return {title, class: "number", number: row => row[index] ?? NaN, draw, drawTotal: draw};
    };
    const amount = title => figure(title, BALANCE[title], value => exact(value, unit, columnSize(most, unit)));
    const share = (title, index) => figure(title, index, value => `${grouped(100 * value, 1)}%`);
    const busiest = nameColumn("busiest", row => row[BALANCE.busiest]);
    const columns = [
        ...fields.map((field, i) => {
            const scope = scopeOfField({fields}, field);
            return nameColumn(field, row => row[BALANCE.keys][i], {lead: (row, content) =>
                scope && scopeLink(scope.key, scope.nameOf(row[BALANCE.keys]), content)});
        }),
        figure(members, BALANCE.members, grouped),
        ...["minimum", "mean", "maximum"].map(amount),
        {title: "spread", class: "plot.spread", number: row => row[BALANCE.maximum] - row[BALANCE.mean],
            draw: row => spreadPlot(row, most)},
        share("imbalance", BALANCE.imbalance),
        {...busiest, drawTotal: busiest.draw},
        ...hasWaiting ? [share("waiting", BALANCE.waiting), share("without waiting", BALANCE.withoutWaiting)] : [],
    ];
    const footer = matches => total && [html("tr", {}, columns.map((column, i) =>
        column.drawTotal?.(total) ?? html("td", {}, i === 0 && (matches ? "total of all" : "total"))))];
    const overRepeats = repeatWords({repeats}, measure) && `, as the ${repeatWords({repeats}, measure)} repeats`;
    const legend = [`Figures are of ${measure.title}${overRepeats}. The bar spans the ${members}, and the dot is their mean`];
    return {columns, rows, footer, legend};
}

function balanceSection(views) {
    return tablesSection("balance", "Balance", views, balanceTable);
}
