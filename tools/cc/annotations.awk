# Reads clang's intermediate form, and prints "FUNCTION NUMBER" for each note of <anygpu/kernel/qualifiers.h>.

/^@\.args/ && match($0, /\{ i32 [0-9]+ \}/) { number[$1] = substr($0, RSTART + 6, RLENGTH - 8) }

# Each annotation names a function, two strings and its arguments.
/^@llvm\.global\.annotations/ {
    text = rest(2)
    while (match(text, /@[-A-Za-z0-9_.$]+|@"[^"]*"/)) {
        name = substr(text, RSTART, RLENGTH)
        text = substr(text, RSTART + RLENGTH)
        gsub(/"/, "", name)
        if (name !~ /^@\./) annotated = substr(name, 2)
        else if (name in number) print annotated, number[name]
    }
}
