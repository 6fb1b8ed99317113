# Follows kernels.awk. Places one CPU build's data as <anygpu/kernel/abi.h> promises, by writing:
#
#   PREFIX.edits     options for objcopy
#   PREFIX.dynamic   the `extern __shared__` arrays
#   PREFIX.link      options for ld, and PREFIX.script
#
# and prints these facts:
#
#   extent BUILD AREA SYMBOL OFFSET SIZE NAME    an AREA is "shared", or a window's number
#   area BUILD AREA SIZE
#   dynamic BUILD                                the build has an `extern __shared__` array
#   runtime BUILD SYMBOL                         a part of the C++ library that needs a stand-in

BEGIN {
    script = ENVIRON["PREFIX"] ".script"
    page = ENVIRON["PAGE_SIZE"] + 0
    gap = 256 # ANYGPU_SHARED_GAP
    own = "anygpu__" build "_"
}

function rename(from, to) { print "--redefine-sym " from "=" to >edits }

function bind_undefined(    file, symbol, name) {
    file = ENVIRON["PREFIX"] ".dynamic"
    printf "" >file
    for (symbol = 1; symbol <= symbol_count; symbol++) {
        if (symbol_section[symbol] != "UND") continue
        name = symbol_name[symbol]
        if (build == "host" && name !~ /^(_ZSt|errno$|__)/ && is_dynamic_shared(symbol) || build != "host" && is_dynamic_shared(symbol)) {
            print name >file
            print "dynamic", build
        } else if (build != "host" && is_cxx_runtime(name)) {
            rename(name, "anygpu__cxx_" name)
            print "runtime", build, protect(name)
        } else if (build == "checked" && name ~ /^(__tsan_|mem(cpy|move|set)$)/) {
            sub(/^__tsan_/, "", name)
            rename(symbol_name[symbol], "anygpu__hook_" name)
        }
    }
}

# Places the chosen sections after `end`, with room between them, and returns the new end.
function place(area, chosen, end, room, boundary,    section, offset, alignment) {
    for (section = 1; section <= section_count; section++) {
        if (!(section in chosen)) continue
        alignment = section_alignment[section] > boundary ? section_alignment[section] : boundary
        offset = round_up(end + room, alignment)
        end = offset + section_size[section]
        print "    . = " whole(offset) "; KEEP(*(\"" section_name[section] "\"))" >script
        print "extent", build, area, protect(section_symbol[section]), whole(offset + section_offset[section]),
            whole(section_bytes[section]), section_symbol[section]
    }
    return end
}

# The origin, the __shared__ variables, and then all other thread-local data.
function lay_out_shared(    section, kind, room, end) {
    kind = ".tbss"
    for (section = 1; section <= section_count; section++)
        if (section_flags[section] ~ /T/ && !section_zeroed[section]) kind = ".tdata"
    thread_section = kind ".anygpu." build
    room = build == "checked" ? gap : 0
    rename("anygpu__origin", own "origin")
    print "  " thread_section " 0 : ALIGN(64) {\n    KEEP(*(.tbss.anygpu__origin))" >script
    end = round_up(place("shared", shared, 32, room, 64) + room, 64)
    print "    . = " whole(end) "; *(.tdata .tdata.* .tbss .tbss.*)\n  }" >script
    print "area", build, "shared", whole(end)
}

function lay_out_window(window, kind,    section, chosen, count, size) {
    for (section in variable)
        if (section_zeroed[section] == (kind == ".bss")) chosen[section] = ++count
    if (!count) return
    print "  " kind ".anygpu." build ".variables 0 : ALIGN(" page ") {\n    " own "window_" window " = .;" >script
    size = round_up(place(window, chosen, 0, gap, gap) + gap, page)
    print "    . = " whole(size) ";\n  }" >script
    print "area", build, window, whole(size)
}

function lay_out_range(kind, name, contents) {
    print "  " kind ".anygpu." build "." name " 0 : ALIGN(8) {" >script
    print "    " own name " = .; " contents " " own name "_end = .;\n  }" >script
}

function write_script() {
    print "SECTIONS {" >script
    # Dynamic initialisers, which only host code has, and the notes. Those of gcov and the sanitizers stay.
    print "  /DISCARD/ : { *(.init_array .fini_array .init_array.[345]???? .fini_array.[345]????) }" >script
    lay_out_shared()
    lay_out_window(0, ".data")
    lay_out_window(1, ".bss")
    # The first word of the constants is the size of the thread-local data.
    lay_out_range(".data.rel.ro", "constants",
        "QUAD(SIZEOF(" thread_section ")) *(.rodata .rodata.* .data.rel.ro .data.rel.ro.*)")
    lay_out_range(".data", "tooling", "QUAD(0) *(.data .data.* .bss .bss.* __llvm_prf_cnts)")
    print "  .text.anygpu." build " 0 : { *(.text .text.*) }\n}" >script
}

END {
    bind_undefined()
    if (build != "host") write_script()
    print (build == "host" ? "--discard-locals" : "--gc-sections -T " script " -u " own "origin" roots) >(ENVIRON["PREFIX"] ".link")
}
