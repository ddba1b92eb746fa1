"""Each game's own rules. Expected values are worked by hand, or by following the games' scripts."""

import json

import numpy as np
import pytest
from pytest import approx

import rayscope
from tests.formats.rig_texts import write

HEAD = 'HeadBone="head" HeadRadius=7 HeadHeight=0 CollisionRadius=26 CollisionHeight=50'
POINTS = """Hitpoints(0)=(PointRadius=60,PointHeight=75,PointScale=1,PointBone="hip")
Hitpoints(1)=(PointRadius=6,PointHeight=8,PointScale=1,PointBone="head",DamageMultiplier=3,HitPointType=PHP_Head)"""


def uc(folder, lines, parent="Object", name="A"):
    return write(
        folder, f"{name}.uc", f"class {name} extends {parent};\ndefaultproperties\n{{\n{lines}\n}}\n"
    )


def smd(folder, bones):
    """Roots, from name → position and angles in radians."""
    nodes = "".join(f'{place} "{name}" -1\n' for place, name in enumerate(bones))
    keys = "".join(
        f"{place} {' '.join(map(str, [*pose, 0, 0, 0][:6]))}\n" for place, pose in enumerate(bones.values())
    )
    return write(folder, "body.smd", f"version 1\nnodes\n{nodes}end\nskeleton\ntime 0\n{keys}end\n")


@pytest.fixture
def facing_minus_y(tmp_path):
    """Its left is +X, and its head leans 10 forward and 4 to its right."""
    bones = {"hip": (0, 0, 50), "head": (-4, -10, 95), "l_hand": (20, 0, 50), "r_hand": (-20, 0, 50)}
    return smd(tmp_path, bones)


def test_an_actors_offsets_turn_with_its_body(tmp_path, facing_minus_y):
    target = rayscope.load(uc(tmp_path, f"{HEAD} OnlineHeadshotOffset=(X=10,Y=4,Z=45)"), facing_minus_y)
    assert target.headshot((0, -50, 95), (0, 1, 0), online=True)["centre"] == approx([-4, -10, 95])
    assert target.audit()["findings"] == []


def test_the_offered_offset_is_in_the_actors_space(tmp_path, facing_minus_y):
    (finding,) = rayscope.load(uc(tmp_path, f"{HEAD} OnlineHeadshotOffset=(Z=20)"), facing_minus_y).audit()[
        "findings"
    ]
    assert finding["message"].endswith("Set OnlineHeadshotOffset=(X=10,Y=4,Z=45).")


def test_no_fix_puts_the_sphere_where_no_shot_is_checked(tmp_path, facing_minus_y):
    short = uc(tmp_path, f"{HEAD} CollisionHeight=30 OnlineHeadshotOffset=(Z=20)")
    (finding,) = rayscope.load(short, facing_minus_y).audit()["findings"]
    assert finding["cause"].startswith("No offset is offered")


def test_the_pre_pivot_moves_the_mesh_and_not_the_actor(tmp_path, facing_minus_y):
    target = rayscope.load(uc(tmp_path, f"{HEAD} PrePivot=(X=2,Z=5)"), facing_minus_y)
    centres = [target.headshot((0, 0, 0), (0, 1, 0), online=online)["centre"] for online in (False, True)]
    assert centres == [approx([-4, -12, 100]), approx([0, 0, 50])]


def test_a_stand_in_that_does_not_fit_gives_no_verdict_and_no_fix(cli, tmp_path):
    crawler = uc(tmp_path, f"{HEAD} CollisionHeight=22 OnlineHeadshotOffset=(X=24,Z=7)")
    result = cli("audit", crawler, "--json")
    assert (result.exit_code, [each["kind"] for each in result.report["findings"]]) == (
        1,
        ["nothing_checked"],
    )
    assert [each["kind"] for each in result.report["unchecked"]] == ["online_head"]
    assert "stand-in skeleton does not fit" in result.stderr
    assert "OnlineHeadshotOffset=" not in result.stdout
    assert "does not fit" in cli("fit", crawler, "-o", tmp_path / "a.toml").stderr.splitlines()[-1]


def test_the_stand_in_does_not_judge_a_lean(tmp_path):
    report = rayscope.load(
        uc(tmp_path, f"{HEAD} CollisionHeight=55 OnlineHeadshotOffset=(X=25,Z=44)")
    ).audit()
    assert (report["findings"], report["checked"]) == ([], ["online_head"])
    assert "stand-in" in report["rests_on"][0]


def test_red_orchestra_has_no_head_check_and_starts_on_the_whip(tmp_path):
    body = smd(tmp_path, {"hip": (0, 0, 50), "head": (40, 0, 110)})
    target = rayscope.load(uc(tmp_path, f"{HEAD}\n{POINTS}", parent="ROPawn"), body)
    shot = target.trace((40, -200, 110), (0, 1, 0))
    assert (shot["damage"], shot["headshot"], shot["warnings"]) == (300, None, [])
    assert target.audit()["findings"] == []
    assert np.abs(target.pose()["zones"][0]["axes"][0]) == approx([0, 0, 1])
    assert rayscope.load(uc(tmp_path, f"{HEAD}\n{POINTS}"), body).pose()["zones"][0]["axes"][0] == approx(
        [1, 0, 0]
    )


def shots_until_dead(damage, multiplier, health, head_health):
    """Head shots, by the steps of `KFMonster.TakeDamage` and `RemoveHead`."""
    full, headless = health, False
    for shots in range(1, 1000):
        dealt = int(np.float32(damage) * np.float32(multiplier))
        if not headless:
            head_health -= dealt
            if headless := head_health <= 0 or dealt > health:
                health -= int(np.float32(int(dealt + 0.25 * full)) * np.float32(multiplier))
        health -= dealt
        if health <= 0:
            return shots
    return None


@pytest.mark.parametrize(
    ("damage", "multiplier", "health", "head_health"),
    [(35, 1.1, 130, 25), (35, 1.1, 1000, 650), (140, 2, 1500, 700), (20, 1.5, 300, 200), (10, 1, 50, 400)],
)
def test_a_monster_takes_damage_and_loses_its_head(
    tmp_path, facing_minus_y, damage, multiplier, health, head_health
):
    target = rayscope.load(uc(tmp_path, f"{HEAD} Health={health} HeadHealth={head_health}"), facing_minus_y)
    head, body, past = (
        target.trace((x, -90, z), (0, 1, 0), damage=damage, head_multiplier=multiplier)
        for x, z in ((-4, 95), (-4, 50), (-4, 101))
    )
    assert (head["headshot"]["hit"], head["damage"]) == (True, int(damage * multiplier))
    assert head["shots_to_kill"] == shots_until_dead(damage, multiplier, health, head_health)
    assert (body["damage"], body["shots_to_kill"]) == (damage, -(-health // damage))
    assert (past["damage"], past["headshot"]["checked"]) == (0, False)


def test_a_monsters_damage_agrees_with_its_head_check_on_any_ray(tmp_path, facing_minus_y):
    target = rayscope.load(uc(tmp_path, f"{HEAD} CollisionRadius=9"), facing_minus_y)
    dice, verdicts = np.random.default_rng(0), []
    for direction, spot in zip(
        dice.normal(size=(150, 3)), dice.normal((-4, -10, 95), 6, (150, 3)), strict=True
    ):
        shot = target.trace(spot - 40 * direction, direction)
        verdicts.append((shot["headshot"]["checked"], shot["headshot"]["hit"], shot["damage"]))
    assert set(verdicts) == {(False, False, 0), (True, False, 100), (True, True, 110)}


def test_a_monsters_coverage_is_its_collision_and_the_part_of_its_head_within_it(tmp_path, facing_minus_y):
    body, head = rayscope.load(uc(tmp_path, HEAD), facing_minus_y).coverage((0, 1, 0))["zones"]
    cut_off = 49 * np.arccos(5 / 7) - 5 * np.sqrt(49 - 25)
    assert head["area"] == approx(49 * np.pi - cut_off, rel=0.02)
    assert body["area"] + head["area"] == approx(52 * 100, rel=0.01)


def test_the_mods_head_centre_is_the_origin_of_its_own_point(tmp_path):
    body = smd(tmp_path, {"head": (0, 0, 90), "HitPoint_Head": (3, 0, 96)})
    target = rayscope.load(uc(tmp_path, f'{HEAD} HeadHeight=5 HeadHitPointName="HitPoint_Head"'), body)
    assert target.headshot((0, 0, 0), (1, 0, 0))["centre"] == approx([3, 0, 96])


@pytest.mark.parametrize(("parent", "radius", "scale"), [("Pawn", 9, 1), ("KFMod.KFMonster", 7, 1.1)])
def test_a_missing_parents_known_defaults_are_used_and_named(tmp_path, parent, radius, scale):
    target = rayscope.load(uc(tmp_path, 'HeadBone="head"', parent))
    assert target.headshot((30, 0, 100), (-1, 0, 0))["threshold"] == approx((radius * scale) ** 2)
    assert any(f"HeadRadius={radius}" in warning for warning in target.warnings)


def test_an_area_is_offset_in_its_bones_space_and_stays_upright(tmp_path):
    body = smd(tmp_path, {"head": (0, 0, 90, 0, -np.pi / 2, 0)})
    area = "AreaClass=Class'M.HeadCollision',AreaRadius=8,AreaHeight=9,AreaBone=\"head\",AreaOffset=(X=4)"
    target = rayscope.load(uc(tmp_path, f"BallisticCollision(0)=({area},AreaSizeScale=0)"), body)
    assert target.pose()["zones"][0]["centre"] == approx([0, 0, 94])
    assert target.trace((0, 0, 200), (0, 0, -1))["hits"][0]["entry"] == approx(200 - 94 - 9)


@pytest.mark.parametrize(
    ("area_class", "strength"), [("UM_PawnBodyCollision", 7.5), ("Hide", 3), ("Unknown", 8)]
)
def test_an_area_without_a_strength_has_its_classs(tmp_path, area_class, strength):
    uc(tmp_path, "ImpactStrength=3", "Actor", name="Hide")
    area = f"BallisticCollision(0)=(AreaClass=Class'M.{area_class}',AreaRadius=8,AreaHeight=9)"
    (hit,) = rayscope.load(uc(tmp_path, area)).trace((50, 0, 0), (-1, 0, 0), round="7.62")["hits"]
    assert hit["energy_left"] == approx(7.9 * 720**2 / 2000 - strength * np.pi * 7.92**2 / 4)


def test_an_array_given_whole_replaces_the_parents(tmp_path):
    uc(tmp_path, POINTS, name="Elder")
    child = uc(
        tmp_path, 'Hitpoints=((PointRadius=2,PointScale=1,PointBone="head",DamageMultiplier=1))', "Elder"
    )
    assert [(zone["radius"], zone["height"]) for zone in rayscope.load(child).pose()["zones"]] == [(2, 0)]


@pytest.mark.parametrize(
    "line", ["HitZones.Add((ZoneName=head))", "DrawScale3D=(Z=2)", "NewVehHitpoints(0)=(A=1)"]
)
def test_what_is_passed_over_is_a_warning_and_an_empty_audit_fails(cli, tmp_path, line):
    result = cli("audit", uc(tmp_path, line))
    assert (result.exit_code, "Nothing could be checked" in result.stdout) == (1, True)
    assert line.replace("=", ".").replace("(", ".").partition(".")[0] in result.stderr


CAR = """VehHitpoints(0)=(PointRadius=10,PointHeight=6,PointScale=2,PointBone="turret",PointOffset=(X=-30),\
DamageMultiplier=5,HitPointType=HP_AmmoStore)"""


@pytest.mark.parametrize(
    ("parent", "centre", "radius"),
    [("ROTreadCraft", (-30, 12, 40), 20), ("DHArmoredVehicle", (0, -30, 40), 10)],
)
def test_a_vehicles_points_follow_its_games_own_test(tmp_path, parent, centre, radius):
    turned = smd(tmp_path, {"turret": (0, 0, 40, 0, 0, np.pi / 2)})
    target = rayscope.load(uc(tmp_path, f"{CAR}\n{HEAD}", parent), turned)
    (zone,) = target.pose()["zones"]
    assert (zone["centre"], zone["shape"], zone["type"], zone["bounds"]) == (
        approx(centre),
        "sphere",
        "ammo",
        False,
    )
    shot = target.trace(np.add(centre, (0, 0, 100)), (0, 0, -1))
    assert (shot["hits"][0]["entry"], shot["damage"], shot["headshot"]) == (approx(100 - radius), 500, None)


def test_a_vehicles_point_is_edited_in_place(cli, tmp_path):
    car = uc(tmp_path, CAR)
    before = car.read_text()
    result = cli("edit", car, "--zone", 0, "--set", "radius=12", "--set", "type=engine", "--json")
    assert car.read_text() == before.replace("Radius=10", "Radius=12").replace("HP_AmmoStore", "HP_Engine")
    assert "HP_Engine" in json.dumps(result.report["changes"])
