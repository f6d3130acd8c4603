"""What is right, and the known ways of differing from it. Each subject is one folder:

*stages.py        its stages, and under each the deviations that may replace it
model.py          its algorithms, as a model's stages make them
*operations.py    what a port may offer: fields, inputs, and the clause and tolerance of each answer
error_bounds.py   how far rounding can take a correct port from the model
*own_generator.py samples and claims for a port whose draws are its own
long_runs.py      the recipes of its stored long runs

A larger subject keeps its `inputs`, `claims` and `samples` in files of those names.
"""
