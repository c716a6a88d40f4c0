"""The bridge: makes the calls to the ACS that the rules ask for, and reports what came of them."""
