# What help.awk and markdown.awk share.

# Text that roff prints as it is, so that an example can be pasted into a shell.
function literal(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    gsub(/~/, "\\(ti", text)
    return text
}

# Markdown's code is bold, and a link is followed by its page.
function styled(text,    parts, count, i, result) {
    count = split(text, parts, "`")
    for (i = 1; i <= count; i++) {
        if (i > 1)
            result = result ((in_code = !in_code) ? "\\fB" : "\\fR")
        while (!in_code && match(parts[i], /\[[^]]*\]\(/))
            parts[i] = substr(parts[i], 1, RSTART - 1) substr(parts[i], RSTART + 1, RLENGTH - 3) \
                " (" substr(parts[i], RSTART + RLENGTH)
        result = result literal(parts[i])
    }
    return result
}

# "\&" keeps a line that starts with a dot from being a request.
function say(text) {
    print (text ~ /^\./ ? "\\&" : "") text
}

function begin_example() {
    print ".PP\n.RS 4\n.EX"
}

function end_example() {
    print ".EE\n.RE"
}
