# One event of an agent's trace.

# Wall time on the agent's machine.
builtin_interfaces/Time stamp
string agent
string kind
# Empty where the event has none.
string action
string step
string result
# The whole event as a JSON object.
string json
