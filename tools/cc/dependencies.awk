# Joins the make rules that the builds wrote into one rule, without our own intermediate files.

# nvcc quotes only spaces.
FILENAME ~ /cuda\.d$/ {
    gsub(/\$/, "$$")
    gsub(/#/, "\\#")
}

{
    sub(/^- ?:/, "")
    sub(/\\$/, "")
    gsub(/\\ /, "\001")
    for (i = 1; i <= NF; i++)
        if (!($i in listed) && index($i, ENVIRON["WORK"]) != 1) listed[file[++count] = $i] = 1
}

END {
    printf "%s:", ENVIRON["TARGETS"]
    for (i = 1; i <= count; i++) {
        gsub("\001", "\\ ", file[i])
        printf " \\\n %s", file[i]
    }
    print ""
    if (ENVIRON["PHONY"] == "true")
        for (i = 2; i <= count; i++) print file[i] ":"
}
