// A scope is one row of a table, such as a test. The page then shows only what is in it.

// Each is {key, fields, views}; see page_scopes.h.
function scopeKinds() {
    return data("report")?.scopes ?? [];
}

// A program's own marks are among the tests.
function keyWords(key) {
    return key === "test" && data("report")?.hasRegions ? "test or region" : key;
}

function scopeLink(key, name, ...children) {
    return link({in: `${key}:${name}`}, () => false, ...children);
}

// [key, name] from the address, or null.
function askedScope() {
    return setting("in").get().match(/^([^:]*):(.*)$/s)?.slice(1) ?? null;
}

// The kind of scope that the table's field leads to, and the name of a row's.
function scopeOfField(table, field) {
    const kind = scopeKinds().find(({fields}) =>
        fields[0] === field && fields.every(name => table.fields.includes(name)));
    return kind && {key: kind.key,
        nameOf: row => kind.fields.map(name => row[table.fields.indexOf(name)]).join(" ")};
}

// Null if the address names none that the records have.
function chosenScope() {
    const [key, name] = askedScope() ?? [];
    const kind = scopeKinds().find(kind => kind.key === key);
    const index = kind ? data(`${key}-names`).indexOf(name) : -1;
    return index < 0 ? null : {...kind, name, index};
}

// A member is the index of a program, or [index, its row within the scope] if it is in others too.
function memberIndex(member) {
    return Array.isArray(member) ? member[0] : member;
}

function membersOf(scope) {
    return data(`${scope.key}-members`)[scope.index];
}

// For each program, its [key, name] in every kind of scope.
const scopesOfPrograms = once(() => {
    const scopes = data("process-lifespans").map(() => []);
    for (const {key} of scopeKinds().filter(({key}) => key !== "exe"))
        data(`${key}-names`).forEach((name, i) => {
            const pair = [key, name];
            data(`${key}-members`)[i].forEach(member => scopes[memberIndex(member)].push(pair));
        });
    return scopes;
});

// What a filter finds a program by, beside its row.
function programSearchText(index) {
    return [data("process-lifespans")[index][LIFESPAN.command],
        ...scopesOfPrograms()[index].map(([, name]) => name)].join(" ");
}

// A table as tableData() gives it. That of the processes has `programs`, the index of each row's.
function scopedTable(name, scope) {
    if (name === "process") {
        const table = tableData(name), members = scope ? membersOf(scope) : [...table.rows.keys()];
        const rows = members.map(member => Array.isArray(member) ? member[1] : table.rows[member]);
        return {...table, rows, programs: members.map(memberIndex), total: scope ? sumOfRows(table, rows) : table.total};
    }
    if (!scope)
        return tableData(name);
    const table = data(`${scope.key}-in-${name}`), [total, count, rows] = data(`${scope.key}-in-${name}-groups`)[scope.index];
    const cut = count > rows.length ? [`The first ${rows.length} of ${grouped(count)} rows; the total is of all`] : [];
    const measures = table.measures.map(measure => ({...measure, isSorted: measure.isCost}));
    return {...table, measures, total, rows, legend: [...cut, ...table.legend]};
}

function scopeBanner(key, name) {
    return html("div.scope", {id: "scope", tabindex: -1},
        html("p", {}, html("span.hint", {}, `Only what is in the ${keyWords(key)}`), html("code", {}, name)),
        link({}, () => false, "Show everything"));
}
