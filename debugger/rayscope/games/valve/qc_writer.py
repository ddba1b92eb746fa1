"""Changing, adding and removing `$hbox` lines, byte for byte, in the files that hold them."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from rayscope.formats.asset import Asset, ZoneSet
from rayscope.formats.patch import Change, Edit, Patch, make_patch, require_unchanged
from rayscope.formats.spelling import (
    AS_IN_SCRIPTS,
    indentation,
    lines_after,
    name_like,
    number_like,
    without_statement,
)
from rayscope.formats.text import TextFile
from rayscope.games.file_format import SavePlan, Settings, about
from rayscope.games.valve.hbox import Hbox, HitboxFormat, nearest_hbox, typed_hbox
from rayscope.games.valve.qc_contents import Contents, HboxLine
from rayscope.games.valve.qc_script import Word
from rayscope.hits.character import Character
from rayscope.hits.zone import Zone

_POINT_NUMBERS = 6
_NEWER_HBOX = (
    "This file had only plain boxes. A turned box or a capsule adds angles and a radius to $hbox, "
    "which older model compilers do not read."
)


def hbox_text(box: Hbox, like: HboxLine | None = None) -> str:
    """GoldSrc and most Source compilers know no angles or radius, so those are written only if needed."""
    is_long = not box.is_plain or (like and len(like.numbers) > _POINT_NUMBERS)
    model = like.numbers[0].text if like and not like.numbers[0].origin else "0"
    numbers = [number_like(value, model) for value in box.numbers[: None if is_long else _POINT_NUMBERS]]
    name = [name_like(box.name, "")] if box.name or (like and like.name) else []
    return " ".join(
        [like.head.text if like else "$hbox", str(box.group), name_like(box.bone, ""), *numbers, *name]
    )


def _require_literal(word: Word) -> None:
    if word.origin:
        raise word.error(f"this value comes from {word.origin}, so it has to be changed by hand")


class HitboxEditor:
    """Collects changes to one set of a script."""

    def __init__(self, contents: Contents, set_name: str) -> None:
        self._contents, self._set = contents, set_name
        self.lines = contents.sets.get(self._set, [])
        self._files: dict[Path, tuple[TextFile, list[Edit], list[Change]]] = {}

    def _record(self, source: TextFile, edits: list[Edit], changes: list[Change]) -> None:
        _, all_edits, all_changes = self._files.setdefault(source.path, (source, [], []))
        all_edits += edits
        all_changes += changes

    def _whole(self, line: HboxLine) -> TextFile:
        """The file of a line that is written out in one place."""
        _require_literal(line.head)
        for word in (line.group, line.bone, *line.numbers, line.last):
            if word.source is not line.head.source or word.start < line.head.end:
                raise word.error("this $hbox is put together from several places; change it by hand")
        return line.head.source

    def change(self, index: int, new: Hbox) -> None:
        line = self.lines[index]
        old = line.value
        if new == old:
            return
        pairs = list(zip(old.numbers, new.numbers, strict=True))
        texts = [
            (word, number_like(value, word.text))
            for word, (was, value) in zip(line.numbers, pairs, strict=False)
            if was != value
        ]
        texts += [(line.group, str(new.group))] if new.group != old.group else []
        texts = [(word, f'"{text}"' if word.is_quoted else text) for word, text in texts]
        for word, was, name in ((line.bone, old.bone, new.bone), (line.name, old.name, new.name)):
            if word and was != name:
                texts.append((word, name_like(name, "" if word.is_quoted else word.text)))
        for word, _ in texts:
            _require_literal(word)
        source = self._whole(line)
        edits = [Edit(word.start, word.end, text) for word, text in texts]
        last = line.numbers[-1]
        unwritten = pairs[len(line.numbers) :]
        if any(was != value for was, value in unwritten):
            edits += [Edit(last.end, last.end, f" {number_like(value, last.text)}") for _, value in unwritten]
        if new.name and not line.name:
            edits.append(Edit(last.end, last.end, f" {name_like(new.name, '')}"))
        values = [(each.name, getattr(old, each.name), getattr(new, each.name)) for each in fields(Hbox)]
        absent = ("angles", "radius")[-len(unwritten) :] if unwritten else ()
        changes = [
            Change(key, None if key in absent else was, now, index) for key, was, now in values if was != now
        ]
        self._record(source, edits, changes)

    def remove(self, index: int) -> None:
        line = self.lines[index]
        source, start, end = self._whole(line), line.head.start, line.last.end
        change = Change("$hbox", source.text[start:end], None, index)
        self._record(source, [without_statement(source, start, end)], [change])

    def add(self, boxes: dict[int, Hbox]) -> None:
        """At the end of the set. `boxes` are by the index that each has had so far."""
        like = self.lines[-1] if self.lines else None
        if like:
            source, at = self._whole(like), like.last.end
        elif name := self._contents.set_names.get(self._set):
            _require_literal(name)
            source, at = name.source, name.end
        else:
            source, at = self._contents.script.top, len(self._contents.script.top.text)
        texts = {index: hbox_text(box, like) for index, box in boxes.items()}
        indent = indentation(source.text, like.head.start) if like else ""
        edit = lines_after(source, at, [indent + text for text in texts.values()], AS_IN_SCRIPTS)
        self._record(source, [edit], [Change("$hbox", None, text, index) for index, text in texts.items()])

    def patches(self) -> tuple[Patch, ...]:
        return tuple(make_patch(*each) for each in self._files.values())


class ScriptFormat(HitboxFormat):
    """The `$hbox` lines of a QC."""

    needs_skeleton = "name its .smd file too, or add $definebone lines"

    def plan_save(
        self, asset: Asset, zone_set: ZoneSet, character: Character, actor: Mapping[str, Any]
    ) -> SavePlan:
        contents = Contents(asset.path, asset.encoding)
        require_unchanged(asset.sources, contents.sources)
        editor = HitboxEditor(contents, zone_set.name)
        olds = dict(enumerate(line.value for line in editor.lines))
        zones = [zone for zone in character.zones if zone.bone]
        boxes = {zone.index: nearest_hbox(zone, self.group_for(zone), olds.get(zone.index)) for zone in zones}
        for index in olds:
            if index in boxes:
                editor.change(index, boxes[index])
            else:
                editor.remove(index)
        if added := {index: box for index, box in boxes.items() if index not in olds}:
            editor.add(added)
        unsaved = [
            about(zone, each) for zone in zones for each in self.lost(zone, boxes[zone.index], zone_set)
        ]
        newer = (
            olds
            and all(box.is_plain for box in olds.values())
            and not all(box.is_plain for box in boxes.values())
        )
        return SavePlan(editor.patches(), (*unsaved, *([_NEWER_HBOX] if newer else [])))

    def edit(self, asset: Asset, zone_set: ZoneSet, index: int, settings: Settings) -> tuple[Patch, ...]:
        editor = HitboxEditor(Contents(asset.path, asset.encoding), zone_set.name)
        if editor.lines:
            editor.change(index, typed_hbox(editor.lines[index].value, settings))
        else:
            # One $hbox line switches all of the compiler's own boxes off, so they are all written out.
            boxes = {zone.index: nearest_hbox(zone, self.group_for(zone)) for zone in zone_set.zones}
            editor.add(boxes | {index: typed_hbox(boxes[index], settings)})
        return editor.patches()


SCRIPT_FORMAT = ScriptFormat()


def hbox_line(zone: Zone, squared_radius: bool = False) -> str:
    return hbox_text(nearest_hbox(zone, SCRIPT_FORMAT.group_for(zone), None, squared_radius))
