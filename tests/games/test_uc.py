import pytest

from rayscope.errors import InputError
from rayscope.games.registry import read_asset
from rayscope.games.unreal2.zone_formats import HITPOINT_FORMAT
from rayscope.hits.zone import Zone
from tests.formats.rig_texts import ENCODINGS, UC, encoded, read, write, zones_in

HEAD = Zone(
    index=1, format=HITPOINT_FORMAT, bone="head", type="head", radius=6.5, height=8, scale=1.25,
    offset=(2, 0, -1),    multiplier=2,
)  # fmt: skip


def with_defaults(lines, header="class A extends Object;"):
    return f"{header}\ndefaultproperties\n{{\n{lines}\n}}\n"


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_reads_only_the_class_own_default_properties(tmp_path, encoding, line_end):
    file = read(tmp_path, "Guard.UC", encoded(UC, encoding, line_end))
    assert zones_in(file, "hitpoints")[0].bounds
    assert zones_in(file, "hitpoints")[1] == HEAD
    assert [(area.type, area.radius, area.strength, area.multiplier) for area in zones_in(file, "areas")] == [
        ("head", 5, None, 1),
        ("torso", 20, 9, 1),
    ]
    assert file.actor == {"head_bone": "head", "head_radius": 7, "health": 250}
    assert file.warnings == ()


@pytest.mark.parametrize(
    "line",
    [
        "HITPOINTS[ 1 ] = ( hitpointtype = php_head , pointbone = head, PointOffset=(Z=-1 , x=+2.), "
        "PointRadius=6.5f,PointHeight=8,,PointScale=1.25,DamageMultiplier=2,);",
        "Hitpoints(1)=(PointRadius=6.5,PointHeight=8, // wrapped\n PointScale=1.25,PointBone='head',"
        "bOther=(A=(B=1)),PointOffset=(X=2,Y=,Z=-1),DamageMultiplier=2,HitPointType=1)",
        "Hitpoints(1)=(PointRadius=1,PointHeight=8,PointScale=1.25,PointBone=head,PointOffset=(X=2))\n"
        "Hitpoints(1)=(PointRadius=6.5,PointHeight=,DamageMultiplier=2,HitPointType=PHP_Head)\n"
        "Hitpoints(1).PointOffset.Z=-1",
        "Hitpoints=((),(PointRadius=6.5,PointHeight=8,PointScale=1.25,PointBone=head,PointOffset=(X=2,Z=-1),"
        "DamageMultiplier=2,HitPointType=PHP_Head))",
    ],
)
def test_ways_to_write_a_hitpoint(tmp_path, line):
    assert zones_in(read(tmp_path, "A.uc", with_defaults(line)), "hitpoints")[-1] == HEAD
    assert zones_in(read(tmp_path, "Pasted.uc", line), "hitpoints")[-1] == HEAD


@pytest.mark.parametrize(
    "foreign",
    [
        "A(0)=",
        "B=(C=(,(D=0)))",
        "B=(C=((D=0)",
        "B=(Health=1, HeadRadius=2,\n HeadScale=3)",
        'Text="} HeadRadius=1 // \\" /*"',
        "Path=http://example",
        "Name=Guard's",
        "List={(\n Health=1\n)}",
        "HealthLimit=9 DrawScale2D=(X=2)",
        "Begin Object\nBegin Object\nEnd Object\nHealth=1\nend  object",
    ],
)
def test_passes_over_other_properties(tmp_path, foreign):
    assert read(tmp_path, "A.uc", with_defaults(f"{foreign}\nHeadHeight=-2")).actor == {"head_height": -2}


def test_values_merge_through_parents_in_other_packages(tmp_path):
    write(tmp_path, "Game/classes/GUARD.uc", UC)
    own_name = with_defaults("Hitpoints(1)=(PointOffset=(Y=4))", "class Guard extends Game.Guard;")
    write(tmp_path, "Mod/Classes/Guard.uc", own_name)
    child = with_defaults(
        'Hitpoints(1)=(PointRadius=9)\nHitpoints(0)=(PointBone="None")', "class B extends guard;"
    )
    file = read(tmp_path, "Mod/Classes/B.uc", child)
    assert (
        zones_in(file, "hitpoints")[1].radius,
        zones_in(file, "hitpoints")[1].height,
        zones_in(file, "hitpoints")[1].offset,
    ) == (
        9,
        8,
        (2, 4, -1),
    )
    assert zones_in(file, "hitpoints")[0].switched_off
    assert len(file.sources) == 3
    assert file.warnings == ()


def test_warnings(tmp_path):
    lines = "Hitpoints(2)=(PointRadus=3,PointBone=a)\nNewVehHitpoints(0)=(PointRadius=9)"
    file = read(tmp_path, "A.uc", with_defaults(lines, "class A extends Absent;"))
    assert [(zone.scale, zone.multiplier) for zone in zones_in(file, "hitpoints")] == [(1, 0)]
    for warning, words in zip(
        file.warnings, ["Absent", "NewVehHitpoints", '"PointRadius"?', "PointScale"], strict=True
    ):
        assert words in warning


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Hitpoints(1)=(PointRadius=big)", '"big" is not a number'),
        ("Hitpoints(1)=(PointRadius=nan)", "not a number"),
        ("Hitpoints(1)=(PointHeight=-1)", "0 or more"),
        ("Hitpoints(1)=(PointRadius=6,5)", "decimals with a point"),
        ("Hitpoints(1)=(PointRadius=6\nHitpoints(2)=(PointRadius=1)", "never closed"),
        ('Hitpoints(1)=(PointBone="head)', "never closed"),
        ("Hitpoints(1)=(HitPointType=PHP_Haed)", "PHP_Head"),
        ("Hitpoints(1)=(PointOffset=3)", "X="),
        ("Hitpoints(1)=7", "expected"),
        ("Hitpoints(99999999999)=()", "index"),
        ("HeadRadius=(X=1)", "list"),
        ("Begin Object", "End Object"),
    ],
)
def test_errors_name_the_line(tmp_path, line, cause):
    with pytest.raises(InputError, match=rf"A\.uc, line 4: .*{cause}"):
        read(tmp_path, "A.uc", with_defaults(line))


def test_classes_that_extend_each_other(tmp_path):
    write(tmp_path, "B.uc", "class B extends A;")
    with pytest.raises(InputError, match="loop"):
        read(tmp_path, "A.uc", "class A extends B;")


def test_a_chain_of_ancestors_has_a_limit(tmp_path):
    for number in range(70):
        write(tmp_path, f"C{number}.uc", f"class C{number} extends C{number + 1};")
    with pytest.raises(InputError, match="64 ancestors"):
        read_asset(tmp_path / "C0.uc")
