"""A scene with all that it instances and inherits, as one tree of nodes."""

from collections.abc import Mapping
from pathlib import Path

from rayscope.errors import InputError
from rayscope.formats.words import quoted
from rayscope.games.godot.model import Model
from rayscope.games.godot.model_layout import SKELETON, node_name
from rayscope.games.godot.nodes import ATTACHMENT, SHAPE, Node
from rayscope.games.godot.project import MOST_NODES, Project
from rayscope.games.godot.syntax import MOST_VALUES, Allowance, Call, Document, Section

MOST_DEPTH = 128
MOST_INSTANCING = 32
MOST_MODELS = 32


class Tree:
    def __init__(
        self, document: Document, project: Project, given: Mapping[str, Model | Document] = {}
    ) -> None:
        """What is `given` stands in for the files that the document names so."""
        self.document, self.project = document, project
        self.nodes: list[Node] = []
        self._by_name: dict[str, Node] = {}
        self._allowance = Allowance(MOST_NODES, "nodes")
        self._values = Allowance(MOST_VALUES, "values on its nodes")
        self._given = given
        self._models: dict[Path, Model | str] = {}
        self._unopened: dict[Node, Section] = {}
        self._instances: dict[Section, Document | Section | str | None] = {}
        self._measures: dict[Document, tuple[int, int]] = {}
        self._allowance.spend(self._measure((document,))[0])
        self._fill(self._new("", None), document)
        self._open_models()

    @property
    def unread_scenes(self) -> list[Node]:
        """Unlike a model, each of these may hold zones."""
        return [node for node in self.nodes if node.unread and node not in self._unopened]

    def _new(self, name: str, parent: Node | None) -> Node:
        node = Node(name, parent, len(self.nodes), parent.depth + 1 if parent else 0)
        if node.depth > MOST_DEPTH:
            raise InputError(f"its nodes nest more than {MOST_DEPTH} deep, which is the limit")
        if parent:
            parent.children[name] = node
        self.nodes.append(node)
        self._by_name.setdefault(name, node)
        return node

    def _child(self, parent: Node, name: str) -> Node:
        """One that no section has made is made as a step of a path."""
        self._allowance.spend(name not in parent.children)
        return parent.children.get(name) or self._new(name, parent)

    def find(self, start: Node, path: str) -> Node | None:
        """Follows a `NodePath`."""
        node: Node | None = start
        for step in path.split("/"):
            if step.startswith("%"):
                node = self._by_name.get(step[1:])
            elif node and step not in ("", "."):
                node = node.parent if step == ".." else node.children.get(step)
        return node

    def _fill(self, root: Node, document: Document) -> None:
        """Builds a scene, which is being instanced as `root`."""
        by_path = {".": root}
        for place, section in enumerate(document.all("node")):
            name, path = section.text("name"), section.text("parent")
            if not name or bool(path) != bool(place):
                raise section.error("each node needs a name, and each but the first a parent")
            if place:
                if path not in by_path:
                    by_path[path] = self._along(root, path)
                node = self._node(section, by_path[path], name)
                by_path[name if path == "." else f"{path}/{name}"] = node
            else:
                node = root
                node.name, node.declared = node.name or name, node.declared or section
            node.type = section.type or node.type
            if instanced := self._instances[section]:
                node.is_instance = True
                if isinstance(instanced, Document):
                    self._fill(node, instanced)
                elif isinstance(instanced, Section):
                    self._unopened[node] = instanced
                else:
                    node.unread = instanced
            self._values.spend(len(section.properties))
            node.sections.append(section)
            if len(node.sections) > 2 * MOST_INSTANCING:
                raise section.error(f"the node {quoted(name)} is listed again and again")

    def _along(self, node: Node, path: str) -> Node:
        steps = [step for step in path.split("/") if step not in ("", ".")]
        self._allowance.spend(len(steps) // 8)
        for step in steps:
            node = self._child(node, step)
        return node

    def _node(self, section: Section, parent: Node, name: str) -> Node:
        """A section with neither a type nor an instance changes a node that is there already."""
        if not section.attributes.keys() & {"type", "instance", "instance_placeholder"}:
            return self._child(parent, name)
        if name in parent.children:
            raise section.error(f"two nodes are called {quoted(name)} here; rename one in Godot")
        node = self._new(name, parent)
        node.declared = section
        return node

    def _instanced(self, section: Section) -> Document | Section | str | None:
        """A scene, a model's `[ext_resource]`, or why the scene is not read. None if it is no instance."""
        if (attribute := section.attributes.get("instance")) is None:
            placeholder = section.text("instance_placeholder")
            return f"{quoted(placeholder)} is loaded only when a script asks for it" if placeholder else None
        call, document = attribute.value, section.document
        if not isinstance(call, Call) or not (external := document.resources.get(("ExtResource", call.text))):
            raise attribute.error(f"names no [ext_resource] of this file: {quoted(attribute.written)}")
        written = external.text("path")
        if written.lower().endswith(".scn"):
            return f"{quoted(written)} is not read, as it is binary: save it as a .tscn"
        if not written.lower().endswith(".tscn"):
            return external
        if document is self.document and isinstance(given := self._given.get(written), Document):
            return given
        path = self.project.external(external)
        return self.project.document(path) if path else f"cannot find {quoted(written)}"

    def _measure(self, chain: tuple[Document, ...]) -> tuple[int, int]:
        """The nodes in the chain's last scene, and how deep it instances. Nothing is built yet."""
        document = chain[-1]
        if document not in self._measures:
            if not document.all("gd_scene") or not document.all("node"):
                raise InputError("this is no scene: it needs [gd_scene] and a [node]", document.source.path)
            nodes, depth = len(document.all("node")), 0
            for section in document.all("node"):
                scene = self._instances[section] = self._instanced(section)
                if isinstance(scene, Document):
                    if scene in chain:
                        names = [each.source.path.name for each in (*chain[chain.index(scene) :], scene)]
                        raise section.error(f"scenes include each other: {' → '.join(names)}")
                    if len(chain) + self._measures.get(scene, (0, 0))[1] > MOST_INSTANCING:
                        cause = f"scenes are instanced more than {MOST_INSTANCING} deep, which is the limit"
                        raise section.error(cause)
                    inner_nodes, inner_depth = self._measure((*chain, scene))
                    nodes, depth = nodes + inner_nodes, max(depth, inner_depth + 1)
            self._measures[document] = nodes, depth
        return self._measures[document]

    def _open_models(self) -> None:
        """A model takes long to read, so only those are read that may hold the zones' skeleton."""
        mounts = [node for node in self.nodes if node.is_mount]
        shapes = [node for node in self.nodes if node.type == SHAPE]
        holding = _with_ancestors([*mounts, *(node for node in _with_ancestors(shapes) if not node.type)])
        entered = [node for node in self._unopened if any(each in holding for each in node.children.values())]
        for node in entered:
            self._open(node)
        has_zones = not _with_ancestors(shapes).keys().isdisjoint(mounts)
        if not has_zones or any("external_skeleton" in node.properties for node in mounts):
            for node in sorted(self._unopened, key=lambda node: node.depth):
                self._open(node)

    def _model(self, external: Section) -> Model | str:
        """Or else why it cannot be used."""
        written = external.text("path")
        if isinstance(given := self._given.get(written), Model):
            return given
        if (path := self.project.external(external)) is None:
            return f"cannot find {quoted(written)}"
        if path not in self._models:
            if sum(isinstance(each, Model) for each in self._models.values()) == MOST_MODELS:
                return f"{quoted(written)} is not read, as {MOST_MODELS} models are the limit"
            try:
                self._models[path] = Model(path, self.project)
            except InputError as error:
                cause = error.cause if error.path in (None, path) else str(error)
                self._models[path] = f"{quoted(written)} is not read, as {cause}"
        return self._models[path]

    def _open(self, root: Node) -> None:
        """Adds the nodes that Godot's importer makes. Some are there already, as steps of paths."""
        if root.model or root.unread:
            return
        model = self._model(self._unopened[root])
        if isinstance(model, str):
            root.unread = model
            return
        layout, source = model.layout, model.source
        self._allowance.spend(len(layout.skeleton_of))
        root.type, root.model, root.imported_transform = "Node3D", model, model.root_transform

        def add(parent: Node, name: str, kind: str, index: int = -1) -> Node:
            node = self._child(parent, node_name(name))
            if not node.declared:
                node.type, node.model, node.source = kind, model, index
            return node

        def attach(bone: int, name: str) -> Node:
            node = add(made[bone], name, ATTACHMENT)
            node.imported_bone = model.names[bone]
            return node

        made, meshes = {-1: root}, set(model.tree.meshes)
        for index in layout.below(layout.children[-1]):
            parent, name = model.tree.parents[index], model.names[index]
            if (holder := layout.skeleton_of.get(index)) is not None:
                made[index] = add(made[holder], model.skeleton_names[holder], SKELETON, holder)
                if index in meshes:
                    add(attach(index, layout.names[index]), layout.names[index], "MeshInstance3D", index)
            elif source.has_own_root and index == 0:
                made[index], root.source = root, index
                root.imported_transform = model.root_transform @ model.pose[index]
            else:
                above = made[parent]
                if parent in layout.skeleton_of and index not in source.skinned:
                    above = attach(parent, name if source.is_fbx else layout.names[parent])
                made[index] = add(above, name, "MeshInstance3D" if index in meshes else "Node3D", index)
                made[index].imported_transform = model.pose[index]
        # The importer moves each skinned mesh below its skeleton, and adds a player for the clips.
        for index, joints in source.skinned.items():
            for joint in joints[:1]:
                add(made[joint], model.names[index], "MeshInstance3D", index)
        add(root, "AnimationPlayer", "AnimationPlayer")


def _with_ancestors(nodes: list[Node]) -> dict[Node, None]:
    found: dict[Node, None] = {}
    for start in nodes:
        for node in start.lineage:
            if node in found:
                break
            found[node] = None
    return found
