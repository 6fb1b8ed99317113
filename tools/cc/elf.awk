# Reads what `readelf --wide --sections --symbols --relocs` prints. With a section for each function and
# variable, the relocations form a graph of what uses what.
#
#   section_name, _flags, _size, _alignment, _zeroed   by section number
#   section_symbol, section_bytes                      the function or variable in a section, and its size
#   symbol_name, _type, _visibility, _section          by symbol number; the section is "UND" if undefined
#   use_count[SECTION], use[SECTION, I]                the symbols that a section refers to
#   use_at[SECTION, OFFSET]                            the one at an offset

/^Section Headers:/ { part = "sections"; next }
/^Symbol table/ { part = "symbols"; next }
/^Relocation section/ { part = "relocations"; user = relocated[from_hex($(NF - 3))]; next }

part == "sections" && /^ *\[ *[1-9][0-9]*\]/ {
    gsub(/[][]/, " ")
    if ($3 ~ /^RELA?$/ && from_hex($6) > 0) relocated[from_hex($5)] = $(NF - 1)
    section_count = $1
    section_name[$1] = $2
    section_zeroed[$1] = $3 == "NOBITS"
    section_size[$1] = from_hex($6)
    section_flags[$1] = $8
    section_alignment[$1] = $NF
}

part == "relocations" && length($2) == 16 && $2 ~ /^[0-9a-f]+$/ {
    used = from_hex(substr($2, 1, 8))
    if (section_name[user] ~ /^\.data\.rel\.ro/) use_at[user, from_hex($1)] = used
    if (!((user, used) in uses)) use[user, ++use_count[user]] = used
    uses[user, used] = 1
}

part == "symbols" && $1 ~ /^[0-9]+:$/ && NF >= 8 {
    symbol_count = $1 + 0
    symbol_name[symbol_count] = $NF
    symbol_type[symbol_count] = $4
    symbol_visibility[symbol_count] = $6
    symbol_section[symbol_count] = home = $(NF - 1)
    if ($4 ~ /^(FUNC|OBJECT|TLS)$/ && home != "UND" && $NF !~ /^(\.L|\$)/ && !(home in section_symbol)) {
        section_symbol[home] = $NF
        # readelf cuts a long section name short. It ends in that of the symbol.
        if (length(section_name[home]) > 250)
            section_name[home] = substr(section_name[home], 1, index(section_name[home], substr($NF, 1, 200)) - 1) $NF
        section_offset[home] = from_hex($2)
        section_bytes[home] = $3 ~ /^0x/ ? from_hex($3) : $3 + 0
    }
}

function section_at(section, offset) { return symbol_section[use_at[section, offset]] }

# Fills `sections` and `undefined` with all that a section can reach.
function reach(start, sections, undefined,    stack, depth, from, i, symbol, to) {
    split("", sections)
    split("", undefined)
    sections[stack[depth = 1] = start] = 1
    while (depth > 0) {
        from = stack[depth--]
        for (i = 1; i <= use_count[from]; i++) {
            to = symbol_section[symbol = use[from, i]]
            if (to == "UND") undefined[symbol] = 1
            else if (!(to in sections)) sections[stack[++depth] = to] = 1
        }
    }
}
