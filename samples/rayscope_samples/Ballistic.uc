// A monster with three upright areas in place of hitpoints.
class Ballistic extends Object;

defaultproperties
{
    Health=200
    CollisionRadius=26.0
    CollisionHeight=55.0

    BallisticCollision(0)=(AreaClass=Class'Sample.HeadCollision',AreaRadius=6.5,AreaHeight=8.0,AreaBone="CHR_Head",AreaOffset=(X=3.0),AreaImpactStrength=3.2)
    BallisticCollision(1)=(AreaClass=Class'Sample.BodyCollision',AreaRadius=19.0,AreaHeight=18.0,AreaOffset=(Z=21.0),AreaImpactStrength=6.0)
    BallisticCollision(2)=(AreaClass=Class'Sample.BodyCollision',AreaRadius=14.0,AreaHeight=29.0,AreaOffset=(Z=-26.0),AreaImpactStrength=4.5)
}
