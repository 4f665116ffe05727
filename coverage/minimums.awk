# Sums up an lcov trace by top folder, and fails if one is below its minimum.

BEGIN { FS = "[:,]" }

/^SF:/ {
    file = substr($0, length("SF:" root) + 1)
    folder = substr(file, 1, index(file, "/"))
}
/^DA:/ { count("lines", $3 > 0) }
/^BRDA:/ { count("branches", $5 != "-" && $5 > 0) }

function count(what, was_hit) {
    total[folder, what]++
    if (was_hit)
        hit[folder, what]++
    else
        missed[folder, what, file]++
}

function demand(folder, what, minimum,    share, key, part) {
    share = total[folder, what] ? 100 * hit[folder, what] / total[folder, what] : 0
    printf "%-4s  %-10s %6.2f%% of %d %s (minimum %d%%)\n", share < minimum ? "FAIL" : "ok",
           folder, share, total[folder, what], what, minimum
    if (share >= minimum)
        return
    failed = 1
    for (key in missed) {
        split(key, part, SUBSEP)
        if (part[1] == folder && part[2] == what)
            printf "      %4d missed in %s\n", missed[key], part[3] | "sort -rn | head -20"
    }
    close("sort -rn | head -20")
}

END {
    demand("allocator/", "lines", 100)
    demand("allocator/", "branches", 95)
    demand("harness/", "lines", 90)
    exit failed
}
