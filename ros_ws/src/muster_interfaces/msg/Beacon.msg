# What vehicles tell each other in order to keep apart. Positions are in the site's frame, in metres.

string vehicle
# Grows with every beacon of one vehicle.
uint64 serial
# The vehicle is, and will stay, on this line.
geometry_msgs/Point[] claim
# The rest of its route, and whether others are blocking that.
geometry_msgs/Point[] wants
bool blocked
# Every vehicle that hears this is to answer.
bool asks
# In an answer, the vehicle that asked and its serial. Otherwise empty.
string answers_to
uint64 answers_serial
