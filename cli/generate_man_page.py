"""Makes the man page from the tool's own help, so that the two cannot differ.

Usage: generate_man_page.py TOOL OUTPUT
"""
import re
import subprocess
import sys
from pathlib import Path

CLOSING = r""".SH ENVIRONMENT
.TP
.B VK_INSTANCE_LAYERS=VK_LAYER_WHITTLE_optimizer
Turns the layer on in a program that is not started by \fBwhittle run\fR.
.TP
.B WHITTLE=1
Does the same through the implicit layer, as in Steam's launch options.
.TP
.BI VK_WHITTLE_ KEY
Each option of \fBwhittle run\fR is a setting of the layer, and has such a variable.
.SH SEE ALSO
.BR spirv\-opt (1),
.BR spirv\-val (1),
.BR dot (1)
"""


def escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return re.sub(r"^\.", r"\\&.", text, flags=re.MULTILINE)


def paragraphs(text: str) -> str:
    """Prose is filled; a paragraph with indented lines keeps its layout."""
    result = ""
    for paragraph in text.strip().split("\n\n"):
        laid_out = "\n " in paragraph or paragraph.startswith("Usage:")
        body = f".nf\n{escape(paragraph)}\n.fi" if laid_out else escape(paragraph)
        result += f".PP\n{body}\n"
    return result


def main(tool: str, output: str) -> None:
    def ask(*arguments: str) -> str:
        return subprocess.check_output([tool, *arguments], text=True)

    overview = ask("--help")
    page = f'.TH WHITTLE 1 "" "{ask("--version").splitlines()[0]}"\n'
    page += ".ad l\n.nh\n"
    page += ".SH NAME\nwhittle \\- rewrite, capture, reduce and fuzz Vulkan shaders\n"
    page += ".SH DESCRIPTION\n" + paragraphs(overview)
    for command in re.findall(r"^  (\w+) ", overview, flags=re.MULTILINE):
        page += f".SH WHITTLE {command.upper()}\n" + paragraphs(ask(command, "--help"))
    page += ".SH PASSES AND PRESETS\n" + paragraphs(ask("passes"))
    Path(output).write_text(page + CLOSING, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
