// A monster with Killing Floor's bone names, whose head shots fail on a dedicated server.
class Monster extends Object;

defaultproperties
{
    Health=450

    HeadBone="CHR_Head"
    HeadRadius=7.0
    HeadHeight=2.0
    HeadScale=1.1

    // Copied from a shorter monster that leans forward.
    OnlineHeadshotOffset=(X=12.0,Z=41.0)
    OnlineHeadshotScale=1.3

    CollisionRadius=26.0
    CollisionHeight=44.0
    bUseExtendedCollision=True
    ColOffset=(Z=52.0)
    ColRadius=20.0
    ColHeight=18.0
}
