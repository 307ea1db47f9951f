// A heat map: each CPU is a tile, inside its core, cluster, die, socket and host.

const MOST_HOSTS = 64;

// A level says nothing where it divides no more finely than the one around it, or already as finely
// as the cores do.
function tellingLevels(table, rows) {
    const place = name => table.fields.indexOf(name);
    const countAt = name => new Set(rows.map(row => `${row[place("host")]} ${row[place(name)]}`)).size;
    const levels = ["host", "socket"].filter(name => place(name) >= 0);
    for (const name of ["die", "cluster"])
        if (countAt(name) > countAt(levels.at(-1)) && countAt(name) < countAt("core"))
            levels.push(name);
    return levels.map(name => ({name, index: place(name)}));
}

function heatMap(table, measure) {
    const [host, core, cpu] = ["host", "core", "cpu"].map(name => table.fields.indexOf(name));
    const valueOf = row => numberIn(row[measure.index]);
    const sumOf = rows => rows.reduce((sum, row) => sum + (valueOf(row) || 0), 0);
    const placed = table.rows.filter(row => typeof row[cpu] === "number");
    const hosts = [...groupBy(placed, row => row[host]).values()];
    const shown = hosts.length > MOST_HOSTS
        ? hosts.sort((a, b) => sumOf(b) - sumOf(a)).slice(0, MOST_HOSTS).flat() : placed;
    const most = largest(shown, valueOf), all = sumOf(table.rows), unplaced = all - sumOf(placed);
    const share = sum => all ? `${grouped(100 * sum / all, 1)}%` : "";

    const tile = row => {
        const heat = valueOf(row) / most || 0;
        return html(heat > 0.55 ? "div.cpu.hot" : "div.cpu", {
            style: {"--heat": percent(heat)},
            ...withTooltip(() => ({title: `CPU ${row[cpu]} · ${row[core]}`, pairs: valuePairs(table, row)})),
        }, html("small", {}, row[cpu]),
        html("b", {}, Number.isNaN(valueOf(row)) ? "–" : brief(valueOf(row), measure.unit)));
    };
    const boxes = (rows, [level, ...inner]) => [...groupBy(rows, row => row[level?.index ?? core])]
        .map(([label, members]) => !level ? html("div.core", {}, members.map(tile))
            : html(`div.domain.${level.name}`, {},
                html("div.caption", {}, html("span", {}, `${level.name} `, html("b", {}, label)),
                    measure.isEvent && html("span", {}, share(sumOf(members)))),
                html("div.members", {}, boxes(members, inner))));
    const remarks = [
        hosts.length > MOST_HOSTS && `The busiest ${MOST_HOSTS} of ${grouped(hosts.length)} hosts.`,
        measure.isEvent && unplaced > 0 && `${share(unplaced)} was counted on no known CPU.`,
    ];
    return html("div.map", {}, html("div.members", {}, boxes(shown, tellingLevels(table, shown))),
        html("div.below", {}, html("span.hint", {}, remarks.filter(Boolean).join(" ")),
            html("div.ramp", {}, "0", html("i"), brief(most, measure.unit))));
}

function topologySection([{name}]) {
    const table = tableData(name), body = html("div");
    const measures = measuresOf(table).filter(measure =>
        measure.isEvent || measure.unit === "ratio" || measure.unit === "fraction")
        .filter(({index}) => table.rows.some(row => numberIn(row[index]) > 0));
    return measures.length > 0 && section("topology", "Topology",
        tabs(measures, body, measure => heatMap(table, measure), measures.find(m => m.isCost)), body);
}
