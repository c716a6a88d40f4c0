"""The rules of transport tasks.

A task's life, in reading order: `creating`, `issuing`, `feedback`, `cancelling`, `owners`. `operators` holds what a
person can do, `results` what each answer of the ACS means, and `outages` what happens when there is none.
`rules` hands every input and timer to them. They all work on a `yard.Yard`.
"""
