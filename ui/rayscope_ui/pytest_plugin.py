"""The pytest plugin. Until a test or an option asks for it, it collects nothing and imports no Qt."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from rayscope.errors import InputError
from rayscope_ui.printable import printable, printable_error, printable_lines
from rayscope_ui.qt_setup import pin_environment, require_qt
from rayscope_ui.scene_patterns import matching_scenes

if TYPE_CHECKING:
    from rayscope.scene.checking import Check
    from rayscope.scene.model import Tab
    from rayscope_ui.shell.window import Window
    from rayscope_ui.theme import ThemeName

FAILURES_FOLDER = "screenshot-failures"
BASELINES_FOLDER = "baselines"

_MATCHES = pytest.StashKey[dict[str, list[Path]]]()
_COLLECTED = pytest.StashKey[set[Path]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    scenes = "scenes to collect as tests, as patterns from the root folder, such as scenes/*.toml"
    group = parser.getgroup("rayscope")
    group.addoption("--rayscope-scenes", action="append", default=[], metavar="PATTERN", help=scenes)
    group.addoption(
        "--rayscope-update", action="store_true", help="make this run's screenshots the baselines"
    )
    parser.addini("rayscope_scenes", scenes, type="args")


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config

    def skip_folder(folder: Path) -> bool:
        return bool(config.hook.pytest_ignore_collect(collection_path=folder, config=config))

    matches = config.stash[_MATCHES] = {}
    for pattern in (*config.getini("rayscope_scenes"), *config.getoption("rayscope_scenes")):
        matches[pattern] = matching_scenes(pattern, config.rootpath, skip_folder)
        if not matches[pattern]:
            raise pytest.UsageError(printable(f'no scene matches "{pattern}" in {config.rootpath}'))
    config.stash[_COLLECTED] = set()


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    stash = parent.config.stash
    if not any(file_path in scenes for scenes in stash[_MATCHES].values()):
        return None
    stash[_COLLECTED].add(file_path)
    return SceneFile.from_parent(parent, path=file_path)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(
    session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
) -> None:
    """Adds the scenes that pytest's own search did not pass, such as those outside `testpaths`."""
    collected = config.stash[_COLLECTED]
    here = config.invocation_params.dir
    whole_project = config.args_source != config.ArgsSource.ARGS and here == config.rootpath
    ignored = [here / name for name in config.getoption("ignore") or ()]
    for pattern, scenes in config.stash[_MATCHES].items():
        # Paths on the command line narrow the run, but never to none of the scenes that it asks for too.
        if whole_project or (pattern in config.getoption("rayscope_scenes") and collected.isdisjoint(scenes)):
            for scene in scenes:
                if scene not in collected and not any(map(scene.is_relative_to, ignored)):
                    collected.add(scene)
                    items.extend(session.genitems(SceneFile.from_parent(session, path=scene)))


class SceneFile(pytest.File):
    """A test for each expectation."""

    def collect(self) -> Iterator[pytest.Item]:
        from rayscope.scene.checking import expectation_names
        from rayscope.scene.opening import open_scene

        try:
            names = [printable(name) for name in expectation_names(open_scene(self.path))]
        except InputError as error:
            raise self.CollectError(printable_error(error)) from None
        for place, name in enumerate(names):
            # pytest-xdist tells tests apart by name.
            unique = name if names.count(name) == 1 else f"{name} [{place}]"
            yield ExpectationItem.from_parent(self, name=unique, run=lambda place=place: self.checks[place])

    @cached_property
    def checks(self) -> tuple["Check", ...]:
        from rayscope.scene.checking import check_scene
        from rayscope.scene.opening import open_scene

        return check_scene(open_scene(self.path)).checks


class ExpectationItem(pytest.Item):
    def __init__(self, *, run: Callable[[], "Check"], **arguments: Any) -> None:
        super().__init__(**arguments)
        self._run = run

    def runtest(self) -> None:
        try:
            faults = [printable(str(difference)) for difference in self._run().differences]
        except InputError as error:
            faults = [printable_error(error)]
        if faults:
            pytest.fail("\n".join(faults), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{printable(self.path.name)}: {self.name}"


def pytest_collection_finish(session: pytest.Session) -> None:
    # Another plugin's fixture may start Qt before ours runs, and then it would be too late.
    if any("rayscope_window" in getattr(item, "fixturenames", ()) for item in session.items):
        pin_environment()


@pytest.fixture
def rayscope_window() -> Iterator[Callable[..., "Window"]]:
    """Opens the real window offscreen on some files, or on a sample, and returns it once it is idle."""
    try:
        require_qt()
    except InputError as error:
        pytest.fail(str(error), pytrace=False)
    from rayscope_ui.capture.screenshot import dispose, pinned_window
    from rayscope_ui.shell.faults import raising_faults
    from rayscope_ui.shell.window import DEFAULT_SIZE

    windows: list[Window] = []

    @raising_faults()
    def open_window(
        *files: str | PathLike[str],
        tab: "Tab | None" = None,
        size: tuple[int, int] = DEFAULT_SIZE,
        theme: "ThemeName" = "light",
    ) -> "Window":
        windows.append(pinned_window([Path(file) for file in files], tab, size, theme))
        windows[-1].wait_until_idle()
        return windows[-1]

    with raising_faults():
        yield open_window
        while windows:
            dispose(windows.pop())


@pytest.fixture
def rayscope_screenshot(request: pytest.FixtureRequest) -> Callable[..., None]:
    """Asserts that the window, or one view of it, looks like `baselines/NAME.png` beside the test's file."""

    def assert_screenshot(
        window: "Window", name: str, *, view: str | None = None, tolerance: float = 0
    ) -> None:
        __tracebackhide__ = True
        from rayscope_ui.capture.baseline import compare
        from rayscope_ui.capture.images import save_png
        from rayscope_ui.capture.screenshot import grab

        image = grab(window, view)
        baseline = request.path.parent / BASELINES_FOLDER / f"{name}.png"
        # A folder for each test, so that parallel workers never write one file.
        actual = (
            request.config.rootpath
            / FAILURES_FOLDER
            / re.sub(r"\W+", "_", request.node.nodeid)
            / baseline.name
        )
        result = compare(
            image, baseline, actual, tolerance=tolerance, update=request.config.getoption("rayscope_update")
        )
        if not result.passed:
            save_png(image, actual)
            pytest.fail(printable_lines(result.message), pytrace=False)

    return assert_screenshot
