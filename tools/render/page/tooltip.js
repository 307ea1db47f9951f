// The figures of a bar or a tile: under the pointer, after a tap, or by the arrow keys.

const TOOLTIP_MARGIN_PX = 8;
const tooltip = html("div.tooltip", {role: "tooltip", "aria-live": "polite", hidden: ""});

function hideTooltip() {
    tooltip.hidden = true;
}

function showTooltip({title, detail, pairs}, x, y) {
    tooltip.replaceChildren(html("div", {}, html("b", {}, title), detail && html("code", {}, detail),
        html("dl", {}, pairs.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]))));
    tooltip.hidden = false;
    const place = (at, size, room) => {
        const last = room - size - TOOLTIP_MARGIN_PX;
        return `${Math.max(TOOLTIP_MARGIN_PX, Math.min(at + 16 <= last ? at + 16 : at - 16 - size, last))}px`;
    };
    tooltip.style.left = place(x, tooltip.offsetWidth, document.body.clientWidth);
    tooltip.style.top = place(y, tooltip.offsetHeight, innerHeight);
}

// Properties for an element whose tooltip is describe(event): {title, detail, pairs}.
function withTooltip(describe) {
    const show = event => showTooltip(describe(event), event.clientX, event.clientY);
    return {onpointermove: show, onpointerup: show,
        onpointerleave: event => event.pointerType === "mouse" && hideTooltip()};
}

// Properties for an element with `count` things in it, which the arrow keys go through.
// visit(i) gives {description, x, y}.
function withKeyedTooltip(label, count, visit) {
    let at = 0, isRead = false;
    const show = () => {
        isRead = true;
        const {description, x, y} = visit(at);
        showTooltip(description, x, y);
    };
    return {
        tabindex: 0, role: "application", "aria-label": `${label}. The arrow keys read it.`,
        onfocus: event => event.currentTarget.matches(":focus-visible") && requestAnimationFrame(show),
        // A tap elsewhere takes the focus, and has shown a tooltip of its own by then.
        onblur: () => {
            if (isRead)
                hideTooltip();
            isRead = false;
        },
        onkeydown: onKeys({ArrowLeft: () => at--, ArrowRight: () => at++, Home: () => at = 0,
            End: () => at = count}, () => show(at = clamp(at, 0, count - 1))),
    };
}

addEventListener("pointerdown", hideTooltip, true);
addEventListener("pointercancel", hideTooltip, true);
addEventListener("wheel", hideTooltip, {passive: true});
addEventListener("keydown", event => event.key === "Escape" && hideTooltip());
