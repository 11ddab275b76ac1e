# A stretch of one kernel's inputs, each with the effects that it had.

builtin_interfaces/Time stamp
string agent
# How many inputs this process had recorded for the agent before these.
uint32 serial
# MessagePack: [numbers, packets, rest]. The first is little-endian float64s, and the second is packets end to end.
# A step's numbers are the microseconds before the stamp, the agent's clock in milliseconds, a code for the input, how
# many effects it had, and a code for each. The codes are:
#   0 or more  a packet of that length. If it was sent, its addressees and its purpose are next in the rest.
#   -1         a wake-up. As an effect it asks for one, at the time in the next number.
#   -2         a lease, until the time in the next number.
#   -3         anything else, which is next in the rest.
uint8[] steps
