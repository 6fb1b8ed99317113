# Reads the PTX of a file's export lines, and prints these facts:
#
#   entry SYMBOL FUNCTION      a kernel of the image
#   image-kernel NAME SYMBOL
#   image-variable NAME SYMBOL
#   image-size NAME BYTES
#   image-parameters NAME WORD...    a ParameterLayout of <anygpu/kernel/signature.h>

/^(\.[a-z]+ )?\.entry / {
    symbol = $NF
    sub(/\(.*/, "", symbol)
    print "entry", protect(symbol), symbol
}

/^(\.[a-z]+ )?\.global / && match($0, /anygpu__[a-z]+_[A-Za-z0-9_$]+/) {
    name = substr($0, RSTART + 8, RLENGTH - 8)
    kind = substr(name, 1, index(name, "_") - 1)
    name = protect(substr(name, length(kind) + 2))
    value = substr($0, index($0, "=") + 1)
    gsub(/generic\(|[ ){};]/, "", value)
    if (kind == "parameters") print "image-parameters", name words(value)
    else print "image-" kind, name, (kind == "size" ? value : protect(value))
}

# PTX gives a struct as bytes, and leaves out the zeros at its end.
function words(list,    count, byte, i, text) {
    count = split(list, byte, ",")
    for (i = 1; i <= count; i += 4)
        text = text " " whole(byte[i] + 256 * (byte[i + 1] + 256 * (byte[i + 2] + 256 * byte[i + 3])))
    return text
}
