"""Hand-ins and backups for learners, and the grading of a class for instructors."""
