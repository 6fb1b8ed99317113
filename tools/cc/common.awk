# Helpers for every awk program of anygpu-cc. All of them keep to POSIX awk.

function fail(message) {
    printf "%s: error: %s\n", ENVIRON["SOURCE"], message | "c++filt >&2"
    close("c++filt >&2")
    failed = 1
    exit 1
}

# An exit runs the END actions, of which this is the first.
END { if (failed) exit 1 }

function from_hex(text,    i, value) {
    sub(/^0x/, "", text)
    for (i = 1; i <= length(text); i++) value = value * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
    return value + 0
}

# Some awks print a number above 2^31 with an exponent.
function whole(number) { return sprintf("%.0f", number) }

function round_up(number, step) { return int((number + step - 1) / step) * step }

# The facts pass through c++filt, which leaves a symbol alone only if it does not begin as a mangled one does.
function protect(symbol) { return "x" symbol }
function unprotect(word) { return substr(word, 2) }

# The line from its nth field on.
function rest(n,    text) {
    text = $0
    while (--n > 0) sub(/^ *[^ ]+ */, "", text)
    return text
}
