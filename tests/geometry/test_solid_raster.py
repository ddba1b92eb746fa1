import numpy as np
import pytest

from rayscope.geometry.shapes import BOX, SHAPES
from rayscope.geometry.solid_raster import rasterise_solids
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import quaternion_matrix


def test_pixels_hold_what_rays_through_their_centres_enter_first():
    chance = np.random.default_rng(4)
    shapes = tuple(SHAPES.values()) * 4
    sizes = np.array([shape.size(*chance.uniform(4, 12, 2), chance.uniform(4, 12, 3)) for shape in shapes])
    centres = chance.uniform((-5, -5, 40), (85, 65, 60), (len(shapes), 3))
    solids = Solids(shapes, centres, quaternion_matrix(chance.normal(size=(len(shapes), 4))), sizes)
    rows, depths = rasterise_solids(solids, 80, 60)
    lines, columns = np.indices((60, 80)).reshape(2, -1) + 0.5
    origins = np.column_stack([columns, lines, np.zeros(4800)])
    entries = np.nan_to_num(solids.spans(origins, np.array([[0.0, 0, 1]]))[0], nan=np.inf)
    assert 0.4 < (rows >= 0).mean() < 0.9
    assert depths.ravel() == pytest.approx(entries.min(axis=0), abs=0.03)
    assert (
        rows.ravel() == np.where(np.isinf(entries).all(axis=0), -1, entries.argmin(axis=0))
    ).mean() > 0.999


@pytest.mark.parametrize("half", [30, 1e7])
def test_faces_in_one_plane_do_not_speckle_at_any_zoom(half):
    axes = quaternion_matrix([0.1, 0.2, 0.05, 1])
    centre = (8, 8, 0) + axes[:, 2] * half
    solids = Solids.of(BOX, [centre, centre + axes[:, 0] * 0.1 * half], axes, [[half] * 3] * 2)
    assert not rasterise_solids(solids, 16, 16)[0].any()
