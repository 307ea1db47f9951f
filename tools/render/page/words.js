// Numbers as people read them.

const SCALES = {
    time: [[1e9, " s"], [1e6, " ms"], [1e3, " µs"]],
    bytes: [[2 ** 30, " GiB"], [2 ** 20, " MiB"], [2 ** 10, " KiB"]],
    count: [[1e12, " T"], [1e9, " G"], [1e6, " M"], [1e3, " k"], [1, ""]],
};
const decimalFormats = [0, 1, 2].map(digits => new Intl.NumberFormat("en-US",
    {minimumFractionDigits: digits, maximumFractionDigits: digits}));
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
// that would show one as 0.
function exact(value, unit, size = value) {
    if (unit === "count")
        return grouped(value);
    if (unit === "fraction")
        return `${grouped(100 * value, 2)}%`;
    if (unit === "ratio")
        return value !== 0 && Math.abs(value) < 0.005 ? value.toPrecision(2) : grouped(value, 2);
    const decimals = unit === "time" ? 2 : 1;
    const wouldVanish = value !== 0 && Math.abs(value) * 10 ** decimals < scaleFor(unit, size)[0];
    const [factor, suffix] = scaleFor(unit, wouldVanish ? value : size);
    return grouped(value / factor, decimals) + suffix;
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
    return `${fraction < 0 ? "−" : "+"}${grouped(Math.abs(100 * fraction), 1)}%`;
}

function valuePairs(table, row) {
    return measuresOf(table).map(({title, unit, index}) => [title, cellWords(row[index], unit)]);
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
