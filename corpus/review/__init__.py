"""How an affair unfolded.

`leads` reads each story, `coverage` compares them, `happenings` finds the turns among them, and
`stages` cuts the trend. SciPy is slow to load, so nothing is imported here.
"""
