# Copies clang's intermediate form, adding the one alignment check that -fsanitize=alignment leaves out: on the
# source of a struct that initialises another, as in `int4 v = *p`.

/^ +(tail )?call void @llvm\.memcpy\./ && match($0, /, (i8\*|ptr) (noundef )?align (2|4|8|16|32) %[-A-Za-z0-9_.$]+, /) {
    count = split(substr($0, RSTART + 2, RLENGTH - 4), words, " ")
    pointer = words[1]
    place = match($0, /, !dbg ![0-9]+/) ? substr($0, RSTART, RLENGTH) : ""
    print "  call void @anygpu.check_alignment(" pointer " " words[count] ", i64 " words[count - 1] ")" place
}

{ print }

END {
    if (!pointer) exit
    print "declare void @anygpu__hook_misaligned(" pointer ", i64) nounwind"
    print "define internal void @anygpu.check_alignment(" pointer " %address, i64 %alignment) alwaysinline nounwind {"
    print "  %number = ptrtoint " pointer " %address to i64"
    print "  %excess = urem i64 %number, %alignment"
    print "  %is_aligned = icmp eq i64 %excess, 0"
    print "  br i1 %is_aligned, label %done, label %report"
    print "report:"
    print "  call void @anygpu__hook_misaligned(" pointer " %address, i64 %alignment)"
    print "  br label %done"
    print "done:"
    print "  ret void"
    print "}"
}
