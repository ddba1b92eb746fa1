"""Changes to a prefab's text, made as Unity makes them. What an instance brings is changed by overrides."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, count, pairwise

import xxhash
import yaml

from rayscope.formats.patch import Change, Edit, Patch, make_patch
from rayscope.formats.spelling import indentation, line_end, line_start, number_like
from rayscope.formats.words import quoted
from rayscope.games.unity.colliders import KEYS, Collider
from rayscope.games.unity.documents import GAME_OBJECT, RECT_TRANSFORM, TRANSFORM, Document, Value
from rayscope.games.unity.hierarchy import Hierarchy
from rayscope.games.unity.objects import CAPSULE_COLLIDER, COLLIDERS, Object, id_through

_CLASS_NAMES = {
    GAME_OBJECT: "GameObject",
    TRANSFORM: "Transform",
    RECT_TRANSFORM: "RectTransform",
    **COLLIDERS,
}
_NONE = "{fileID: 0}"
_LOCAL_LINK = re.compile(r"\{fileID: (-?\d{1,20})\}")
_SETTINGS = re.compile(r"^  m_Material:.*?(?=^  m_Enabled:)", re.M | re.S)
_TRIGGER = re.compile(r"(?<=m_IsTrigger: )\d")
_BELONGING = re.compile(r"^  m_(?:ObjectHideFlags|Prefab\w+|CorrespondingSourceObject): [^\r\n]*", re.M)
_ASSET = 3
"""The type of a link to a prefab or a model."""


def _link(file_id: int) -> str:
    return f"{{fileID: {file_id}}}"


def _spelled(value: float | Sequence[float]) -> str:
    if isinstance(value, Sequence):
        return (
            f"{{{', '.join(f'{axis}: {_spelled(part)}' for axis, part in zip('xyzw', value, strict=False))}}}"
        )
    return number_like(value, "0")


def _scalar(text: str) -> str:
    """Quoted where YAML needs it."""
    return yaml.safe_dump([text], width=2**30, default_style=None if text.isprintable() else '"')[2:].rstrip(
        "\n"
    )


class PrefabEditor:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy, self._prefab = hierarchy, hierarchy.prefab
        self._source, self._text = self._prefab.source, self._prefab.source.text
        self._end = line_end(self._source)
        self._written = {each.file_id: each for each in self._prefab.documents}
        self._edits: list[Edit] = []
        self._lists: dict[Value, tuple[set[Value], list[list[str]]]] = {}
        """For each list that changes: the entries that go, and the lines of those that come."""
        self._appended: dict[int, str] = {}
        self._deleted: set[int] = set()
        self._released: set[int] = set()
        """Stripped objects that may have lost their last use."""
        self._children = Counter(hierarchy.parents)
        self._fresh = (
            xxhash.xxh64_intdigest(f"{self._prefab.sources[self._source.path]} {each}".encode()) >> 1
            for each in count()
        )
        own = next(
            (each for each in self._prefab.documents if each.kind == GAME_OBJECT and not each.is_stripped),
            None,
        )
        self._belonging = (own and _BELONGING.findall(self._text, own.start, own.end)) or [
            "  m_ObjectHideFlags: 0",
            *(
                f"  m_{key}: {_NONE}"
                for key in ("CorrespondingSourceObject", "PrefabInstance", "PrefabAsset")
            ),
        ]
        """The first lines of every object, which differ between versions of Unity."""
        self._counts_children = "m_RootOrder" in self._text
        self.cleared_links = 0

    def fresh_id(self) -> int:
        return next(
            each for each in self._fresh if each not in self._written and each not in self._prefab.by_id
        )

    # Lists

    def _append(self, owner: Value, key: str, *lines: str) -> None:
        if not isinstance(owner[key].content, list):
            raise owner.error(f"this object has no list {key}, so the prefab cannot be changed")
        self._lists.setdefault(owner[key], (set(), []))[1].append(list(lines))

    def _drop(self, entries: Value, file_id: int) -> None:
        """The entries that name this object, under whichever key."""
        for entry in entries.entries:
            if any(each.link == (file_id, "") for each in (entry, *entry.fields.values())):
                self._lists.setdefault(entries, (set(), []))[0].add(entry)

    def _after_line(self, offset: int) -> int:
        return self._text.find("\n", offset) + 1 or len(self._text)

    def _list_edits(self, entries: Value, gone: set[Value], added: list[list[str]]) -> list[Edit]:
        indent = indentation(self._text, entries.start)
        lines = [
            f"{indent}{'  ' if place else '- '}{line}" for each in added for place, line in enumerate(each)
        ]
        text = "".join(self._end + line for line in lines)
        colon = self._text.rindex(":", 0, entries.start) + 1
        if self._text[entries.start] == "[" and entries.entries:
            raise entries.error("this list is not written as Unity writes it; save the prefab in Unity first")
        if len(gone) == len(entries.entries):
            return [Edit(colon, self._before_line_end(entries.end), text or " []")]
        edits = [
            Edit(line_start(self._text, each.start) - len(self._end), self._before_line_end(each.end), "")
            for each in gone
        ]
        return [*edits, Edit(self._before_line_end(entries.end), self._before_line_end(entries.end), text)]

    def _before_line_end(self, offset: int) -> int:
        return offset + len(self._text[offset : self._after_line(offset)].rstrip("\r\n"))

    # Objects

    def _document(self, kind: int, file_id: int, lines: list[str], mark: str = "") -> str:
        return self._end.join([f"--- !u!{kind} &{file_id}{mark}", f"{_CLASS_NAMES[kind]}:", *lines, ""])

    def _delete(self, document: Document) -> None:
        self._edits.append(Edit(document.start, document.end, ""))
        self._deleted.add(document.file_id)

    def _target(self, inherited: Object) -> tuple[Value, str]:
        """Its instance's overrides, and the link by which those name it."""
        assert inherited.instance
        body = inherited.instance.body
        guid = body["m_SourcePrefab"].link.guid
        return body["m_Modification"], f"{{fileID: {inherited.source_id}, guid: {guid}, type: {_ASSET}}}"

    def _attach(self, owner: Object, kind: int, file_id: int) -> int:
        """Lists a component on a game object, or a transform under another. Gives the owner's id."""
        is_child = kind == TRANSFORM
        if owner.instance is None:
            assert owner.document
            body = owner.document.body
            # Before Unity 5.5, a component was listed under the number of its class.
            is_old = not any("component" in each.fields for each in body["m_Component"].entries)
            entry = _link(file_id) if is_child else f"{kind if is_old else 'component'}: {_link(file_id)}"
            self._append(body, "m_Children" if is_child else "m_Component", entry)
            return owner.file_id
        changes, target = self._target(owner)
        # Before Unity 2022, an instance did not list what was added to it.
        if (key := "m_AddedGameObjects" if is_child else "m_AddedComponents") in changes.fields:
            lines = (
                f"targetCorrespondingSourceObject: {target}",
                "insertIndex: -1",
                f"addedObject: {_link(file_id)}",
            )
            self._append(changes, key, *lines)
        if owner.file_id not in self._written:
            lines = (
                f"  m_CorrespondingSourceObject: {target}",
                f"  m_PrefabInstance: {_link(owner.instance.file_id)}",
                f"  m_PrefabAsset: {_NONE}",
            )
            self._appended[owner.file_id] = self._document(owner.kind, owner.file_id, [*lines], " stripped")
        return owner.file_id

    def _detach(self, owner: Object, file_id: int) -> None:
        if owner.instance:
            changes = self._target(owner)[0]
            lists = changes["m_AddedGameObjects"], changes["m_AddedComponents"]
            # One with an id of its own may be known by that to other files.
            self._released |= {owner.file_id} & {id_through(owner.instance, owner.source_id)}
        else:
            assert owner.document
            lists = owner.document.body["m_Children"], owner.document.body["m_Component"]
        for entries in lists:
            self._drop(entries, file_id)

    def set(self, target: Object, path: str, number: float) -> None:
        if number == target.number(path):
            return
        if (value := target.value(path)) and value.source is self._source:
            self._edits.append(Edit(value.start, value.end, _spelled(number)))
        else:
            changes, link = self._target(target)
            lines = f"target: {link}", f"propertyPath: {path}", f"value: {_spelled(number)}"
            self._append(changes, "m_Modifications", *lines, f"objectReference: {_NONE}")

    def change(self, component: Object, new: Collider) -> None:
        for field, key in KEYS[new.kind].items():
            value = getattr(new, field)
            for axis, part in zip("xyz", value, strict=True) if isinstance(value, tuple) else [("", value)]:
                self.set(component, f"{key}.{axis}".rstrip("."), part)

    def add_child(
        self, parent: int, name: str, turn: Sequence[float], layer: str, tag: str, collider: tuple[int, int]
    ) -> int:
        """An object under that node for one collider, given by its class and id. Gives the object's id."""
        holder, transform = self.fresh_id(), self.fresh_id()
        father = self._attach(self._hierarchy.transforms[parent], TRANSFORM, transform)
        lines = [
            "serializedVersion: 5" if "m_PrefabInternal" in self._belonging[-1] else "serializedVersion: 6",
            "m_Component:",
            *(f"- component: {_link(each)}" for each in (transform, collider[1])),
            f"m_Layer: {layer}",
            f"m_Name: {_scalar(name)}",
            f"m_TagString: {_scalar(tag)}",
            f"m_Icon: {_NONE}",
            "m_NavMeshLayer: 0",
            "m_StaticEditorFlags: 0",
            "m_IsActive: 1",
        ]
        self._appended[holder] = self._object(GAME_OBJECT, holder, lines)
        lines = [
            f"m_GameObject: {_link(holder)}",
            f"m_LocalRotation: {_spelled(turn)}",
            f"m_LocalPosition: {_spelled((0, 0, 0))}",
            f"m_LocalScale: {_spelled((1, 1, 1))}",
            "m_Children: []",
            f"m_Father: {_link(father)}",
            *[f"m_RootOrder: {self._children[parent]}"] * self._counts_children,
        ]
        self._children[parent] += 1
        self._appended[transform] = self._object(TRANSFORM, transform, lines)
        return holder

    def _object(self, kind: int, file_id: int, lines: list[str]) -> str:
        return self._document(kind, file_id, [*self._belonging, *(f"  {line}" for line in lines)])

    def attach(self, node: int, kind: int, file_id: int) -> int:
        return self._attach(self._hierarchy.holders[node], kind, file_id)

    def detach(self, component: Object) -> None:
        self._detach(self._hierarchy.holders[self._hierarchy.nodes[component]], component.file_id)

    def write(self, file_id: int, holder: int, new: Collider, like: Object | None, is_on: bool) -> None:
        """A collider of the prefab's own, with the material, layers and trigger of another."""
        model = like and like.document
        found = model and _SETTINGS.search(model.source.text, model.start, model.end)
        settings = found[0] if found else f"  m_Material: {_NONE}\n  m_IsTrigger: 0"
        if model and model.source is not self._source:
            settings = _LOCAL_LINK.sub(_NONE, settings)
        settings = _TRIGGER.sub(str(int(bool(like and like.text("m_IsTrigger") == "1"))), settings)
        version = 1 + (new.kind != CAPSULE_COLLIDER) + ("m_IncludeLayers" in settings)
        lines = [
            f"m_GameObject: {_link(holder)}",
            *(line[2:] for line in settings.splitlines()),
            f"m_Enabled: {int(is_on)}",
            *[f"serializedVersion: {version}"] * (version > 1),
            *(f"{key}: {_spelled(getattr(new, field))}" for field, key in KEYS[new.kind].items()),
        ]
        text = self._object(new.kind, file_id, lines)
        if old := self._written.get(file_id):
            self._edits.append(Edit(old.start, old.end, text))
        else:
            self._appended[file_id] = text

    def remove(self, component: Object) -> None:
        if component.instance:
            changes, link = self._target(component)
            self._append(changes, "m_RemovedComponents", link)
        else:
            self.detach(component)
        if document := self._written.get(component.file_id):
            self._delete(document)

    def remove_child(self, node: int) -> None:
        """An object of the prefab's own that has nothing left but its transform."""
        hierarchy = self._hierarchy
        holder, transform = hierarchy.holders[node], hierarchy.transforms[node]
        assert holder.document and transform.document
        self._lists.pop(holder.document.body["m_Component"], None)
        self._detach(hierarchy.transforms[hierarchy.parents[node]], transform.file_id)
        self._delete(holder.document)
        self._delete(transform.document)

    # The result

    def _loose_ends(self, edits: list[Edit], added: str) -> list[Edit]:
        """Clears the links to what is deleted, and deletes the stripped objects that nothing else names."""
        starts, found = [edit.start for edit in edits], []
        used = {
            int(each)
            for text in (added, *(edit.text for edit in edits))
            for each in _LOCAL_LINK.findall(text)
        }
        for link in _LOCAL_LINK.finditer(self._text) if self._deleted or self._released else ():
            before = bisect_right(starts, link.start())
            if not before or edits[before - 1].end <= link.start():
                used.add(int(link[1]))
                found += [Edit(*link.span(), _NONE)] if int(link[1]) in self._deleted else []
        self.cleared_links = len(found)
        unused = (self._written[each] for each in self._released - used if each in self._written)
        return found + [Edit(each.start, each.end, "") for each in unused]

    def _section(self, line: int) -> str:
        """The object that a line belongs to, since Unity writes no name near a collider's values."""
        documents = self._prefab.documents
        if (place := bisect_right(self._first_lines, line) - 1) == len(documents):
            return "new objects"
        node = self._hierarchy.nodes.get(self._prefab.by_id.get(documents[max(place, 0)].file_id))
        return "" if node is None else quoted(self._hierarchy.tree.names[node])

    @cached_property
    def _first_lines(self) -> list[int]:
        """Of each document, and of what may come after the last."""
        starts = [0, *(each.start for each in self._prefab.documents), len(self._text)]
        return list(accumulate((self._text.count("\n", *span) for span in pairwise(starts)), initial=1))[1:]

    def patches(self, changes: Sequence[Change]) -> tuple[Patch, ...]:
        edits = self._edits + [
            edit for each in self._lists.items() for edit in self._list_edits(each[0], *each[1])
        ]
        added = "".join(self._appended.values())
        edits += self._loose_ends(sorted(edits), added)
        if added:
            edits.append(Edit(len(self._text), len(self._text), self._end * (self._text[-1] != "\n") + added))
        return (replace(make_patch(self._source, edits, changes), section=self._section),) if edits else ()
