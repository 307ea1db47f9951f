// A chart for each event over time, stacked by program.

const MOST_COLUMNS = 120;

// Rows are keyed by the end of their interval, in seconds.
function intervalLayout(table) {
    const time = table.fields.indexOf("interval");
    const rows = table.rows.filter(row => typeof row[time] === "number");
    const endOf = row => Math.round(row[time] * 1e6);
    const divisor = (a, b) => b ? divisor(b, a % b) : a;
    const interval = rows.reduce((so_far, row) => divisor(so_far, endOf(row)), 0);
    const last = largest(rows, endOf);
    const first = rows.reduce((least, row) => Math.min(least, endOf(row)), last) - interval;
    const width = interval * Math.ceil((last - first) / interval / MOST_COLUMNS);
    const count = Math.ceil((last - first) / width);
    return {rows, first, width, count, columnOf: row => Math.ceil((endOf(row) - first) / width) - 1};
}

// For each program with a colour, and for the others together: the sum in each column.
function intervalSeries(table, layout, measure) {
    const exe = table.fields.indexOf("exe");
    const series = new Map([...programColours(), [null, OTHER_COLOUR]].map(([name, colour]) =>
        [name, {name: name ?? "others", colour, sums: new Float64Array(layout.count)}]));
    for (const row of layout.rows)
        (series.get(row[exe]) ?? series.get(null)).sums[layout.columnOf(row)] +=
            numberIn(row[measure.index]) || 0;
    return [...series.values()].filter(({sums}) => sums.some(Boolean));
}

// The columns in which some count is absent, or only a lower bound.
function lackingColumns(layout, measure) {
    const lacks = cell => cell === "lost" || (Array.isArray(cell) && cell[1].includes(">"));
    return new Set(layout.rows.filter(row => lacks(row[measure.index])).map(layout.columnOf));
}

function intervalChart(table, layout, measure) {
    const {first, width, count} = layout;
    const series = intervalSeries(table, layout, measure);
    const totals = new Float64Array(count);
    const paths = series.map(({colour, sums}) => {
        const boxes = Array.from(sums, (sum, i) => {
            totals[i] += sum;
            return sum ? `M${i + 0.06} ${-totals[i]}h.88v${sum}h-.88Z` : "";
        });
        return svg("path", {d: boxes.join(""), style: {fill: colour}});
    });
    const most = largest(totals, total => total);
    const top = 2 * Math.max(Math.min(roundUp(most / 2), roundUp(most / 3) * 1.5), 1);
    const lacking = lackingColumns(layout, measure);
    if (lacking.size > 0)
        paths.unshift(svg("path", {class: "lacking",
            d: [...lacking].map(i => `M${i} ${-top}h1v${top}h-1Z`).join("")}));
    const describe = i => {
        const [begin, end] = [i, i + 1].map(edge => exact((first + edge * width) * 1000, "time"));
        return {title: `${begin} to ${end}`, pairs: [...series.filter(({sums}) => sums[i])
            .map(({name, colour, sums}) => [swatch(name, colour), exact(sums[i], measure.unit)]),
        [lacking.has(i) ? "at least" : "total", exact(totals[i], measure.unit)]]};
    };
    const cursor = svg("rect", {class: "cursor", y: -top, width: 1, height: top});
    const chart = svg("svg", {
        viewBox: `0 ${-top} ${count} ${top}`, preserveAspectRatio: "none",
        ...withTooltip(event => {
            const box = chart.getBoundingClientRect();
            return describe(clamp(Math.floor((event.clientX - box.left) / box.width * count), 0, count - 1));
        }),
        ...withKeyedTooltip(`${measure.title} over time`, count, i => {
            const box = chart.getBoundingClientRect();
            cursor.setAttribute("x", i);
            return {description: describe(i), x: box.left + (i + 0.5) / count * box.width, y: box.top};
        }),
    }, paths, cursor);
    const overRepeats = repeatWords(table, measure);
    return html("figure.chart", {},
        html("figcaption", {}, html("b", {}, measure.title), ` in each ${brief(width * 1000, "time")}`,
            overRepeats && `, the ${overRepeats} repeats`, lacking.size > 0 && "; shaded where counts are missing"),
        html("div.scale", {}, [top, top / 2, 0].map(value =>
            html("span", {}, brief(value, measure.unit)))),
        chart, axis(timeTicks(first, first + count * width, 6)));
}

function intervalsSection([{name}]) {
    const table = tableData(name), layout = intervalLayout(table);
    const events = measuresOf(table).filter(measure =>
        (measure.isEvent || measure.isCost) && numberIn(table.total[measure.index]) > 0);
    const programs = new Set(layout.rows.map(row => row[table.fields.indexOf("exe")]));
    return events.length > 0 && layout.rows.length > 0 &&
        section("intervals", "Over time", programLegend(programs),
            html("div.charts", {}, events.map(measure => intervalChart(table, layout, measure))));
}
