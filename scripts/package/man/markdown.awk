# A page of docs/ as roff. A table becomes a list, since 80 columns cannot hold it.

function list_row(    cells, count, i) {
    count = split(substr($0, 3, length($0) - 4), cells, / ?\| ?/)
    if (++table_line == 1)
        for (i = 1; i <= count; i++)
            titles[i] = cells[i]
    if (table_line <= 2)
        return
    print ".TP"
    say(styled(cells[1]))
    say(styled(cells[count]))
    for (i = 2; i < count; i++)
        if (cells[i] != "")
            print ".br\n" titles[i] ": " styled(cells[i])
}

/^```/ {
    if (in_example = !in_example)
        begin_example()
    else
        end_example()
    next
}

in_example { say(literal($0)); next }
/^# / { print ".SH DESCRIPTION"; new_paragraph = 0; next }
sub(/^## /, "") { print ".SH " styled(/^[A-Z]/ ? toupper($0) : $0); new_paragraph = 0; next }
sub(/^### /, "") { print ".SS " styled($0); new_paragraph = 0; next }
/^$/ { new_paragraph = 1; table_line = 0; next }
/^\|/ { list_row(); next }
sub(/^- /, "") { print ".IP \\(bu 2"; new_paragraph = 0 }

{
    if (new_paragraph)
        print ".PP"
    new_paragraph = 0
    sub(/^ +/, "")
    say(styled($0))
}
