# Turns what `ompact COMMAND --help` prints into a section of the man page.

# Backslashes go one by one, since awks differ on what they mean to gsub.
function roff(line,    parts, count, i, escaped) {
    count = split(line, parts, /\\/)
    escaped = parts[1]
    for (i = 2; i <= count; i++)
        escaped = escaped "\\e" parts[i]
    gsub(/-/, "\\-", escaped)
    return "\\&" escaped
}

function trimmed(line) {
    sub(/^ +/, "", line)
    return line
}

NR == 1 { print ".SS ompact " $3 "\n.nf"; part = "usage" }
part == "usage" && NF == 0 { print ".fi\n.PP"; part = "description"; next }
part == "usage" { print "\\fB" roff(substr($0, length("Usage: ") + 1)) "\\fR"; next }

/^Options:$/ { part = "options"; next }
/^Examples:$/ { print ".PP\nExamples:\n.PP\n.nf"; part = "examples"; next }
part == "examples" { print roff($0); next }

NF == 0 { paragraph_ended = 1; next }
part == "description" && paragraph_ended { print ".PP" }
{ paragraph_ended = 0 }

part == "options" && /^(  -., |      )--/ {
    option = trimmed($0)
    help = match(option, /  +/) ? substr(option, RSTART + RLENGTH) : ""
    print ".TP\n\\fB" roff(RSTART ? substr(option, 1, RSTART - 1) : option) "\\fR"
    if (help != "")
        print roff(help)
    next
}
{ print roff(part == "options" ? trimmed($0) : $0) }

END { if (part == "examples") print ".fi" }
