"""Running a Python file that the user has named. Nothing else in topocert runs a file."""
