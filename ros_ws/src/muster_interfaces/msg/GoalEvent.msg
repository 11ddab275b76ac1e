# What an agent asked of its vehicle, or what the vehicle answered.

builtin_interfaces/Time stamp
# Asked: start, suspend, resume, cancel or adopt. Answered: halted or result.
string kind
# Names the attempt.
string id
string action
string step
string result
string because
