"""What leaves Rayscope for other people: findings with their evidence, and small cases."""
