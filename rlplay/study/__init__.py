"""Looking at worlds and runs from outside: findings and tables."""
