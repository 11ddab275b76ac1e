# What a vehicle is doing. Published when that changes.

builtin_interfaces/Time stamp
# Such as working, returning, landing, cut-off or idle.
string duty
# The attempt in hand, if there is one.
string id
string action
string step
bool airborne
# Why it cannot work, if it cannot.
string unfit
