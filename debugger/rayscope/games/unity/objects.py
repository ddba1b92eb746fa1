"""All the objects of a prefab: its own, and those of the prefabs and models in it, with their overrides."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rayscope.errors import InputError
from rayscope.formats.files import digest, same_file
from rayscope.formats.text import TextFile
from rayscope.games.unity.documents import (
    ANIMATOR,
    GAME_OBJECT,
    INSTANCE,
    MESH_FILTER,
    MESH_RENDERER,
    MOST_OBJECTS,
    RECT_TRANSFORM,
    RIGIDBODY,
    SKINNED_RENDERER,
    TRANSFORM,
    Document,
    Link,
    Value,
    documents,
    read_yaml,
)
from rayscope.games.unity.model import Model, split
from rayscope.games.unity.project import Project
from rayscope.geometry.transforms import matrix_quaternion

MOST_NESTING = 32
MOST_OVERRIDES = 1_000_000
"""Counted for each time that they apply."""

BOX_COLLIDER, SPHERE_COLLIDER, CAPSULE_COLLIDER = 65, 135, 136
COLLIDERS = {
    BOX_COLLIDER: "BoxCollider",
    SPHERE_COLLIDER: "SphereCollider",
    CAPSULE_COLLIDER: "CapsuleCollider",
}
OTHER_COLLIDERS = {
    64: "mesh collider",
    143: "character controller",
    146: "wheel collider",
    154: "terrain collider",
    **dict.fromkeys((58, 60, 61, 66, 68, 70), "2D collider"),
}
TRANSFORMS = (TRANSFORM, RECT_TRANSFORM)
POSITION, ROTATION, SCALE = (
    tuple(f"m_Local{name}.{axis}" for axis in axes)
    for name, axes in (("Position", "xyz"), ("Rotation", "xyzw"), ("Scale", "xyz"))
)
_READ = {GAME_OBJECT, MESH_FILTER, MESH_RENDERER, SKINNED_RENDERER, ANIMATOR, RIGIDBODY}
_READ |= {*TRANSFORMS, *COLLIDERS, *OTHER_COLLIDERS}
_LINKS = ("m_GameObject", "m_Father", "m_Mesh", "m_Controller")
_BONE = "m_Bones.Array.data[{}]"


@dataclass(eq=False)
class Object:
    """Its values and links go by Unity's property paths, such as `m_Center.x`."""

    kind: int
    file_id: int = 0
    """In the outermost prefab."""
    document: Document | None = None
    """Where it is written, in whichever prefab. A model's objects have none."""
    instance: Document | None = None
    """The instance that brings it into the outermost prefab, unless it is that prefab's own."""
    source_id: int = 0
    """Its id in what that instance is of."""
    origin: tuple[Model, int] | None = None
    imported: dict[str, float] = field(default_factory=dict)
    """A model's values."""
    overrides: dict[str, Value] = field(default_factory=dict)
    links: dict[str, "Object | Link"] = field(default_factory=dict)
    """A `Link` is to another file, or to an object that cannot be found."""
    is_removed: bool = False

    def value(self, path: str) -> Value | None:
        if path in self.overrides or not self.document:
            return self.overrides.get(path)
        key, _, axis = path.partition(".")
        return (self.document.body[key] if axis else self.document.body).fields.get(axis or key)

    def text(self, path: str, default: str = "") -> str:
        return found.text if (found := self.value(path)) else default

    def number(self, path: str) -> float:
        if found := self.value(path):
            return found.number()
        if self.document:
            raise self.document.source.error(f"this object has no {path}", self.document.start)
        return self.imported[path]

    def linked(self, path: str) -> "Object | None":
        found = self.links.get(path)
        return found if isinstance(found, Object) else None

    @property
    def name(self) -> str:
        return self.text("m_Name", self.origin[0].names[self.origin[1]] if self.origin else "")

    @property
    def is_enabled(self) -> bool:
        return self.text("m_IsActive" if self.kind == GAME_OBJECT else "m_Enabled") != "0"

    @property
    def bones(self) -> list["Object | None"]:
        """A skinned renderer's."""
        count = sum(path.startswith("m_Bones.Array.data") for path in self.links)
        return [self.linked(_BONE.format(place)) for place in range(count)]


def id_through(instance: Document, source_id: int) -> int:
    """The id that an object of an instance has in the prefab that holds the instance."""
    return (instance.file_id ^ source_id) & (2**63 - 1)


def _written_links(document: Document) -> Iterator[tuple[str, Link]]:
    yield from ((path, document.body[path].link) for path in _LINKS)
    yield from (
        (_BONE.format(place), each.link) for place, each in enumerate(document.body["m_Bones"].entries)
    )


def _model_objects(model: Model) -> dict[int, Object]:
    objects: dict[int, Object] = {}

    def add(kind: int, node: int, **links: Object | Link) -> Object:
        file_id = model.file_id(kind, node)
        return objects.setdefault(file_id, Object(kind, file_id, origin=(model, node), links=links))

    positions, turns, scales = split(model.local)
    rows = zip(positions.tolist(), matrix_quaternion(turns).tolist(), scales.tolist(), strict=True)
    holders = [add(GAME_OBJECT, node) for node in range(len(model.parents))]
    transforms = [add(TRANSFORM, node, m_GameObject=holder) for node, holder in enumerate(holders)]
    for transform, parent, (position, turn, scale) in zip(transforms, model.parents, rows, strict=True):
        transform.imported = dict(zip(POSITION + ROTATION + SCALE, position + turn + scale, strict=True))
        transform.links |= {"m_Father": transforms[parent]} if parent >= 0 else {}
    add(ANIMATOR, model.root, m_GameObject=holders[model.root])
    for node, part in model.parts.items():
        mesh = Link(model.mesh_ids[node], model.guid)
        if bones := model.placed[part.joints[1:]].tolist():
            links = {_BONE.format(place): transforms[bone] for place, bone in enumerate(bones)}
            add(SKINNED_RENDERER, node, m_GameObject=holders[node], m_Mesh=mesh, **links)
        else:
            add(MESH_FILTER, node, m_GameObject=holders[node], m_Mesh=mesh)
            add(MESH_RENDERER, node, m_GameObject=holders[node])
    return objects


class Prefab:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self._encoding, self.project = encoding, Project(path)
        self.sources: dict[Path, str] = {}
        self._prefabs: dict[Path, list[Document]] = {}
        self._models: dict[str, Model | InputError] = {}
        self._objects = self._overrides = 0
        self.missing: dict[str, InputError] = {}
        """By GUID: why each prefab or model that has an instance in this one cannot be read."""
        self.unmatched: dict[str, None] = {}
        """The GUIDs of those with an instance of which no override names an object that they have."""
        self.documents = self._documents(path)
        self.source = self.documents[0].source
        self.by_id = self._expanded([path])
        self.objects = [each for each in dict.fromkeys(self.by_id.values()) if not each.is_removed]
        """In the order of the file, with an instance's where the instance is."""

    def read(self, path: Path) -> TextFile:
        source = read_yaml(path, self._encoding)
        self.sources[path] = digest(source.data)
        return source

    def _documents(self, path: Path) -> list[Document]:
        if path not in self._prefabs:
            self._prefabs[path] = documents(self.read(path))
        return self._prefabs[path]

    def model(self, guid: str) -> Model:
        """Its errors name the file, if there is one."""
        if guid not in self._models:
            path = self.project.file(guid)
            try:
                if path is None:
                    raise InputError(f"no model or prefab in the project has the GUID {guid[:32]}")
                if path.suffix.lower() != ".fbx":
                    raise InputError("of Unity's models, only FBX is read; export it as that")
                self._models[guid] = model = Model(path, guid, self._encoding)
                self.sources |= model.sources
            except InputError as error:
                self._models[guid] = InputError(error.cause, error.path or path, error.line)
        if isinstance(found := self._models[guid], InputError):
            raise found
        return found

    def _count(self, objects: int, overrides: int = 0) -> None:
        self._objects, self._overrides = self._objects + objects, self._overrides + overrides
        if self._objects > MOST_OBJECTS or self._overrides > MOST_OVERRIDES:
            limits = f"{MOST_OBJECTS:,} objects or {MOST_OVERRIDES:,} overrides and links"
            raise InputError(f"with all that is nested in it, it has more than {limits}, the limit")

    def _expanded(self, chain: list[Path]) -> dict[int, Object]:
        """The objects of the last prefab of the chain, by their ids in it. One may have two."""
        written = self._documents(chain[-1])
        self._count(len(written))
        objects: dict[int, Object] = {}
        inner: dict[int, dict[int, Object]] = {}
        links: list[tuple[Object, str, Link]] = []
        for document in written:
            if document.kind == INSTANCE and document.body["m_SourcePrefab"].link.guid:
                inner[document.file_id] = found = self._instance(document, chain)
                links += self._overridden(document, found)
                for each in dict.fromkeys(found.values()):
                    each.instance, each.source_id = document, each.file_id
                    each.file_id = id_through(document, each.source_id)
                objects |= {id_through(document, source_id): each for source_id, each in found.items()}
            elif document.kind in _READ and not document.is_stripped:
                objects[document.file_id] = own = Object(document.kind, document.file_id, document)
                links += [(own, path, link) for path, link in _written_links(document)]
        for document in written:
            if document.is_stripped and document.kind in _READ:
                found = inner.get(document.body["m_PrefabInstance"].link.file_id, {})
                if meant := found.get(document.body["m_CorrespondingSourceObject"].link.file_id):
                    objects[document.file_id], meant.file_id = meant, document.file_id
        self._count(0, len(links))
        for each, path, link in links:
            each.links[path] = link if link.guid else objects.get(link.file_id, link)
        return objects

    def _instance(self, instance: Document, chain: list[Path]) -> dict[int, Object]:
        source = instance.body["m_SourcePrefab"]
        guid = source.link.guid
        if guid in self.missing:
            return {}
        path = self.project.file(guid)
        if path is None or path.suffix.lower() != ".prefab":
            try:
                objects = _model_objects(self.model(guid))
            except InputError as error:
                self.missing[guid] = error
                return {}
            self._count(len(objects))
            return objects
        try:
            self._documents(path)
        except InputError as error:
            self.missing[guid] = error
            return {}
        if any(same_file(path, each) for each in chain):
            raise source.error(
                f"prefabs include each other: {' → '.join(each.name for each in (*chain, path))}"
            )
        if len(chain) > MOST_NESTING:
            raise source.error(f"prefabs nest more than {MOST_NESTING} deep, the limit")
        return self._expanded([*chain, path])

    def _overridden(self, instance: Document, objects: dict[int, Object]) -> list[tuple[Object, str, Link]]:
        """Applies its values and removals, and gives the links that it sets."""
        changes = instance.body["m_Modification"]
        overrides = changes["m_Modifications"].entries
        removed = changes["m_RemovedComponents"].entries + changes["m_RemovedGameObjects"].entries
        self._count(0, len(overrides) + len(removed))
        links = [
            (each, "m_Father", changes["m_TransformParent"].link)
            for each in objects.values()
            if each.kind in TRANSFORMS and each.links.get("m_Father", Link(0)) == Link(0)
        ]
        if objects and overrides and not any(each["target"].link.file_id in objects for each in overrides):
            self.unmatched[instance.body["m_SourcePrefab"].link.guid] = None
        for override in overrides:
            if target := objects.get(override["target"].link.file_id):
                path = override["propertyPath"].text
                target.overrides[path] = override["value"]
                if path in _LINKS or path.startswith("m_Bones.Array.data"):
                    links.append((target, path, override["objectReference"].link))
        for entry in removed:
            if target := objects.get(entry.link.file_id):
                target.is_removed = True
        return links
