# Holds includes to the table of folders in docs/architecture.md, which comes first among the files.
# A row may use only rows above it, so includes between folders point one way.
function complain(text) {
    print FILENAME ":" FNR ": " text
    failed = 1
}

FNR == NR {
    if (split($0, cells, / *\| */) != 5 || cells[2] !~ /^`[a-z]+\/`$/)
        next
    folder = substr(cells[2], 2, length(cells[2]) - 3)
    for (count = split(cells[4], used, ", "); count > 0; count--) {
        if (!(used[count] in listed))
            complain(folder " uses " used[count] ", which is not a row above it")
        allowed[folder, used[count]]
    }
    listed[folder]
    next
}

/^#include "[a-z]+\// {
    split(FILENAME, from, "/")
    split($2, to, /["\/]/)
    if (from[1] in listed && to[2] in listed && from[1] != to[2] && !((from[1], to[2]) in allowed))
        complain(from[1] "/ may not include " to[2] "/; see docs/architecture.md")
}

END { exit failed }
