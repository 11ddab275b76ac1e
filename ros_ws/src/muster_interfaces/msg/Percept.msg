# Something that a vehicle has perceived: an event, or else a fact. Both go by their names in the recipes.

string event
# All teammates perceive the event too, so nobody needs telling.
bool everyone
# What came with the event, as a JSON object. May be empty.
string payload

string fact
int8 UNKNOWN=-1
int8 UNTRUE=0
int8 HOLDS=1
int8 state

# Counts the percepts of one life of the vehicle's process. Any other publisher leaves it zero.
uint32 serial
