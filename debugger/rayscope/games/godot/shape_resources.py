"""The shape resources of a scene that is being saved. Zones often share one."""

import re
from collections import Counter
from collections.abc import Iterator

from rayscope.games.godot.scene_editor import SceneEditor
from rayscope.games.godot.shapes import Measures, ShapeClass
from rayscope.games.godot.syntax import Section, float_text, number_text
from rayscope.games.godot.zones import Collider

_REFERENCE = re.compile(r'SubResource\(\s*"?([^")\s]*)')


def _texts(measures: Measures) -> dict[str, str]:
    return {
        key: float_text(value[0]) if len(value) == 1 else f"Vector3({', '.join(map(number_text, value))})"
        for key, value in measures.items()
    }


class ShapeResources:
    def __init__(self, editor: SceneEditor) -> None:
        self._editor = editor
        self._wanted: dict[Collider, tuple[ShapeClass, Measures] | None] = {}

    def add(self, kind: ShapeClass, measures: Measures, like: Section | None = None) -> str:
        """Gives the value that refers to it. It takes the other settings of `like`, such as a margin."""
        others = like.properties.items() if like and like.type == kind.name else ()
        kept = {key: each.written for key, each in others if key not in measures and "(" not in each.written}
        return self._editor.add_resource(kind.name, kept | _texts(measures))

    def change(self, old: Collider, kind: ShapeClass, measures: Measures) -> None:
        self._wanted[old] = kind, measures

    def release(self, old: Collider) -> None:
        self._wanted[old] = None

    def write(self) -> Iterator[tuple[Collider, str]]:
        """A resource changes in place if nothing that uses it is to stay as it is.

        Otherwise a zone gets one of its own, and is yielded with the value that refers to it.
        """
        editor = self._editor
        users = Counter(_REFERENCE.findall(editor.document.source.text))
        own = [old.resource for old in self._wanted if old.resource.document is editor.document]
        users.subtract(resource.id for resource in own)
        unused = {resource: None for resource in own if not users[resource.id]}
        rewritten: dict[Section, tuple[ShapeClass, dict[str, str]]] = {}
        for old, (kind, measures) in ((old, new) for old, new in self._wanted.items() if new):
            texts, resource = _texts(measures), old.resource
            if resource in unused and kind is old.kind:
                del unused[resource]
                rewritten[resource] = kind, texts
                stored = {**kind.defaults, **kind.stored(resource)}
                for key in (key for key, value in measures.items() if (value != stored[key]).any()):
                    editor.set_value(resource, key, texts[key])
            elif rewritten.get(resource) != (kind, texts):
                editor.set(old.node, "shape", reference := self.add(kind, measures, resource))
                if resource not in unused:
                    yield old, reference
        for resource in unused:
            editor.remove(resource)
