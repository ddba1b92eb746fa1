"""Changes to the text of one scene. What it takes from other scenes is overridden, as Godot's editor does."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rayscope.formats.patch import Change, Edit, Patch, make_patch
from rayscope.formats.spelling import line_end
from rayscope.games.godot.model_layout import Names, node_name
from rayscope.games.godot.nodes import Node
from rayscope.games.godot.syntax import Section, string_text
from rayscope.games.godot.tree import Tree

_NODE_PATH = re.compile(r'NodePath\("([^":]*)')


@dataclass
class _NewSection:
    header: str
    values: dict[str, str] = field(default_factory=dict)

    @property
    def lines(self) -> list[str]:
        return [self.header, *(f"{key} = {text}" for key, text in self.values.items())]


def child_path(parent: str, name: str) -> str:
    return name if parent == "." else f"{parent}/{name}"


class SceneEditor:
    def __init__(self, tree: Tree) -> None:
        self._tree, self.document = tree, tree.document
        self._source, self._line_end = self.document.source, line_end(self.document.source)
        self._edits: list[Edit] = []
        self._resources: list[_NewSection] = []
        self._nodes: dict[str, _NewSection] = {}
        """By path."""
        self._last_lines: dict[str, None] = {}
        self._removed: set[Section] = set()
        self._section_ends = {section.end for section in self.document.sections}
        self._connections: dict[str, list[Section]] = {}
        for each in self.document.all("connection"):
            for path in {each.text("from"), each.text("to")}:
                self._connections.setdefault(path, []).append(each)
        self._ids = Names(name for _, name in self.document.resources)
        self._names: dict[str, Names] = {}
        self._editable = {each.text("path") for each in self.document.all("editable")}
        self._mentioned = {
            path.rpartition("/")[2].lstrip("%") for path in _NODE_PATH.findall(self._source.text)
        }

    def owns(self, node: Node) -> bool:
        """This file, and no other, puts the node into the tree."""
        return node.declared is not None and node.declared.document is self.document

    def connections(self, node: Node) -> list[Section]:
        return self._connections.get(node.path, [])

    def is_mentioned(self, node: Node) -> bool:
        """A track or a property may lead to it."""
        return node.name in self._mentioned

    def set(self, node: Node, key: str, text: str) -> None:
        if section := node.section_in(self.document):
            self.set_value(section, key, text)
        else:
            assert node.parent
            self.override(node.parent.path, node.name, {key: text})
            self._open(node.parent)

    def set_value(self, section: Section, key: str, text: str) -> None:
        if old := section.properties.get(key):
            self._edits.append(Edit(old.start, old.end, text))
        else:
            at = section.header_end if key in ("transform", "radius") else section.end
            self._edits.append(Edit(at, at, f"{self._line_end}{key} = {text}"))

    def override(self, parent: str, name: str, values: Mapping[str, str]) -> None:
        header = f"[node name={string_text(name)} parent={string_text(parent)}]"
        self._nodes.setdefault(child_path(parent, name), _NewSection(header)).values.update(values)

    def _open(self, node: Node) -> None:
        """Godot's editor drops the changes within an instance that is not marked as editable."""
        for each in reversed(list(node.lineage)[:-1]):
            if each.is_instance:
                self.make_editable(each.path)

    def make_editable(self, path: str) -> None:
        if path not in self._editable:
            self._last_lines[f"[editable path={string_text(path)}]"] = None

    def add_node(
        self, parent: Node | str, name: str, attributes: Sequence[str], values: Mapping[str, str]
    ) -> str:
        """Gives its path. A parent that is itself new is given by its path."""
        taken: Sequence[str] = ()
        if isinstance(parent, Node):
            self._open(parent if not self.owns(parent) else parent.parent or parent)
            taken = [name for name, each in parent.children.items() if each.declared not in self._removed]
            parent = parent.path
        name = self._names.setdefault(parent, Names(taken)).unique(node_name(name))
        kinds = [each for each in attributes if each.startswith("type=")]
        others = [each for each in attributes if each not in kinds]
        header = " ".join(
            ["[node", f"name={string_text(name)}", *kinds, f"parent={string_text(parent)}", *others]
        )
        self._nodes[child_path(parent, name)] = _NewSection(f"{header}]", dict(values))
        return child_path(parent, name)

    def connect_like(self, node: Node, path: str) -> None:
        """Gives a new node the signal connections of an old one."""
        for each in self.connections(node):
            ends = {key: string_text(path) for key in ("from", "to") if each.text(key) == node.path}
            copied = (
                f"{key}={ends.get(key, value.written)}"
                for key, value in each.attributes.items()
                if not key.endswith("_uid_path")
            )
            self._last_lines[f"[connection {' '.join(copied)}]"] = None

    def add_resource(self, kind: str, values: Mapping[str, str]) -> str:
        """Gives the value that refers to it."""
        name = string_text(self._ids.unique(f"{kind}_zone"))
        self._resources.append(_NewSection(f'[sub_resource type="{kind}" id={name}]', dict(values)))
        return f"SubResource({name})"

    def remove(self, section: Section) -> None:
        """With the blank lines before it."""
        start = section.start
        while self._source.text[start - 1] in " \t\r\n":
            start -= 1
        # A comment before it keeps its line end, or it would swallow what is added here.
        self._edits.append(Edit(start if start in self._section_ends else section.start, section.end, ""))
        self._removed.add(section)

    def is_removed(self, node: Node) -> bool:
        return node.declared in self._removed

    def _after(self, section: Section, blocks: Sequence[Sequence[str]]) -> Edit:
        end = self._line_end
        return Edit(section.end, section.end, "".join(2 * end + end.join(block) for block in blocks if block))

    def patches(self, changes: Sequence[Change]) -> tuple[Patch, ...]:
        sections, nodes = self.document.sections, self.document.all("node")
        edits = [
            *self._edits,
            self._after(sections[sections.index(nodes[0]) - 1], [each.lines for each in self._resources]),
            self._after(nodes[-1], [each.lines for each in self._nodes.values()]),
            self._after(sections[-1], [sorted(self._last_lines, key=lambda line: line.startswith("[e"))]),
        ]
        more = len(self._resources) - sum(each.kind == "sub_resource" for each in self._removed)
        if more and (steps := sections[0].attributes.get("load_steps")):
            edits.append(Edit(steps.start, steps.end, str(int(steps.of(float)) + more)))
        patch = make_patch(self._source, edits, changes)
        return (patch,) if patch.after != patch.before else ()
