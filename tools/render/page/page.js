// The page from top to bottom.

const MOST_FAILURES = 3;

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

// `row` has the figures, in the columns of the table.
function totals(table, row) {
    return html("dl.tiles", {id: "totals"}, measuresOf(table).map(measure => {
        const {title, unit, index} = measure;
        const cell = row[index], isLong = unit === "count" && numberIn(cell) >= 1e6;
        return tile(title, cellWords(cell, unit, undefined, isLong ? brief : exact),
            [isLong && cellWords(cell, unit), errorWords(cell), repeatWords(table, measure)].filter(Boolean).join(" · "));
    }));
}

function failures(lines) {
    return lines.length > 0 && html("div.failures.bad", {id: "failures", role: "alert"},
        lines.slice(0, MOST_FAILURES).map(line => html("p", {}, line)),
        lines.length > MOST_FAILURES && html("p", {}, `and ${grouped(lines.length - MOST_FAILURES)} more`));
}

// Without `run`, the commands are the processes that have no parent in the records.
function failedRoots() {
    const lifespans = data("process-lifespans");
    return allProcesses().filter(({parent, last}) => !parent && lifespans[last][LIFESPAN.wentWrong] &&
        /^(status|signal) /.test(lifespans[last][LIFESPAN.ending])).map(({last}) =>
        sectionLink("timeline", {"timeline.process": last},
            `A command failed with ${lifespans[last][LIFESPAN.ending]}: ${lifespans[last][LIFESPAN.command]}`));
}

function reportPage({headline, origin, notes, sections}) {
    const commands = listed(origin.commands, "commands"), scope = chosenScope();
    return {
        title: scope?.name ?? (commands || headline),
        heading: [html("h1", {}, commands ? html("code", {}, commands) : headline),
            facts(commands && headline, originWords(origin))],
        content: [
            failures(commands ? origin.failures : failedRoots()),
            notesSection(notes, true, "Gaps in the data"),
            scope && scopeBanner(scope.key, scope.name),
            scope ? totals(data(scope.key), data(`${scope.key}-rows`)[scope.index]) : totals(data("total"), data("total").total),
            reportTablesSection("tables", "Breakdown", scope ? sections.inner : sections.tables, scope),
            !scope && sections.balance && balanceSection(sections.balance),
            timelineSection(scope),
            !scope && sections.intervals && intervalsSection(sections.intervals),
            !scope && sections.topology && topologySection(sections.topology),
            flamesSection(false, scope && (part => part.keys[data("calls").fields.indexOf(scope.key)] === scope.name)),
            reportTablesSection("symbols", "Hot code", sections.symbols, scope),
            notesSection(notes, false, "Notes"),
        ],
    };
}

function comparisonPage(comparison) {
    const {headline, means, method, passed, notes, verdicts, fields} = comparison;
    const side = name => facts(html("b", {}, name.toUpperCase()),
        listed(comparison[name].commands, "commands"), originWords(comparison[name]));
    // Commands that are compared as wholes have one row, without a name.
    const name = askedScope()?.[1] ?? "", ofRow = data("changes").filter(change => rowName(change) === name);
    const isScoped = ofRow.length > 0 && name !== "";
    return {
        title: isScoped ? name : headline,
        heading: [html(passed ? "h1" : "h1.bad", {}, headline), side("base"), side("new"),
            facts(means, method)],
        content: [
            failures(["base", "new"].flatMap(name =>
                comparison[name].failures.map(line => `${name.toUpperCase()}: ${line}`))),
            notesSection(notes, true, "Warnings"),
            isScoped ? scopeBanner(fields.join(" / "), name)
                : html("dl.tiles", {id: "totals"}, verdicts.filter(verdict => verdict.count > 0)
                    .map(verdict => tile(verdict.name, grouped(verdict.count), "in all", toneOf(verdict)))),
            changesSection(comparison, isScoped ? ofRow : data("changes"), isScoped),
            contentsSection("programs", "Programs", "exe", ofRow),
            flamesSection(true, isScoped && (part => ofRow.includes(data("changes")[part.change]))),
            contentsSection("functions", "Hot code", "symbol", ofRow),
            notesSection(notes, false, "Notes"),
        ],
    };
}

function goTo(id) {
    const part = document.getElementById(id);
    (part?.querySelector(".viewport, .flames") ?? part)?.focus({preventScroll: true});
    part?.scrollIntoView();
}

// The page is made anew from its address.
function showPage() {
    readAddress();
    const {title, heading, content} = data("report") ? reportPage(data("report")) : comparisonPage(data("comparison"));
    const main = html("main", {}, html("header", {}, heading), content,
        facts("Commands' arguments can hold secrets. Check those in this file before you share it."));
    const links = [...main.querySelectorAll("section")].map(part => html("a", {href: `#at=${part.id}`, onclick: event => {
        event.preventDefault();
        setting("at").set(part.id);
        goTo(part.id);
    }}, part.querySelector("h2").textContent));
    const mark = html("span.mark", {}, html("i"), html("i"), html("i"));
    document.title = `${title} · pretally`;
    hideTooltip();
    document.querySelectorAll("nav, main").forEach(old => old.remove());
    document.body.prepend(html("nav", {}, html("div", {}, html("b", {}, mark, "pretally"), links)), main, tooltip);
}

// After the sections' own microtasks, which give them their height.
function showAskedSection() {
    queueMicrotask(() => goTo(setting("at").get() || (askedScope() ? "scope" : location.hash.slice(1))));
}

addEventListener("popstate", showPage);
addEventListener("followed", () => showAskedSection(showPage()));
showPage();
// A reload returns to where the reader was.
if (performance.getEntriesByType("navigation")[0]?.type === "navigate")
    showAskedSection();
