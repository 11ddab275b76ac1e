# One transmission of the teamwork protocol.

# A random number that names the sending radio, which hears its own broadcasts and must drop them.
uint32 sender
uint8[] data
# On the topic that everyone outside the team shares, whom it is for. Empty elsewhere.
string guest
