"""Writes the tables of grammar.h from SPIRV-Headers' grammar files and traits.txt.

Usage: generate_grammar.py GRAMMAR_FOLDER TRAITS OUTPUT
"""

import fnmatch
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

LONGEST_PLAIN = 31  # in words
LATEST_RUN = 5
PLAIN_VALUES = 64

SIMPLE_KINDS = {
    "IdRef": "IR_ID",
    "IdScope": "IR_ID",
    "IdMemorySemantics": "IR_ID",
    "LiteralInteger": "IR_WORD",
    "LiteralFloat": "IR_WORD",
    "SourceLanguage": "IR_WORD",  # new ones appear often, and mean nothing to a driver
    "LiteralString": "IR_STRING",
    "LiteralContextDependentNumber": "IR_NUMBER",
    "LiteralExtInstInteger": "IR_EXT_NUMBER",
    "LiteralSpecConstantOpInteger": "IR_EMBEDDED_OP",
    "PairIdRefIdRef": "IR_ID_ID",
    "PairIdRefLiteralInteger": "IR_ID_WORD",
    "PairLiteralIntegerIdRef": "IR_CASE",
}
QUANTIFIERS = {"": "", "?": " | IR_OPTIONAL", "*": " | IR_REPEATED"}

# The grammar's classes whose instructions, variables apart, stand only in blocks.
CODE_CLASSES = """Arithmetic Atomic Barrier Bit Composite Control-Flow Conversion Derivative Group
    Image Memory Non-Uniform Primitive Relational_and_Logical""".split()

# The name that a module imports, its kind, and its grammar file. The first match counts.
EXTENDED_SETS = [
    ("GLSL.std.450", "GLSL", "glsl.std.450"),
    ("NonSemantic.Shader.DebugInfo.", "DEBUG_INFO", None),
    ("NonSemantic.", "NON_SEMANTIC", None),
    ("OpenCL.DebugInfo.100", "DEBUG_INFO", "opencl.debuginfo.100"),
    ("OpenCL.std", "OTHER", "opencl.std.100"),
    ("DebugInfo", "OTHER", "debuginfo"),
    ("SPV_AMD_gcn_shader", "OTHER", "spv-amd-gcn-shader"),
    ("SPV_AMD_shader_ballot", "OTHER", "spv-amd-shader-ballot"),
    ("SPV_AMD_shader_trinary_minmax", "OTHER", "spv-amd-shader-trinary-minmax"),
    (
        "SPV_AMD_shader_explicit_vertex_parameter",
        "OTHER",
        "spv-amd-shader-explicit-vertex-parameter",
    ),
    ("TOSA.001000.1", "OTHER", "tosa.001000.1"),
    ("Arm.MotionEngine.100", "OTHER", "arm.motion-engine.100"),
]


@dataclass
class PlainShape:
    """The operand counts for which a fixed mask tells an opcode's ids."""

    least: int = 0
    most: int = 0
    id_mask: int = 0
    enum_operand: int | None = None
    enum_values: int = 0


def number(value: int | str) -> int:
    return int(value, 0) if isinstance(value, str) else value


def read_traits(path: Path, names: list[str]) -> dict[str, set[str]]:
    traits: dict[str, set[str]] = {name: set() for name in names}
    trait = ""
    for line in path.read_text().splitlines():
        for word in line.partition("#")[0].split():
            if word.endswith(":"):
                trait = "IR_" + word[:-1]
                continue
            matches = fnmatch.filter(names, "Op" + word.rstrip("?"))
            if not matches and not word.endswith("?"):
                sys.exit(f"{path}: no opcode matches {word}")
            for name in matches:
                traits[name].add(trait)
    return traits


def plain_enumerants(kind: Json, literals_may_follow: bool) -> int:
    """The set of small values that bring no parameters, or none but literals."""
    harmless = {"LiteralInteger", "LiteralString"} if literals_may_follow else set()
    values = {
        number(entry["value"])
        for entry in kind["enumerants"]
        if all(parameter["kind"] in harmless for parameter in entry.get("parameters", []))
    }
    if kind["category"] == "BitEnum":
        bits = sum(values)
        values = {value for value in range(PLAIN_VALUES) if not value & ~bits}
    return sum(1 << value for value in values if value < PLAIN_VALUES)


def plain_shape(operands: list[Json], enums: dict[str, Json]) -> PlainShape | None:
    shape = PlainShape()
    for position, operand in enumerate(operands):
        name, quantifier = operand["kind"], operand.get("quantifier", "")
        kind = SIMPLE_KINDS.get(name)
        is_last = position == len(operands) - 1
        rest = (1 << LONGEST_PLAIN) - (1 << position)
        endless = quantifier == "*" or name == "Decoration" or kind in ("IR_STRING", "IR_NUMBER")
        if kind in ("IR_ID", "IR_ID_ID"):
            shape.id_mask |= rest if endless else 1 << position
        elif kind == "IR_EXT_NUMBER":
            return PlainShape(position + 1, LONGEST_PLAIN, shape.id_mask | rest & rest << 1)
        elif kind is None and not quantifier and shape.enum_operand is None:
            shape.enum_operand = position
            shape.enum_values = plain_enumerants(enums[name], endless)
        elif kind != "IR_WORD" and not (kind and endless and is_last and quantifier != "*"):
            return shape if quantifier else None
        shape.least += not quantifier
        shape.most = LONGEST_PLAIN if endless else position + 1
    return shape


def run_of(bits: int) -> tuple[int, int] | None:
    """The range of the set bits, if they lie side by side."""
    begin, end = max(0, (bits & -bits).bit_length() - 1), bits.bit_length()
    return (begin, end) if bits == (1 << end) - (1 << begin) else None


class Tables:
    def __init__(self, core: Json) -> None:
        self.ops: list[str] = []
        self.syntax: list[str] = []
        self.operand_lists = ["IR_END"]
        self.list_starts: dict[tuple[str, ...], int] = {(): 0}
        self.enums: list[str] = []
        self.enum_indices: dict[int, int] = {}
        self.enumerants: list[str] = []
        self.plain_sets = [1]  # the first serves instructions without an enumerant
        self.names = ["an unknown opcode"]
        self.core_enums = self.enums_of(core)

    @staticmethod
    def enums_of(grammar: Json) -> dict[str, Json]:
        kinds = grammar.get("operand_kinds", [])
        return {kind["kind"]: kind for kind in kinds if "enumerants" in kind}

    def add_choices(self, choices: dict[int, list[Json]], enums: dict[str, Json]) -> str:
        rows = [f"{{{key}U, {self.add_list(choices[key], enums)}}}" for key in sorted(choices)]
        self.enumerants += rows
        return f"{len(self.enumerants) - len(rows)}, {len(rows)}"

    def add_enum(self, kind: Json, enums: dict[str, Json]) -> int:
        if id(kind) not in self.enum_indices:
            choices = {number(e["value"]): e.get("parameters", []) for e in kind["enumerants"]}
            span = self.add_choices(choices, enums)
            self.enum_indices[id(kind)] = len(self.enums)
            bare = plain_enumerants(kind, literals_may_follow=False)
            self.enums.append(f"{{{bare:#x}U, {span}, {int(kind['category'] == 'BitEnum')}}}")
        return self.enum_indices[id(kind)]

    def add_list(self, operands: list[Json], enums: dict[str, Json]) -> int:
        def spell(operand: Json) -> str:
            name = operand["kind"]
            kind = SIMPLE_KINDS.get(name)
            if kind is None:
                kind = f"(IR_FIRST_ENUM + {self.add_enum(enums[name], enums)})"
            return kind + QUANTIFIERS[operand.get("quantifier", "")]

        key = tuple(spell(operand) for operand in operands)
        if key not in self.list_starts:
            self.list_starts[key] = len(self.operand_lists)
            self.operand_lists += [*key, "IR_END"]
        return self.list_starts[key]

    def add_op(self, instruction: Json, traits: set[str]) -> None:
        listed = instruction.get("operands", [])
        operands = [o for o in listed if o["kind"] not in ("IdResultType", "IdResult")]
        leading = 1 + len(listed) - len(operands)
        traits = traits | {"IR_KNOWN"} | set(["IR_HAS_RESULT", "IR_HAS_TYPE"][: leading - 1])
        if instruction["opname"].startswith("OpType"):
            traits.add("IR_TYPE")
        elif instruction["class"] in CODE_CLASSES and "Variable" not in instruction["opname"]:
            traits.add("IR_CODE")
        shape = plain_shape(operands, self.core_enums) or PlainShape(least=1)
        if instruction["opname"] == "OpTypeInt":  # the scan must stop to note a wide one
            shape.enum_operand, shape.enum_values = 0, 1 << 8 | 1 << 16 | 1 << 32
        enum_word = enum_set = 0
        if shape.enum_operand is not None:
            if shape.enum_values not in self.plain_sets:
                self.plain_sets.append(shape.enum_values)
            enum_word = leading + shape.enum_operand
            enum_set = self.plain_sets.index(shape.enum_values)
        annotates = "IR_ANNOTATES" in traits
        type_use = ("IR_HAS_TYPE" in traits) << 1
        uses = ((shape.id_mask & ~int(annotates)) << leading | type_use) % (1 << LONGEST_PLAIN)
        shortest, longest = leading + shape.least, min(leading + shape.most, LONGEST_PLAIN)
        run = run_of(uses & ~type_use & ~(("IR_EXTENDED" in traits) << leading))
        if run is None or run[0] > min(shortest, LATEST_RUN):
            longest = 0
        fields = [
            " | ".join(sorted(traits)),
            hex(uses),
            shortest,
            max(0, longest - shortest + 1),
            enum_word,
            enum_set,
            leading,
            leading - 1,
            *(run or (0, 0)),
        ]
        index = f"[{instruction['opcode']}]"
        self.ops.append(f"{index} = {{{', '.join(map(str, fields))}}}")
        name = sum(len(known) + 1 for known in self.names)
        self.names.append(instruction["opname"])
        self.syntax.append(f"{index} = {{{self.add_list(operands, self.core_enums)}, {name}}}")

    def set_row(self, name: str, kind: str, grammar: Json) -> str:
        choices = {i["opcode"]: i.get("operands", []) for i in grammar.get("instructions", [])}
        span = "0, 0"
        if any(o["kind"] != "IdRef" for operands in choices.values() for o in operands):
            span = self.add_choices(choices, self.core_enums | self.enums_of(grammar))
        return f'{{"{name}", IR_SET_{kind}, {{0, {span}, 0}}}}'


def array(declaration: str, rows: list[str]) -> str:
    return f"const {declaration} = {{\n" + "".join(f"    {row},\n" for row in rows) + "};\n"


def main() -> None:
    folder, traits_path, output = map(Path, sys.argv[1:])
    core = json.loads((folder / "spirv.core.grammar.json").read_text())
    # Older grammars list an opcode again under each of its aliases.
    instructions = {entry["opcode"]: entry for entry in reversed(core["instructions"])}
    traits = read_traits(traits_path, [entry["opname"] for entry in instructions.values()])
    tables = Tables(core)
    for _, instruction in sorted(instructions.items()):
        tables.add_op(instruction, traits[instruction["opname"]])

    files = {path.name: json.loads(path.read_text()) for path in folder.glob("extinst.*.json")}
    sets = [
        tables.set_row(name, kind, files.get(f"extinst.{stem}.grammar.json", {}))
        for name, kind, stem in EXTENDED_SETS
        if stem is None or f"extinst.{stem}.grammar.json" in files
    ]
    version = (
        f"SPIR-V {core['major_version']}.{core['minor_version']} revision {core['revision']}, "
        f"{len(tables.ops)} opcodes"
    )
    names = "\n".join(f'    "{name}\\0"' for name in tables.names)
    parts = [
        '/* Generated by generate_grammar.py. */\n#include "ir/grammar.h"\n',
        array("ir_op_info ir_ops[IR_OP_LIMIT]", tables.ops),
        array("ir_op_syntax ir_syntax[IR_OP_LIMIT]", tables.syntax),
        array("uint64_t ir_plain_enumerants[]", [f"{bits:#x}U" for bits in tables.plain_sets]),
        array("uint16_t ir_operand_lists[]", tables.operand_lists),
        array("ir_enum ir_enums[]", tables.enums),
        array("ir_enumerant ir_enumerants[]", tables.enumerants),
        array("ir_set_info ir_sets[]", [*sets, '{"", IR_SET_NONE, {0, 0, 0, 0}}']),
        f"const char ir_op_names[] =\n{names};\n",
        f'const char ir_grammar_version[] = "{version}";\n',
    ]
    output.write_text("\n".join(parts))


if __name__ == "__main__":
    main()
