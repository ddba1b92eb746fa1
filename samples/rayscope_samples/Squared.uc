// The soldier again, by a modder who takes PointRadius to be the radius squared.
class Squared extends Soldier;

defaultproperties
{
    Hitpoints(0)=(PointRadius=2704.0)
    Hitpoints(1)=(PointRadius=42.25)
    Hitpoints(2)=(PointRadius=144.0)
    Hitpoints(3)=(PointRadius=121.0)
    Hitpoints(4)=(PointRadius=42.25)
    Hitpoints(5)=(PointRadius=42.25)
    Hitpoints(6)=(PointRadius=25.0)
    Hitpoints(7)=(PointRadius=25.0)
    Hitpoints(8)=(PointRadius=30.25)
    Hitpoints(9)=(PointRadius=30.25)
    Hitpoints(10)=(PointRadius=16.0)
    Hitpoints(11)=(PointRadius=16.0)
    Hitpoints(12)=(PointRadius=16.0)
    Hitpoints(13)=(PointRadius=16.0)
    Hitpoints(14)=(PointRadius=16.0)
    Hitpoints(15)=(PointRadius=16.0)
}
