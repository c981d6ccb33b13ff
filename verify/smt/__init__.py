"""Translates Python functions into formulas, and asks z3 about them. It knows no network or routing.

A term (terms.py) is a formula with unknowns in it. To translate a function (translate.py) is to run it on terms.
That gives a value and a list of events (values.py), each a way in which the run may end early. A fault is the
event that Python raises an exception. encode.py writes terms as SMT-LIB, and solver.py hands that to z3.
"""
