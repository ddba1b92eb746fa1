class Guard extends Object;

defaultproperties
{
    Hitpoints(1)=(PointRadius=36,PointHeight=8,PointScale=1,PointBone="noggin",DamageMultiplier=2,HitPointType=PHP_Head)
    Hitpoints(2)=(PointRadius=100,PointHeight=12,PointScale=1,PointBone="spine",DamageMultiplier=1,HitPointType=PHP_Torso)
    BallisticCollision(0)=(AreaClass=Class'Mod.BodyCollision',AreaRadius=20,AreaHeight=30)
}
