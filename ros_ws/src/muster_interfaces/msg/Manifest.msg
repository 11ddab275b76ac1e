# What a recording is of. Each process that records begins with one.

builtin_interfaces/Time stamp
# The version of the bag's format.
uint32 format
# Muster's version, then a plus sign and a digest of the code that decides.
string version
# A JSON object: the team, the world, the process and the mission's files.
string json
# The mission and the fleet that those files were compiled to, as MessagePack.
uint8[] compiled
