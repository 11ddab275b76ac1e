# Tells one thing from another.
string name
string kind
# In the site's frame, in metres.
geometry_msgs/Point position
# Metres from the sensor.
float64 range
