# Reads what the C compiler made of the headers: `readelf --debug-dump=info`, then the macros and the
# preprocessed text. Prints a Fortran program that compiles and runs only if the module agrees.

function expect(expression, value) {
    statements = statements "if (" expression " /= &\n" value ") error stop \"" name " differs\"\n"
}

/DW_TAG_/ {
    tag = $NF
    name = ""
    if ($1 ~ /^<1>/) struct = ""
}
/DW_AT_name/ { name = $NF }
/DW_AT_const_value/ && tag ~ /enumerator/ && name ~ /^ANYGPU_/ {
    expect(name, $NF ~ /^0x/ ? "int(z'" substr($NF, 3) "', c_int64_t)" : $NF)
}
/DW_AT_byte_size/ && tag ~ /structure_type|union_type/ && name ~ /^anygpu_/ {
    struct = "s" ++structs
    declarations = declarations "type(" name "), target :: " struct "\n"
    expect("c_sizeof(" struct ")", $NF)
    if (tag ~ /union_type/) struct = ""
}
/DW_AT_data_member_location/ && struct != "" {
    expect("transfer(c_loc(" struct "%" name "), 0_c_intptr_t) - &\ntransfer(c_loc(" struct "), 0_c_intptr_t)", $NF)
}
$1 == "#define" && $2 ~ /^ANYGPU_/ && $3 ~ /^[0-9]/ {
    name = $2
    expect(name, $3 + 0)
}
!/^#/ && match($0, /anygpu_[a-z0-9_]+\(/) {
    imports = imports "use anygpu, only: " substr($0, RSTART, RLENGTH - 1) "\n"
    functions++
}

END {
    print "use, intrinsic :: iso_c_binding\nuse anygpu\n" imports "implicit none\n" declarations statements
    print "print '(a)', '" functions " functions and " structs " structs agree'\nend"
}
