// Numbers as people read them.

const UNKNOWN = "(unknown)";
const UNKNOWN_REASONS = {
    test: "programs without the shim that ended before their variables could be read",
    symbol: "code without a symbol: stripped, in the vdso, or generated at run time",
    line: "code without lines: built without -g, in the vdso, or generated at run time",
    module: "addresses in no known binary",
    other: "counts that were not split by CPU, or CPUs whose place in the machine is not known",
};
const SCALES = {
    time: [[1e9, " s"], [1e6, " ms"], [1e3, " µs"]],
    bytes: [[2 ** 30, " GiB"], [2 ** 20, " MiB"], [2 ** 10, " KiB"]],
    count: [[1e12, " T"], [1e9, " G"], [1e6, " M"], [1e3, " k"], [1, ""]],
};
const decimalFormats = [0, 1, 2].map(digits => new Intl.NumberFormat("en-US",
    {minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay: "negative"}));
const briefFormat = new Intl.NumberFormat("en-US", {maximumSignificantDigits: 3});

function grouped(number, decimals = 0) {
    return decimalFormats[decimals].format(number);
}

function counted(count, one, many) {
    return `${grouped(count)} ${count === 1 ? one : many}`;
}

function scaleFor(unit, size) {
    return SCALES[unit].find(([factor]) => Math.abs(size) >= factor) ?? SCALES[unit].at(-1);
}

// Values that share a `size` share a unit, so that a column can be compared by eye, unless
// that would leave one a single digit, or five before the point.
function exact(value, unit, size = value) {
    if (unit === "count")
        return grouped(value);
    if (unit === "fraction")
        return `${grouped(100 * value, 2)}%`;
    if (unit === "ratio")
        return value !== 0 && Math.abs(value) < 0.005 ? value.toPrecision(2) : grouped(value, 2);
    const decimals = unit === "time" ? 2 : 1, scaled = Math.abs(value) / scaleFor(unit, size)[0];
    const fits = scaled >= 0.1 && scaled < 10000;
    const [factor, suffix] = scaleFor(unit, fits ? size : value);
    return value === 0 ? "0" : grouped(value / factor, suffix === " µs" && Math.abs(value) >= 1000 ? 0 : decimals) + suffix;
}

// The `size` for a column. Seconds and GiB begin at ten of them, so that small rows keep some digits.
function columnSize(most, unit) {
    return unit === "time" && most < 1e9 ? most : most / 10;
}

// Three digits, for an axis or a tile.
function brief(value, unit, size = value) {
    if (!SCALES[unit])
        return exact(value, unit);
    const [factor, suffix] = scaleFor(unit, size);
    return value === 0 ? "0" : briefFormat.format(value / factor) + suffix;
}

function cellWords(cell, unit, size, words = exact) {
    if (cell === null || typeof cell === "string")
        return cell ?? "–";
    return (Array.isArray(cell) ? cell[1] : "") + words(numberIn(cell), unit, size);
}

function errorWords(cell) {
    return Array.isArray(cell) && cell[2] !== null && `±${grouped(100 * cell[2], 1)}%`;
}

function signed(fraction) {
    const digits = grouped(Math.abs(100 * fraction), 1);
    return `${digits === "0.0" ? "" : fraction < 0 ? "−" : "+"}${digits}%`;
}

// As in the text: a tenfold rise or more is a factor.
function changeWords(fraction) {
    return fraction < 9 ? signed(fraction) : `${grouped(1 + fraction, fraction < 99 ? 1 : 0)}x`;
}

function signedAmount(amount, unit, size, words = exact) {
    const digits = words(Math.abs(amount), unit, size);
    return `${!/[1-9]/.test(digits) ? "" : amount < 0 ? "−" : "+"}${digits}`;
}

// "mean of 5": what a figure makes of the repeats. Empty without any.
function repeatWords({repeats}, {overRepeats}) {
    return repeats > 1 && overRepeats ? `${overRepeats} of ${grouped(repeats)}` : "";
}

function valuePairs(table, row) {
    return measuresOf(table).map(measure => [
        [measure.title, repeatWords(table, measure)].filter(Boolean).join(", "),
        cellWords(row[measure.index], measure.unit)]);
}

// The least of 1, 2, 5, 10, 20... that is no less than the number.
function roundUp(number) {
    const power = 10 ** Math.floor(Math.log10(number || 1));
    return [1, 2, 5, 10].map(step => step * power).find(step => step >= number);
}

// Marks for a time axis, as [place from 0 to 1, words]; the times are in microseconds.
function timeTicks(from, to, most) {
    const step = Math.max(roundUp((to - from) / most), 1);
    const [factor, suffix] = scaleFor("time", to * 1000);
    const ticks = [];
    for (let i = Math.ceil(from / step); i * step <= to && ticks.length <= most; i++)
        ticks.push([(i * step - from) / (to - from), i ? i * step * 1000 / factor + suffix : "0"]);
    return ticks;
}

function axis(ticks) {
    return html("div.axis", {}, ticks.filter(([place]) => place < 0.96).map(([place, words]) =>
        html("span", {style: {left: percent(place)}}, words)));
}
