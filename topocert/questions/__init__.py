"""The choice of a method for each kind of question. The verdict itself comes from verify/."""
