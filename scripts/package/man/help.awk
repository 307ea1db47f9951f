# The output of --help as roff: as a page's first sections, or with `command` as one later section.

function heading(title) {
    print (command ? ".SS " title : ".SH " toupper(title))
}

sub(/^Usage: /, "") {
    print ".SH " (command ? "PRETALLY " toupper(command) : "SYNOPSIS")
    say("\\fB" literal($0) "\\fR")
    getline
    print (command ? ".PP" : ".SH DESCRIPTION")
    next
}

/^[A-Z][a-z]+:$/ {
    part = substr($0, 1, length($0) - 1)
    heading(part)
    if (part == "Examples")
        begin_example()
    next
}

/^$/ {
    if (part == "Examples")
        end_example()
    part = ""
    after_example = was_example
    next
}

{ was_example = part == "Examples" }

was_example {
    say(literal(substr($0, 3)))
    next
}

# A command or an option, and the first words about it.
part && match($0, /^(  [a-z]+|(  -., |      )--[^ ]+( [^ ]+)?) /) {
    term = substr($0, 1, RLENGTH - 1)
    $0 = substr($0, RLENGTH)
    sub(/^ +/, "", term)
    print ".TP\n\\fB" literal(term) "\\fR"
}

after_example { print ".PP" }
!part && /^ / { print ".br" }

{
    if (part)
        sub(/^ +/, "")
    say(styled($0))
}

END {
    if (part == "Examples")
        end_example()
}
