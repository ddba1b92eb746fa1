"""A recording as ordinary files."""

from pathlib import Path

from rayscope.live.stream import Stream
from rayscope.live.watch import Watch


def files_of(watch: Watch, path: Path) -> dict[Path, Stream]:
    """The server's log, or the only one, takes `path`. Each other is named after it: `match.client.csv`."""
    present = [*watch.streams, *filter(None, [watch.shots])] or watch.unreadable
    if not present:
        return {}
    labels = {stream: "shots" if stream is watch.shots else "client" for stream in present[1:]}
    labels |= {stream: f"earlier-{count}" for count, stream in enumerate(reversed(watch.earlier), 1)}
    others = {path.with_name(f"{path.stem}.{label}{path.suffix}"): each for each, label in labels.items()}
    return {path: present[0], **others}


def contents(stream: Stream) -> bytes:
    return stream.whole().text.encode(errors="replace")


def saved_note(path: Path, stream: Stream) -> str:
    shift = f", where each line's number is {stream.dropped:,} less" * bool(stream.dropped)
    return f"Saved {stream.name} as {path}{shift}"
