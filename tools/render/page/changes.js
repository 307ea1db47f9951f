// The changes of a comparison, each with its confidence interval on one common axis.

// One wild change must not flatten the others: it is drawn as an arrow at the edge.
const WIDEST_RISE = 1;

function toneOf({name, fails}) {
    return fails ? "bad" : {better: "good", uncertain: "doubtful"}[name] ?? "plain";
}

function changeAxis(changes) {
    const reach = valueOf => Math.min(1.1 * largest(changes, valueOf), WIDEST_RISE);
    const high = Math.max(reach(change => Math.max(change.high ?? change.change ?? 0,
        1.5 * change.threshold || 0)), 0.01);
    const low = -Math.max(reach(change => -(change.low ?? change.change)), high / 4);
    const step = roundUp((high - low) / 6), ticks = [];
    for (let i = Math.ceil(low / step); i * step <= high; i++)
        ticks.push(i * step);
    const placeOf = fraction => (Math.min(Math.max(fraction, low), high) - low) / (high - low);
    return {high, ticks, placeOf};
}

function intervalPlot(change, tone, {high, placeOf}) {
    const stretch = (from, to) =>
        ({style: {left: percent(placeOf(from)), width: percent(placeOf(to) - placeOf(from))}});
    const mean = change.fromZero ? Infinity : change.change;
    return html(`td.plot.${tone}`, {}, change.why ?? (mean !== undefined && html("div", {},
        html("i.allowed", stretch(0, change.threshold ?? 0)),
        "low" in change && html("i.interval", stretch(change.low, change.high ?? Infinity)),
        html(mean > high ? "i.mean.beyond" : "i.mean", {style: {left: percent(placeOf(mean))}}))));
}

function causesList({causes, unit}) {
    return (causes?.list.length > 0 || causes?.remark) && html("div.causes", {},
        causes.list.map(({words, callers, gain, part}) => [
            bar(part),
            html("span.number", {}, `${grouped(100 * part)}% of the rise`),
            html("span.number", {}, `+${cellWords(gain, unit, gain)}`),
            html("code", {}, words),
            callers.length > 0 && html("p.callers", {}, "called by ", html("code", {}, callers.join(" ‹ ")))]),
        causes.remark && html("p.absent", {}, causes.remark));
}

function rowName({keys}) {
    return keys.join(" / ");
}

function changesTable({fields, verdicts, confidence, repeats}, changes, isScoped) {
    const tones = new Map(verdicts.map(verdict => [verdict.name, toneOf(verdict)]));
    const scale = changeAxis(changes);
    const rise = change => change.fromZero ? Infinity : change.change ?? NaN;
    const amount = side => ({title: side, subtitle: repeatWords({repeats: repeats[side]}, {overRepeats: "mean"}),
        class: "number", number: change => change[side] ?? NaN,
        draw: change => html("td.number", {},
            cellWords(change[side] ?? null, change.unit, change.base ?? change.new))});
    const columns = [
        ...fields.map((field, i) => nameColumn(field, change => change.keys[i],
            {lead: (change, content) => !isScoped && scopeLink("row", rowName(change), content)})),
        nameColumn("event", change => change.event),
        {title: "verdict", class: "name", name: change => change.verdict, draw: change =>
            html("td", {}, html(`span.verdict.${tones.get(change.verdict)}`, {}, change.verdict))},
        amount("base"),
        amount("new"),
        {title: "change", class: "number", number: rise, draw: change =>
            html(`td.number.change.${tones.get(change.verdict)}`, {},
                change.fromZero ? "from 0" : "change" in change && changeWords(change.change))},
        {title: `${100 * confidence}% interval`, class: "number", number: change => change.low ?? NaN,
            draw: change => html("td.number.absent", {}, change.isExact ? "exact" : "low" in change && "high" in change &&
                `${changeWords(change.low)} to ${changeWords(change.high)}`)},
        {title: "against the threshold", class: "plot", number: change => rise(change) - change.threshold,
            draw: change => intervalPlot(change, tones.get(change.verdict), scale)},
    ];
    const ticks = scale.ticks.map(tick => html("span", {style: {left: percent(scale.placeOf(tick))}},
        tick ? signed(tick).replace(".0%", "%") : "0"));
    const footer = () => [html("tr", {}, html("td", {colspan: columns.length - 1}, "\u00a0"),
        html("td.plot", {}, html("div", {}, ticks)))];
    const legend = ["The dot is the change, the bar its interval, and the grey band the rise that is allowed"];
    return {columns, rows: changes, footer, legend, pageRows: 25, details: causesList,
        otherText: ({causes}) => causes?.list.map(({words, callers}) => [words, ...callers].join(" ")).join(" ")};
}

function changesSection(comparison, changes, isScoped) {
    const events = groupBy(changes, change => change.event);
    const views = [["all", changes], ...events.size > 1 && !isScoped ? events : []]
        .map(([title, rows]) => ({title, rows}));
    return changes.length > 0 &&
        tablesSection("changes", "Changes", views, view => changesTable(comparison, view.rows, isScoped));
}

// The "programs" or the "functions" of a change, on both sides; null if it has none.
function contentsOf(change, id) {
    const packed = data("contents")?.[data("changes").indexOf(change)][["programs", "functions"].indexOf(id)];
    if (!packed)
        return null;
    const [measure, unit, count, list] = packed;
    return {measure, unit, count, list: list.map(([name, module, base, fresh]) => ({name, module, base, new: fresh}))};
}

// Those of a worse change are in the order of their gain, and the others in that of their size.
function contentsTable(field, {measure, unit, list, count}, isWorse, graphed) {
    const size = columnSize(largest(list, part => Math.max(part.base, part.new)), unit);
    const gain = part => (part.new ?? NaN) - (part.base ?? NaN), most = largest(list, part => Math.abs(gain(part)));
    const amount = side => ({title: side, class: "number", number: part => part[side] ?? NaN,
        draw: part => html("td.number", {}, cellWords(part[side], unit, size))});
    const change = {title: "change", class: "number", number: gain, draw: part =>
        html("td.number.sorted", {}, Number.isNaN(gain(part)) ? "–"
            : [signedAmount(gain(part), unit, size), bar(Math.abs(gain(part)) / most)])};
    const columns = [nameColumn(field, part => part.name ?? (field === "exe" ? "(none)" : UNKNOWN),
        {lead: ({name}, content) => field === "symbol" && graphed && name && callersLink(name, content, {"flames.change": graphed.keys[0]})}),
        ...field === "symbol" ? [nameColumn("module", part => part.module ?? UNKNOWN)] : [], amount("base"), amount("new"), change];
    const isExact = measure.endsWith(":sim");
    const legend = [`${measure} in one repeat${field === "symbol" && !isExact ? ", estimated from samples" : ""}`,
        `these changes have no verdict${isExact ? "" : ", and small ones may be noise"}`,
        count > list.length && `the largest ${list.length} of ${grouped(count)}`];
    return {columns, rows: list, sortedBy: isWorse ? change : undefined, legend: legend.filter(Boolean)};
}

function contentsSection(id, title, field, changes) {
    const views = changes.map(change => ({title: change.event, change, contents: contentsOf(change, id)}))
        .filter(view => view.contents);
    const partOf = change => data("calls").parts.find(part => data("changes")[part.change] === change);
    return views.length > 0 && tablesSection(id, title, views, ({change, contents}) =>
        contentsTable(field, contents, change.verdict === "worse",
            partOf(change) ?? changes.map(partOf).find(Boolean)));
}
