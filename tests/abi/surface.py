"""Describes all that a folder of SDK headers offers to a plugin."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree


@dataclass(frozen=True)
class Surface:
    headers: set[str]
    macros: dict[str, str]
    corpus: ElementTree.Element  # abidw's description of the types, constants and functions


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def macros_in(preprocessed: str) -> dict[str, str]:
    return dict(re.findall(r"^#define (WEIR_\w+)(.*)", preprocessed, re.MULTILINE))


def probes_for(preprocessed: str) -> list[str]:
    """A variable for each public name, since abidw describes only what a symbol leads to."""
    code = re.sub(r'^#.*|"(\\.|[^"\\\n])*"(?!\')', "", preprocessed, flags=re.MULTILINE)
    names = set(re.findall(r"\b(?:(?:struct|union|enum) )?weir_\w+", code))
    unnamed_enums = " ".join(re.findall(r"\benum\s*\{(.*?)\}", code, re.DOTALL))
    constants = set(re.findall(r"\bWEIR_\w+", unnamed_enums))
    return sorted(
        [f"__typeof__({name}) *probe_{name.replace(' ', '_')};" for name in names]
        + [f"enum of_{name} {{ value_of_{name} = {name} }} probe_{name};" for name in constants]
    )


def describe(include: Path, scratch: Path) -> Surface:
    headers = {str(path.relative_to(include)) for path in include.rglob("*.h")}
    includes = [f"#include <{header}>" for header in sorted(headers)]
    source, library = scratch / "probe.c", scratch / "probe.so"
    compiler = ["cc", "-std=c11", "-D_GNU_SOURCE", f"-I{include}"]

    source.write_text("\n".join(includes) + "\n")
    preprocessed = output_of(*compiler, "-E", "-dD", source)
    source.write_text("\n".join(includes + probes_for(preprocessed)) + "\n")
    output_of(*compiler, "-g", "-shared", "-nostdlib", source, "-o", library)
    corpus = ElementTree.fromstring(output_of("abidw", "--no-corpus-path", library))
    return Surface(headers, macros_in(preprocessed), corpus)
