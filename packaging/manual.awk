# Turns a command's --help into a manual page, so that nothing is written twice.
# The environment has VERSION, the `page`'s name, those to `see_also`, and the `documents`' folder.

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/…/, "...", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    gsub(/~/, "\\(ti", text)
    return "\\&" text
}

function trimmed(text) {
    sub(/^ +/, "", text)
    return text
}

function emit(text) { body = body text "\n" }

# Each paragraph is the usage, a list under a heading, or prose.
BEGIN { RS = ""; FS = "\n" }

/^Usage:/ {
    sub(/^Usage:[ \n]*/, "")
    for (i = 1; i <= NF; i++)
        synopsis = synopsis roff(trimmed($i)) "\n.br\n"
    next
}

$1 ~ /^Examples?:$/ {
    emit(".SH EXAMPLES\n.nf")
    for (i = 2; i <= NF; i++)
        emit(roff(trimmed($i)))
    emit(".fi")
    next
}

$1 ~ /:$/ {
    emit(".SH \"" toupper(substr($1, 1, length($1) - 1)) "\"")
    for (i = 2; i <= NF; i++) {
        line = trimmed($i)
        # A term ends at a gap, or at the line's end if it has a value. Other lines go on with text.
        if ($i ~ /^  [^ ]/ && match(line, /  +/))
            emit(".TP\n.B " roff(substr(line, 1, RSTART - 1)) "\n" roff(substr(line, RSTART + RLENGTH)))
        else if ($i ~ /^  --[^ ]*=/ && match(line " ", / /))
            emit(".TP\n.B " roff(substr(line, 1, RSTART - 1)) (RSTART > length(line) ? "" : "\n" roff(substr(line, RSTART + 1))))
        else
            emit(roff(line))
    }
    next
}

summary == "" {
    summary = $0
    gsub(/\n/, " ", summary)
    next
}

{
    gsub(/\n/, " ")
    notes = notes ".PP\n" roff($0) "\n"
}

END {
    print ".TH " toupper(ENVIRON["page"]) " 1 \"\" \"atc " ENVIRON["VERSION"] "\"\n.nh\n.ad l"
    purpose = tolower(substr(summary, 1, 1)) substr(summary, 2, length(summary) - 2)
    print ".SH NAME\n" ENVIRON["page"] " \\- " substr(roff(purpose), 3)
    printf ".SH SYNOPSIS\n%s.SH DESCRIPTION\n%s\n%s%s", synopsis, roff(summary), notes, body
    print ".SH \"SEE ALSO\""
    count = split(ENVIRON["see_also"], pages, /[ \n]/)
    for (i = 1; i <= count; i++)
        print ".BR " roff(pages[i]) " (1),"
    print "and the manual in\n" roff(ENVIRON["documents"]) "."
}
