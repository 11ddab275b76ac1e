# A stretch of one kernel's inputs, each with the effects that it had.

builtin_interfaces/Time stamp
string agent
# How many inputs this process had recorded for the agent before these.
uint32 serial
# MessagePack: a list of [microseconds before the stamp, the agent's clock in milliseconds, input, effects].
uint8[] steps
