// An infantryman with Red Orchestra's bone names.
class Soldier extends Object;

defaultproperties
{
    Health=100

    // The bounds: a pre-test that encloses the whole body.
    Hitpoints(0)=(PointRadius=52.0,PointHeight=66.0,PointScale=1.0,PointBone="HIP")

    Hitpoints(1)=(PointRadius=6.5,PointHeight=8.0,PointScale=1.0,PointBone="head",PointOffset=(X=2.0),DamageMultiplier=3.0,HitPointType=PHP_Head)
    Hitpoints(2)=(PointRadius=12.0,PointHeight=13.0,PointScale=1.0,PointBone="upperspine",PointOffset=(X=3.0),DamageMultiplier=1.0,HitPointType=PHP_Torso)
    Hitpoints(3)=(PointRadius=11.0,PointHeight=10.0,PointScale=1.0,PointBone="spine",PointOffset=(X=-6.0),DamageMultiplier=1.0,HitPointType=PHP_Torso)
    Hitpoints(4)=(PointRadius=6.5,PointHeight=13.0,PointScale=1.0,PointBone="lupperthigh",PointOffset=(X=16.0),DamageMultiplier=0.5,HitPointType=PHP_Leg)
    Hitpoints(5)=(PointRadius=6.5,PointHeight=13.0,PointScale=1.0,PointBone="rupperthigh",PointOffset=(X=16.0),DamageMultiplier=0.5,HitPointType=PHP_Leg)
    Hitpoints(6)=(PointRadius=5.0,PointHeight=10.0,PointScale=1.0,PointBone="lupperarm",PointOffset=(X=8.0),DamageMultiplier=0.3,HitPointType=PHP_Arm)
    Hitpoints(7)=(PointRadius=5.0,PointHeight=10.0,PointScale=1.0,PointBone="rupperarm",PointOffset=(X=8.0),DamageMultiplier=0.3,HitPointType=PHP_Arm)
    Hitpoints(8)=(PointRadius=5.5,PointHeight=14.0,PointScale=1.0,PointBone="lthigh",PointOffset=(X=14.0),DamageMultiplier=0.4,HitPointType=PHP_Leg)
    Hitpoints(9)=(PointRadius=5.5,PointHeight=14.0,PointScale=1.0,PointBone="rthigh",PointOffset=(X=14.0),DamageMultiplier=0.4,HitPointType=PHP_Leg)
    Hitpoints(10)=(PointRadius=4.0,PointHeight=9.0,PointScale=1.0,PointBone="lfarm",PointOffset=(X=8.0),DamageMultiplier=0.2,HitPointType=PHP_Arm)
    Hitpoints(11)=(PointRadius=4.0,PointHeight=9.0,PointScale=1.0,PointBone="rfarm",PointOffset=(X=8.0),DamageMultiplier=0.2,HitPointType=PHP_Arm)
    Hitpoints(12)=(PointRadius=4.0,PointHeight=4.5,PointScale=1.0,PointBone="lhand",PointOffset=(X=5.0),DamageMultiplier=0.1,HitPointType=PHP_Hand)
    Hitpoints(13)=(PointRadius=4.0,PointHeight=4.5,PointScale=1.0,PointBone="rhand",PointOffset=(X=5.0),DamageMultiplier=0.1,HitPointType=PHP_Hand)
    Hitpoints(14)=(PointRadius=4.0,PointHeight=8.0,PointScale=1.0,PointBone="lfoot",PointOffset=(X=3.0),DamageMultiplier=0.1,HitPointType=PHP_Foot)
    Hitpoints(15)=(PointRadius=4.0,PointHeight=8.0,PointScale=1.0,PointBone="rfoot",PointOffset=(X=3.0),DamageMultiplier=0.1,HitPointType=PHP_Foot)
}
