// £ucznik
$body body "archer"
$bodygroup gear
{
blank
studio "quiver"
}
$hbox 1 "head" -5 -5 -5 5 5 5
$hbox 2 "pelvis" -10 -5 -20 10 5 20
$hbox 4 "left_arm" -5 -3 -3 5 3 3
$sequence lean "lean_right" "lean_left" blend XR -40 40
