"""Writes the tables of schema.h from Vulkan's registry.

A struct is described if a root reaches it, by a member or by a pNext chain, and every member can be
read safely. Any other struct is noted in a capture by its sType alone.

Usage: generate_schema.py VK_XML VULKAN_CORE_H SPIRV_GRAMMAR SCHEMA_C NEEDS_C
"""

import json
import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree.ElementTree import Element, parse

ROOTS = """VkPhysicalDeviceFeatures2 VkDescriptorSetLayoutCreateInfo VkPipelineLayoutCreateInfo
    VkSamplerCreateInfo VkSamplerYcbcrConversionCreateInfo VkRenderPassCreateInfo
    VkRenderPassCreateInfo2 VkPipelineShaderStageCreateInfo VkComputePipelineCreateInfo
    VkGraphicsPipelineCreateInfo VkRayTracingPipelineCreateInfoKHR VkRayTracingPipelineCreateInfoNV
    VkShaderCreateInfoEXT""".split()

# Output, code that is stored apart, names that are recorded apart, and addresses of one run.
IRRELEVANT = """VkPipelineCreationFeedbackCreateInfo VkRenderPassCreationFeedbackCreateInfoEXT
    VkRenderPassSubpassFeedbackCreateInfoEXT VkShaderModuleCreateInfo VkDebugUtilsObjectNameInfoEXT
    VkShaderModuleValidationCacheCreateInfoEXT VkPipelineShaderStageModuleIdentifierCreateInfoEXT
    VkPipelineBinaryInfoKHR VkValidationFeaturesEXT VkOpaqueCaptureDescriptorDataCreateInfoEXT
    VkDevicePrivateDataCreateInfo VkDeviceDeviceMemoryReportCreateInfoEXT""".split()

# Members that a stage's own record holds, or that mean nothing outside the program.
SKIPPED = set("""sType pNext stage module pName pSpecializationInfo pStages stageCount codeType
    codeSize pCode basePipelineHandle basePipelineIndex pShaderGroupCaptureReplayHandle
    """.split())

HANDLES = {
    "VkDescriptorSetLayout": "DESCRIPTOR_SET_LAYOUT",
    "VkPipeline": "PIPELINE",
    "VkPipelineLayout": "PIPELINE_LAYOUT",
    "VkRenderPass": "RENDER_PASS",
    "VkSampler": "SAMPLER",
    "VkSamplerYcbcrConversion": "SAMPLER_YCBCR_CONVERSION",
}

# When a member of graphics state is in use. A pointer in a struct that is chained to graphics state
# is followed only if it is listed here, with an empty guard if it is always valid.
GUARDS = {
    "VkGraphicsPipelineCreateInfo.pVertexInputState": "VERTEX_INPUT",
    "VkGraphicsPipelineCreateInfo.pInputAssemblyState": "INPUT_ASSEMBLY",
    "VkGraphicsPipelineCreateInfo.pTessellationState": "TESSELLATION",
    "VkGraphicsPipelineCreateInfo.pViewportState": "VIEWPORT_STATE",
    "VkGraphicsPipelineCreateInfo.pRasterizationState": "RASTERIZATION",
    "VkGraphicsPipelineCreateInfo.pMultisampleState": "MULTISAMPLE",
    "VkGraphicsPipelineCreateInfo.pDepthStencilState": "DEPTH_STENCIL",
    "VkGraphicsPipelineCreateInfo.pColorBlendState": "COLOR_BLEND",
    "VkPipelineViewportStateCreateInfo.pViewports": "VIEWPORTS",
    "VkPipelineViewportStateCreateInfo.pScissors": "SCISSORS",
    "VkPipelineViewportDepthClampControlCreateInfoEXT.pDepthClampRange": "DEPTH_CLAMP_RANGE",
    "VkPipelineDiscardRectangleStateCreateInfoEXT.pDiscardRectangles": "DISCARD_RECTANGLES",
    "VkPipelineMultisampleStateCreateInfo.pSampleMask": "SAMPLE_MASK",
    "VkPipelineSampleLocationsStateCreateInfoEXT.sampleLocationsInfo": "SAMPLE_LOCATIONS",
    "VkPipelineColorBlendStateCreateInfo.pAttachments": "BLEND_ATTACHMENTS",
    "VkPipelineColorWriteCreateInfoEXT.pColorWriteEnables": "COLOR_WRITES",
    "VkPipelineRenderingCreateInfo.colorAttachmentCount": "RENDERING_OUTPUT",
    "VkPipelineRenderingCreateInfo.pColorAttachmentFormats": "RENDERING_OUTPUT",
    "VkRenderingAttachmentLocationInfo.colorAttachmentCount": "RENDERING_OUTPUT",
    "VkRenderingAttachmentLocationInfo.pColorAttachmentLocations": "RENDERING_OUTPUT",
    "VkRenderingInputAttachmentIndexInfo.pColorAttachmentInputIndices": "RENDERING_INPUT",
    "VkRenderingInputAttachmentIndexInfo.pDepthInputAttachmentIndex": "RENDERING_INPUT",
    "VkRenderingInputAttachmentIndexInfo.pStencilInputAttachmentIndex": "RENDERING_INPUT",
    "VkPipelineVertexInputDivisorStateCreateInfo.pVertexBindingDivisors": "",
    "VkPipelineLibraryCreateInfoKHR.pLibraries": "",
}

# Members that count only while another has one of some values.
SELECTED = {
    "VkDescriptorSetLayoutBinding.pImmutableSamplers": (
        "descriptorType",
        ["VK_DESCRIPTOR_TYPE_SAMPLER", "VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER"],
    ),
    "VkPipelineSampleLocationsStateCreateInfoEXT.sampleLocationsInfo": (
        "sampleLocationsEnable",
        ["VK_TRUE"],
    ),
    "VkPipelineViewportDepthClampControlCreateInfoEXT.pDepthClampRange": (
        "depthClampMode",
        ["VK_DEPTH_CLAMP_MODE_USER_DEFINED_RANGE_EXT"],
    ),
}

SCALARS = {"VkBool32": "BOOLEAN", "float": "FLOAT", "int32_t": "SIGNED"}
UNSIGNED = {"uint8_t", "uint16_t", "uint32_t", "uint64_t", "size_t"}
GRAPHICS_STATE = re.compile(r"VkGraphicsPipelineCreateInfo|VkPipeline\w+StateCreateInfo")


class Unreadable(Exception):
    """A struct has a member that cannot be read safely."""


@dataclass(frozen=True)
class Member:
    path: str
    type: str
    kind: str
    shape: str = "VALUE"
    count: str = "0"
    guard: str = ""
    required: bool = False
    selector: str = ""
    selection: str = "0"


def for_vulkan(element: Element) -> bool:
    return "vulkan" in element.get("api", "vulkan").split(",")


def members_of(struct: Element) -> list[Element]:
    return [member for member in struct.findall("member") if for_vulkan(member)]


def declaration(member: Element) -> str:
    parts = [member.text or ""]
    for child in member:
        parts += [child.text or "" if child.tag != "comment" else "", child.tail or ""]
    return "".join(parts)


def without_vendor(name: str) -> str:
    """Promotion to the core drops a name's suffix, and the tables above serve both spellings."""
    return re.sub(r"(KHR|EXT)(?=\.|$)", "", name)


class Schema:
    def __init__(self, registry: Element, header: str) -> None:
        stable = re.sub(r"#ifdef VK_ENABLE_BETA_EXTENSIONS.*?#endif", "", header, flags=re.DOTALL)
        self.declared = set(re.findall(r"\w+", stable))
        self.types = {
            entry.get("name", "") or entry.findtext("name", ""): entry
            for entry in registry.findall("types/type")
            if for_vulkan(entry)
        }
        self.guards = {without_vendor(key): guard for key, guard in GUARDS.items()}
        self.structs: dict[str, list[Member]] = {}
        self.extenders: dict[str, list[str]] = {}
        for name in self.types:
            for base in self.bases(name):
                self.extenders.setdefault(base, []).append(name)

    def bases(self, name: str) -> list[str]:
        return self.types[name].get("structextends", "").replace(",", " ").split()

    def resolve(self, name: str) -> str:
        return self.types[name].get("alias", name) if name in self.types else name

    def category(self, name: str) -> str:
        return self.types[name].get("category", "")

    def structure_type(self, name: str) -> str:
        return members_of(self.types[name])[0].get("values", "")

    def kind(self, name: str) -> str:
        if name in SCALARS:
            return SCALARS[name]
        if name in UNSIGNED or self.category(name) in ("enum", "bitmask", "basetype"):
            return "UNSIGNED"
        if name in HANDLES:
            return "HANDLE"
        if self.category(name) != "struct":
            raise Unreadable(name)
        self.describe(name)
        return "STRUCT"

    def shape(self, struct: str, member: Element) -> tuple[str, str]:
        text = declaration(member)
        length = member.get("len")
        if ":" in text or text.count("*") + text.count("[") > 1:
            raise Unreadable(text)
        if "[" in text:
            return "FIXED_ARRAY", text[text.index("[") + 1:text.index("]")]
        if "*" not in text:
            return "VALUE", "0"
        if "const" not in text:
            raise Unreadable(text)
        if member.findtext("name") == "pSampleMask":
            return "SAMPLE_MASK", f"offsetof({struct}, rasterizationSamples)"
        if length is None:
            return "POINTER", "0"
        if not any(
            (other.findtext("name"), other.findtext("type")) == (length, "uint32_t")
            for other in members_of(self.types[struct])
        ):
            raise Unreadable(text)
        return "ARRAY", f"offsetof({struct}, {length})"

    def union_members(self, member: Element, union: str) -> list[Member]:
        name, selector = member.findtext("name"), member.get("selector")
        if union == "VkClearColorValue":
            return [Member(f"{name}.uint32", "uint32_t", "UNSIGNED", "FIXED_ARRAY", "4")]
        if not selector:
            raise Unreadable(union)
        return [
            replace(row, path=f"{name}.{row.path}", selector=selector, selection=selection)
            for choice in members_of(self.types[union])
            for selection in choice.get("selection", "").split(",")
            if selection in self.declared
            for row in self.member_rows(union, choice)
        ]

    def member_rows(self, struct: str, member: Element) -> list[Member]:
        name, type_name = member.findtext("name", ""), self.resolve(member.findtext("type", ""))
        key = f"{struct}.{name}"
        if self.category(type_name) == "union":
            return self.union_members(member, type_name)
        guard = self.guards.get(without_vendor(key))
        extends_state = any(map(GRAPHICS_STATE.match, self.bases(struct)))
        doubtful = extends_state or member.get("noautovalidity")
        if "*" in declaration(member) and doubtful and guard is None and key not in SELECTED:
            raise Unreadable(key)
        shape, count = self.shape(struct, member)
        optional = doubtful or guard or member.get("optional", "").startswith("true")
        required = shape == "ARRAY" and not optional
        row = Member(name, type_name, self.kind(type_name), shape, count, guard or "", required)
        selector, selections = SELECTED.get(key, ("", ["0"]))
        return [replace(row, selector=selector, selection=value) for value in selections]

    def describe(self, name: str) -> None:
        if name in self.structs:
            return
        if not self.declared >= {name, self.structure_type(name) or name} or name in IRRELEVANT:
            raise Unreadable(name)
        self.structs[name] = [
            row
            for member in members_of(self.types[name])
            if member.findtext("name") not in SKIPPED
            for row in self.member_rows(name, member)
        ]
        for extender in self.extenders.get(name, []):
            try:
                self.describe(extender)
            except Unreadable:
                continue

    def member_line(self, struct: str, row: Member, name_offset: int) -> str:
        target = "0"
        if row.kind == "STRUCT":
            target = str(list(self.structs).index(row.type))
        elif row.kind == "HANDLE":
            target = "VK_OBJECT_TYPE_" + HANDLES[row.type]
        guard = "CAPTURE_IF_" + row.guard if row.guard else "0"
        selector = f"offsetof({struct}, {row.selector}) + 1" if row.selector else "0"
        return (
            f"{name_offset}, {target}, {guard}, {row.selection}, {selector}, "
            f"offsetof({struct}, {row.path}), sizeof({row.type}), {row.count}, "
            f"CAPTURE_{row.kind}, CAPTURE_{row.shape}, {int(row.required)}"
        )

    def source(self) -> str:
        offsets: dict[str, int] = {}
        size = 0
        for name in [*self.structs, *(row.path for rows in self.structs.values() for row in rows)]:
            if name not in offsets:
                offsets[name] = size
                size += len(name) + 1
        members: list[str] = []
        structs = []
        for name, rows in self.structs.items():
            structure_type = self.structure_type(name)
            structs.append(
                f"{offsets[name]}, {structure_type or 0}, sizeof({name}), {len(members)}, "
                f"{len(rows)}, {int(bool(structure_type))}, {int(bool(self.bases(name)))}"
            )
            members += [self.member_line(name, row, offsets[row.path]) for row in rows]
        irrelevant = ["VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO"]
        irrelevant += [self.structure_type(name) for name in IRRELEVANT if name in self.declared]
        names = "".join(f'\n    "{name}\\0"' for name in offsets)
        return (
            f"const char capture_names[] ={names};\n"
            + table("capture_member capture_members", members)
            + table("capture_struct capture_structs", structs)
            + f"const size_t capture_struct_count = {len(structs)};\n"
            + f"const uint32_t capture_irrelevant_types[] = {{{', '.join(irrelevant)}}};\n"
            + f"const size_t capture_irrelevant_type_count = {len(irrelevant)};\n"
        )


def table(name: str, rows: list[str]) -> str:
    return f"const {name}[] = {{\n" + "".join(f"    {{{row}}},\n" for row in rows) + "};\n"


def needs_source(registry: Element, grammar: Path) -> str:
    kinds = json.loads(grammar.read_text(encoding="utf-8"))["operand_kinds"]
    numbers = {
        name: entry["value"]
        for kind in kinds
        if kind["kind"] == "Capability"
        for entry in kind["enumerants"]
        for name in [entry["enumerant"], *entry.get("aliases", [])]
    }
    extensions = [
        f'{extension.get("number")}, "{extension.get("name")}"'
        for extension in registry.findall("extensions/extension")
        if extension.get("supported") != "disabled"
    ]
    capabilities = [
        f'{numbers[capability.get("name")]}, "{name}"'
        for capability in registry.findall("spirvcapabilities/spirvcapability")
        if capability.get("name") in numbers
        for enable in capability
        if (name := enable.get("feature") or enable.get("extension"))
    ]
    return table("capture_need capture_extensions", [*extensions, "0, NULL"]) + table(
        "capture_need capture_capabilities", [*capabilities, "0, NULL"]
    )


def main() -> None:
    xml, header, grammar, schema_path, needs_path = map(Path, sys.argv[1:])
    registry = parse(xml).getroot()
    schema = Schema(registry, header.read_text(encoding="utf-8"))
    for root in ROOTS:
        if root in schema.declared:
            schema.describe(root)
    preamble = '/* Written by generate_schema.py. */\n#include "capture/schema.h"\n\n'
    schema_path.write_text(preamble + schema.source(), encoding="utf-8")
    needs_path.write_text(preamble + needs_source(registry, grammar), encoding="utf-8")


if __name__ == "__main__":
    main()
