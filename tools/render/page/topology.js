// A heat map: each CPU is a tile, inside its core and the wider parts of its machine.

const PLACE = {host: 0, socket: 1, die: 2, node: 3, cache: 4, cluster: 5, core: 6, cpu: 7, row: 8};
const MOST_HOSTS = 64;

// From the widest. A level says nothing where it divides no more finely than the one around it, or
// already as finely as the cores do.
function tellingLevels(places) {
    const countAt = name => groupBy(places, place => `${place[PLACE.host]} ${place[PLACE[name]]}`).size;
    const levels = countAt("host") > 1 ? ["host", "socket"] : ["socket"];
    for (const name of ["die", "node", "cache", "cluster"].sort((a, b) => countAt(a) - countAt(b)))
        if (countAt(name) > countAt(levels.at(-1)) && countAt(name) < countAt("core"))
            levels.push(name);
    return levels;
}

function heatMap(table, places, measure) {
    const rowOf = place => table.rows[place[PLACE.row]];
    const valueOf = place => numberIn(rowOf(place)?.[measure.index]);
    const sumOf = members => members.reduce((sum, place) => sum + (valueOf(place) || 0), 0);
    const hosts = [...groupBy(places, place => place[PLACE.host]).values()];
    const shown = hosts.length > MOST_HOSTS
        ? hosts.sort((a, b) => sumOf(b) - sumOf(a)).slice(0, MOST_HOSTS).flat() : places;
    const most = largest(shown, valueOf), all = numberIn(table.total[measure.index]);
    const unplaced = all - sumOf(places);
    const share = sum => all ? `${grouped(100 * sum / all, 1)}%` : "";

    const describe = place => ({title: `CPU ${place[PLACE.cpu]} · ${place[PLACE.core]}`,
        pairs: rowOf(place) ? valuePairs(table, rowOf(place)) : []});
    const inOrder = [];
    const tile = place => {
        inOrder.push(place);
        const value = valueOf(place), heat = value / most || 0;
        return html(heat > 0.65 ? "div.cpu.hot" : "div.cpu", {
            style: {"--heat": percent(heat)},
            ...withTooltip(() => describe(place)),
        }, html("small", {}, place[PLACE.cpu]), Number.isNaN(value)
            ? html("span.absent", {}, rowOf(place) ? "–" : "none") : html("b", {}, brief(value, measure.unit)));
    };
    const boxes = (within, [level = "core", ...inner]) => [...groupBy(within, place => place[PLACE[level]])]
        .map(([label, members]) => level === "core" ? html("div.core", {}, members.map(tile))
            : html("div.domain", {},
                html("div.caption", {}, html("span", {}, `${level} `, html("b", {}, label)),
                    measure.isEvent && html("span", {}, share(sumOf(members)))),
                html("div.members", {}, boxes(members, inner))));
    const remarks = [
        hosts.length > MOST_HOSTS && `The busiest ${MOST_HOSTS} of ${grouped(hosts.length)} hosts.`,
        measure.isEvent && unplaced >= 0.0005 * all && `${share(unplaced)} was counted on no known CPU.`,
        repeatWords(table, measure) && `Each figure is the ${repeatWords(table, measure)} repeats.`,
    ];
    const map = html("div.members", withKeyedTooltip("The CPUs", shown.length, i => {
        const current = map.querySelectorAll(".cpu")[i];
        map.querySelector(".current")?.classList.remove("current");
        current.classList.add("current");
        current.scrollIntoView({block: "nearest"});
        const {left, bottom} = current.getBoundingClientRect();
        return {description: describe(inOrder[i]), x: left, y: bottom};
    }), boxes(shown, tellingLevels(shown)));
    return html("div.map", {}, map,
        html("div.below", {}, html("span.hint", {}, remarks.filter(Boolean).join(" ")),
            html("div.ramp", {}, "0", html("i"), brief(most, measure.unit))));
}

function topologySection([{name}]) {
    const table = tableData(name), places = data(`${name}-places`), body = html("div");
    const measures = measuresOf(table).filter(measure =>
        measure.isEvent || measure.unit === "ratio" || measure.unit === "fraction")
        .filter(({index}) => table.rows.some(row => numberIn(row[index]) > 0));
    return measures.length > 0 && section("topology", "Topology",
        tabs(setting("topology.tab"), measures, measure => body.replaceChildren(heatMap(table, places, measure)),
            measures.find(measure => measure.isCost)), body);
}
