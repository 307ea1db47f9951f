// The page from top to bottom.

function listed(set, plural) {
    const names = Object.keys(set).sort(collator.compare);
    return names.length > 3 ? `${grouped(names.length)} ${plural}` : names.join(", ");
}

function originWords(origin) {
    const date = new Date(origin.dateMs || NaN);
    return [listed(origin.hosts, "hosts"), listed(origin.cpuModels, "CPU models"),
        date.getTime() && `${date.toISOString().slice(0, 16).replace("T", " ")} UTC`];
}

function facts(...words) {
    return html("p.facts", {}, words.flat().filter(Boolean).map(fact => html("span", {}, fact)));
}

// `notes` tells of each text whether it is a gap.
function notesSection(notes, wantsGaps, title) {
    const items = Object.keys(notes).filter(text => notes[text] === wantsGaps)
        .map(text => html("li", {}, text));
    return items.length > 0 && section(wantsGaps ? "gaps" : "notes", title, null, html("ul", {}, items));
}

function tile(title, figure, remark, kind = "plain") {
    return html(`div.tile.${kind}`, {}, html("dt", {}, title), html("dd", {}, figure),
        html("dd.remark", {}, remark));
}

function totals() {
    const table = data("total");
    return html("dl.tiles", {id: "totals"}, measuresOf(table).map(({title, unit, index}) => {
        const cell = table.total[index], isLong = unit === "count" && numberIn(cell) >= 1e6;
        return tile(title, cellWords(cell, unit, undefined, isLong ? brief : exact),
            [isLong && cellWords(cell, unit), errorWords(cell)].filter(Boolean).join(" "));
    }));
}

function reportPage({headline, origin, notes, sections}) {
    const commands = listed(origin.commands, "commands");
    return {
        title: commands || headline,
        heading: [html("h1", {}, commands ? html("code", {}, commands) : headline),
            facts(commands && headline, originWords(origin))],
        content: [
            notesSection(notes, true, "Gaps in the data"),
            totals(),
            sections.tables && tablesSection("tables", "Breakdown", sections.tables),
            sections.balance && balanceSection(sections.balance),
            timelineSection(sections.timeline),
            sections.intervals && intervalsSection(sections.intervals),
            sections.topology && topologySection(sections.topology),
            flamesSection(false),
            sections.symbols && tablesSection("symbols", "Hot code", sections.symbols),
            notesSection(notes, false, "Notes"),
        ],
    };
}

function comparisonPage(comparison) {
    const {headline, means, method, passed, notes, verdicts} = comparison;
    const side = name => facts(html("b", {}, name.toUpperCase()),
        listed(comparison[name].commands, "commands"), originWords(comparison[name]));
    return {
        title: headline,
        heading: [html(passed ? "h1" : "h1.bad", {}, headline), side("base"), side("new"),
            facts(means, method)],
        content: [
            notesSection(notes, true, "Warnings"),
            html("dl.tiles", {id: "totals"}, verdicts.filter(verdict => verdict.count > 0)
                .map(verdict => tile(verdict.name, grouped(verdict.count), "", toneOf(verdict)))),
            changesSection(comparison),
            flamesSection(true),
            notesSection(notes, false, "Notes"),
        ],
    };
}

function showPage({title, heading, content}) {
    const main = html("main", {}, html("header", {}, heading), content,
        facts("Commands' arguments can hold secrets. Check those in this file before you share it."));
    const links = [...main.querySelectorAll("section")].map(part =>
        html("a", {href: `#${part.id}`}, part.querySelector("h2").textContent));
    const mark = html("span.mark", {}, html("i"), html("i"), html("i"));
    document.title = `${title} · pretally`;
    document.body.prepend(html("nav", {}, html("div", {}, html("b", {}, mark, "pretally"), links)),
        main, tooltip);
}

showPage(data("report") ? reportPage(data("report")) : comparisonPage(data("comparison")));
