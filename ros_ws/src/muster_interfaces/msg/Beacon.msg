# What vehicles tell each other in order to keep apart. Positions are in the site's frame, in metres.

string vehicle
# Grows with every beacon of one vehicle.
uint64 serial
# The vehicle is, and will stay, on this line.
geometry_msgs/Point[] claim
# Where it wants to end up, if anywhere.
geometry_msgs/Point[<=1] goal
# Every vehicle that hears this is to answer.
bool asks
# In an answer, the vehicle that asked and its serial. Otherwise empty.
string answers_to
uint64 answers_serial
