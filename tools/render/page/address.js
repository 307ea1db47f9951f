// What the reader has chosen is in the address, after "#", so a reload or a link shows the same.

// Browsers refuse a page that rewrites its address many times a second.
const ADDRESS_PAUSE_MS = 350;
let address, addressTimer = null, isAddressBehind = false;

function readAddress() {
    address = new URLSearchParams(location.hash.slice(1));
    isAddressBehind = false;
}

function writeAddress() {
    if (isAddressBehind)
        history.replaceState(null, "", `#${address}`);
    addressTimer = isAddressBehind ? setTimeout(writeAddress, ADDRESS_PAUSE_MS) : null;
    isAddressBehind = false;
}

// One choice, as text. An empty one is left out of the address.
function setting(name) {
    return {
        get: () => address.get(name) ?? "",
        set: value => {
            if ((address.get(name) ?? "") === String(value))
                return;
            value === "" ? address.delete(name) : address.set(name, value);
            isAddressBehind = true;
            if (addressTimer === null)
                writeAddress();
        },
    };
}

// A link to this page with other choices, from which Back returns. It keeps those of today's
// choices whose names keeps() accepts. The choice "at" names the section to go to.
function link(choices, keeps, ...children) {
    const target = () => `#${new URLSearchParams([
        ...[...address].filter(([name]) => !(name in choices) && name !== "at" && keeps(name)),
        ...Object.entries(choices)])}`;
    const refresh = event => event.currentTarget.setAttribute("href", target());
    const follow = event => {
        if (event.ctrlKey || event.metaKey || event.shiftKey)
            return;
        event.preventDefault();
        writeAddress();
        history.pushState(null, "", target());
        dispatchEvent(new Event("followed"));
    };
    return html("a", {href: target(), onpointerdown: refresh, onfocus: refresh, onclick: follow}, children);
}

// To a section, which forgets its own choices.
function sectionLink(id, choices, ...children) {
    return link({...choices, at: id}, name => !name.startsWith(`${id}.`), ...children);
}
