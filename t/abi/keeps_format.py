#!/usr/bin/env python3
"""usage: keeps_format.py RELEASED CURRENT [STRUCT...]

Compares two descriptions of the object format, made by abidw. Every member that a released object can use
must keep its offset and its type. abidiff cannot judge this, as it takes an appended member, or a reserved
word that has been given a meaning, for a break.

The comparison starts from the variables, or else from the structs that are named."""
import sys
from xml.etree.ElementTree import Element, parse

# The library makes these, one at a time, so members may be appended.
MAY_GROW = {"anygpu_work", "anygpu_table", "anygpu_mock_finding"}


class Description:
    def __init__(self, path: str) -> None:
        root = parse(path).getroot()
        self.types = {node.attrib["id"]: node for node in root.iter() if "id" in node.attrib}
        self.variables = {node.attrib["name"]: node for node in root.findall("abi-instr/var-decl")}

    def typedef(self, name: str) -> Element:
        return next(
            node for node in self.types.values() if (node.tag, node.get("name")) == ("typedef-decl", name)
        )

    def type_of(self, node: Element) -> Element:
        """The type that the node refers to, without typedefs and qualifiers."""
        node = self.types[node.attrib["type-id"]]
        return self.type_of(node) if node.tag in ("typedef-decl", "qualified-type-def") else node


def members(struct: Element) -> dict[str, tuple[str, Element]]:
    """The offset and the declaration of each member, by name."""
    return {
        declaration.attrib["name"]: (member.get("layout-offset-in-bits", "0"), declaration)
        for member in struct.findall("data-member")
        for declaration in member
    }


class Comparison:
    def __init__(self, released: Description, current: Description) -> None:
        self.released, self.current = released, current
        self.seen: set[tuple[Element, Element]] = set()
        self.breaks: list[str] = []

    def compare(self, place: str, old_user: Element, new_user: Element) -> None:
        old, new = self.released.type_of(old_user), self.current.type_of(new_user)
        if (old, new) in self.seen:
            return
        self.seen.add((old, new))
        old_size, new_size = int(old.get("size-in-bits", 0)), int(new.get("size-in-bits", 0))
        has_grown = old.get("name") in MAY_GROW and new_size > old_size
        is_other_number = old.tag == "type-decl" and old.get("name") != new.get("name")
        if old.tag != new.tag or is_other_number or (old_size != new_size and not has_grown):
            self.breaks.append(f"{place} has another type or size")
        elif old.tag == "class-decl":
            self.compare_members(old, new)
        elif old.tag == "function-type":
            if len(old) != len(new):
                self.breaks.append(f"{place} has other parameters")
            for old_part, new_part in zip(old, new):
                self.compare(place, old_part, new_part)
        elif "type-id" in old.attrib:
            self.compare(place, old, new)

    def compare_members(self, old: Element, new: Element) -> None:
        by_name = members(new)
        by_offset = dict(by_name.values())
        for name, (offset, declaration) in members(old).items():
            place = f"{old.attrib['name']}.{name}"
            if name == "reserved":
                continue
            # A member may take a new name.
            namesake = by_name.get(name)
            if offset not in by_offset or (namesake and namesake[0] != offset):
                self.breaks.append(f"{place} has moved")
            else:
                self.compare(place, declaration, by_offset[offset])


def main() -> None:
    released, current = Description(sys.argv[1]), Description(sys.argv[2])
    comparison = Comparison(released, current)
    structs = sys.argv[3:]
    for name in structs:
        comparison.compare(name, released.typedef(name), current.typedef(name))
    for name in [] if structs else released.variables:
        comparison.compare(name, released.variables[name], current.variables[name])
    if comparison.breaks:
        sys.exit("\n".join(comparison.breaks))


if __name__ == "__main__":
    main()
