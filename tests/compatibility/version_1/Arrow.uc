class Arrow extends Projectile;

defaultproperties
{
    Damage=20
}
