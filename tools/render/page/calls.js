// The call tree, read from either end. A frame is {name, step, parent, amounts, own, children()},
// where `amounts` and `own` are pairs, and `step` stands for it in the address. Children are made when they are first asked for.

const TALLY = {node: 0, part: 1, amounts: 2};
const ROOT = 0;

const callTree = once(() => {
    const nodes = data("calls-nodes");
    const callers = Int32Array.from(nodes, node => node[0]);
    const firstCallees = new Int32Array(nodes.length), nextSiblings = new Int32Array(nodes.length);
    for (let node = nodes.length - 1; node > ROOT; node--) {
        nextSiblings[node] = firstCallees[callers[node]];
        firstCallees[callers[node]] = node;
    }
    return {names: data("calls-names"), nameIndexes: Int32Array.from(nodes, node => node[1]),
        callers, firstCallees, nextSiblings};
});

// The tree with the amounts of some parts: each node's own, and those with its callees'.
function weighedTree(tree, parts) {
    const own = [0, 1].map(() => new Float64Array(tree.callers.length));
    for (const tally of data("calls-tallies"))
        for (let i = 0; i < 2 && parts.has(tally[TALLY.part]); i++)
            own[i][tally[TALLY.node]] += tally[TALLY.amounts + i];
    const totals = own.map(amounts => amounts.slice());
    for (const amounts of totals)
        for (let node = amounts.length - 1; node > ROOT; node--)
            amounts[tree.callers[node]] += amounts[node];
    return {...tree, own, totals};
}

function topDown(tree, node = ROOT, parent = null) {
    const frame = {name: tree.names[tree.nameIndexes[node]], step: String(tree.nameIndexes[node]), parent,
        amounts: tree.totals.map(amounts => amounts[node]), own: tree.own.map(amounts => amounts[node])};
    frame.children = once(() => {
        const children = [];
        for (let callee = tree.firstCallees[node]; callee; callee = tree.nextSiblings[callee])
            if (tree.totals[0][callee] || tree.totals[1][callee])
                children.push(topDown(tree, callee, frame));
        return children;
    });
    return frame;
}

// A frame here stands for some stacks: `innermost` has the node in which each ends, and `next` the
// node of its next caller.
function bottomUp(tree) {
    function frameOf(nameIndex, parent, innermost, next) {
        const frame = {name: tree.names[nameIndex], step: String(nameIndex), parent,
            amounts: tree.own.map(amounts => innermost.reduce((sum, node) => sum + amounts[node], 0))};
        frame.children = once(() => [...groupBy(next.keys(), i => next[i] === ROOT ? -1 : tree.nameIndexes[next[i]])]
            .filter(([index]) => index >= 0)
            .map(([index, stacks]) => frameOf(index, frame, stacks.map(i => innermost[i]),
                stacks.map(i => tree.callers[next[i]]))));
        return frame;
    }
    const sampled = [...tree.callers.keys()].filter(node => tree.own[0][node] || tree.own[1][node]);
    return frameOf(tree.nameIndexes[ROOT], null, sampled, sampled);
}

// The names that match, and the amounts of the stacks that hold any of them, each stack once.
function searchCalls(tree, words) {
    const matches = new Set(matching([...tree.names.keys()], words, index => tree.names[index]));
    const isInside = new Uint8Array(tree.callers.length), names = new Set(), amounts = [0, 0];
    for (let node = ROOT + 1; node < isInside.length; node++) {
        const isMatch = matches.has(tree.nameIndexes[node]) && tree.totals.some(totals => totals[node]);
        isInside[node] = isMatch || isInside[tree.callers[node]];
        if (isMatch)
            names.add(tree.names[tree.nameIndexes[node]]);
        if (isMatch && !isInside[tree.callers[node]])
            tree.totals.forEach((totals, i) => amounts[i] += totals[node]);
    }
    return {names, amounts};
}
