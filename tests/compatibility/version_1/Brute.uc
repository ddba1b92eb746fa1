class Brute extends Object;

defaultproperties
{
    CollisionRadius=26
    CollisionHeight=55
    HeadBone="head"
    HeadRadius=9
    HeadHeight=2
    HeadScale=1
}
