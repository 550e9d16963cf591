"""Finds the changes to the SDK's headers that are not additions."""

import copy
import subprocess
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from surface import Surface

ABIDIFF_FOUND_CHANGES = 4


def pairs(frozen: Element, current: Element, tag: str) -> Iterator[tuple[Element, Element]]:
    """The frozen and the current definition of each struct or enum that both have."""
    known = {old.get("name"): old for old in frozen.iter(tag) if len(old) > 0}
    for new in current.iter(tag):
        if new.get("name") in known and len(new) > 0:
            yield known[new.get("name")], new


def is_sized(struct: Element) -> bool:
    return struct.find("data-member[1]/var-decl[@name='struct_size']") is not None


def drop_appended_members(old: Element, new: Element) -> None:
    """A member in the old tail padding stays for abidiff to find: struct_size cannot show it."""
    old_size = old.attrib["size-in-bits"]
    for member in new.findall("data-member"):
        if int(member.attrib["layout-offset-in-bits"]) >= int(old_size):
            new.remove(member)
            new.set("size-in-bits", old_size)


def drop_appended_values(old: Element, new: Element) -> None:
    highest = max(int(value.attrib["value"]) for value in old.findall("enumerator"))
    for value in new.findall("enumerator"):
        if int(value.attrib["value"]) > highest:
            new.remove(value)


def is_helper_around(struct: Element, type_ids: set[str]) -> bool:
    """Whether it belongs to util/, and so never crosses the ABI, and holds one of these types."""
    held = {member.get("type-id") for member in struct.iterfind("data-member/var-decl")}
    return "/weir/util/" in struct.get("filepath", "") and not held.isdisjoint(type_ids)


def restore_offsets(old: Element, new: Element) -> None:
    new.set("size-in-bits", old.attrib["size-in-bits"])
    for was, now in zip(old.findall("data-member"), new.findall("data-member"), strict=False):
        now.set("layout-offset-in-bits", was.attrib["layout-offset-in-bits"])


def without_additions(frozen: Element, current: Element) -> Element:
    corpus = copy.deepcopy(current)
    for old, new in pairs(frozen, corpus, "enum-decl"):
        drop_appended_values(old, new)

    structs = list(pairs(frozen, corpus, "class-decl"))
    grown = set()
    for old, new in structs:
        if is_sized(old) and new.get("size-in-bits") != old.get("size-in-bits"):
            drop_appended_members(old, new)
            grown.add(new.attrib["id"])
    grown |= {
        name.attrib["id"] for name in corpus.iter("typedef-decl") if name.get("type-id") in grown
    }
    for old, new in structs:
        if is_helper_around(new, grown):
            restore_offsets(old, new)
    return corpus


def abidiff(frozen: Element, current: Element, scratch: Path) -> list[str]:
    files = [scratch / "frozen.abi", scratch / "current.abi"]
    for file, corpus in zip(files, [frozen, current], strict=True):
        file.write_text(ElementTree.tostring(corpus, encoding="unicode"))
    flags = ["--no-default-suppression", "--harmless", "--no-added-syms"]
    done = subprocess.run(["abidiff", *flags, *files], stdout=subprocess.PIPE, text=True)
    if done.returncode > 0 and done.returncode & ABIDIFF_FOUND_CHANGES:
        return [done.stdout]
    done.check_returncode()
    return []


def changed_macros(frozen: dict[str, str], current: dict[str, str]) -> Iterator[str]:
    for name, definition in frozen.items():
        if name not in current:
            yield f"macro {name} is removed"
        elif current[name] != definition:
            yield f"macro {name} was '{definition.strip()}', and is '{current[name].strip()}'"


def breaches(frozen: Surface, current: Surface, scratch: Path) -> list[str]:
    """A report on each kind of breach; none if `current` only adds to `frozen`."""
    return [
        *(f"header {name} is removed" for name in sorted(frozen.headers - current.headers)),
        *changed_macros(frozen.macros, current.macros),
        *abidiff(frozen.corpus, without_additions(frozen.corpus, current.corpus), scratch),
    ]
