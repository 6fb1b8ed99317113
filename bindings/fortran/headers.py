"""Reads the constants, structs and functions of anygpu's public headers.

It knows only the plain C that those headers are written in, and stops at anything else.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field


class HeaderError(Exception):
    """The headers hold something that cannot be bound."""


@dataclass
class Variable:
    """A member or a parameter."""

    name: str
    type: str  # without `const`, `struct` and stars
    stars: int
    is_const: bool
    length: str | None  # of an array


@dataclass
class Function:
    name: str
    result: Variable
    parameters: list[Variable]


@dataclass
class Api:
    constants: dict[str, int] = field(default_factory=dict)
    enums: set[str] = field(default_factory=set)
    structs: dict[str, list[Variable]] = field(default_factory=dict)
    callbacks: dict[str, Function] = field(default_factory=dict)
    functions: list[Function] = field(default_factory=list)


def parse_variable(text: str) -> Variable:
    match = re.fullmatch(r"(const )?(?:struct )?(\w+) ?(\**) ?(\w+)(?:\[(.+)\])?", text.strip())
    if not match:
        raise HeaderError(f"cannot read the declaration '{text.strip()}'")
    const, type_name, stars, name, length = match.groups()
    return Variable(name, type_name, len(stars), bool(const), length)


def parse_members(body: str) -> list[Variable]:
    members = []
    for declaration in body.split(";")[:-1]:
        first, *others = declaration.split(",")
        members.append(parse_variable(first))
        prefix = ("const " if members[-1].is_const else "") + members[-1].type
        members += [parse_variable(prefix + other) for other in others]
    return members


def parse_function(head: str, parameters: str) -> Function:
    result = parse_variable(head)
    listed = [] if parameters == "void" else parameters.split(",")
    return Function(result.name, result, [parse_variable(text) for text in listed])


def evaluate(text: str) -> int:
    number, _, shift = text.partition("<<")
    return int(number.strip().rstrip("u"), 0) << int(shift or 0)


def read_statement(api: Api, text: str) -> None:
    if match := re.fullmatch(r"(?:typedef )?enum \w* ?\{(.*)\} ?(\w*)", text):
        api.enums.add(match[2])
        value = -1
        for name, given in re.findall(r"(\w+)(?: = ([^,]+))?", match[1]):
            value = evaluate(given) if given else value + 1
            api.constants[name] = value
    elif match := re.fullmatch(r"typedef (struct|union) (\w+) \{(.*)\} \2", text):
        members = parse_members(match[3])
        # Fortran has no unions. Ours begin with padding that covers the other members.
        api.structs[match[2]] = members if match[1] == "struct" else members[:1]
    elif match := re.fullmatch(r"typedef (.+)\(\*(\w+)\)\((.*)\)", text):
        api.callbacks[match[2]] = parse_function(match[1] + match[2], match[3])
    elif match := re.fullmatch(r"([^(]+)\((.*)\)", text):
        api.functions.append(parse_function(match[1], match[2]))
    elif not re.fullmatch(r"typedef struct (\w+) \1|struct \w+", text):
        raise HeaderError(f"cannot read '{text}'")


def expand_tables(text: str) -> str:
    """Turns each use of a table macro, whose rows are X(name[, number], ...), into enumerators."""
    for table, rows in re.findall(r"^#define (\w+_TABLE)\(X\)(.*)", text, re.M):
        found = re.findall(r"\bX\((\w+)(?:, (\d+))?", rows)
        enumerators = ", ".join(f"{name} = {number}" if number else name for name, number in found)
        text = re.sub(rf"(?<!#define ){table}\(\w+\)", enumerators, text)
    return text


def read_header(api: Api, text: str) -> None:
    text = re.sub(r"/\*.*?\*/", " ", text.replace("\\\n", " "), flags=re.S)
    text = expand_tables(re.sub(r"#ifdef __cplusplus.*?#endif", "", text, flags=re.S))
    for name, value in re.findall(r"^#define (ANYGPU_\w+) +(\d+)u? *$", text, re.M):
        api.constants[name] = int(value)
    code = " ".join(re.sub(r"^#.*", "", text, flags=re.M).split())
    for statement in re.findall(r"((?:\{[^}]*\}|[^;{])+);", code):
        read_statement(api, statement.strip())
