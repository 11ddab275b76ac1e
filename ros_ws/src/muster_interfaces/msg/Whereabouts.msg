# What an agent needs to know of its vehicle in order to bid. NaN where it is not known.

# In the site's frame, in metres.
float64 x
float64 y
# Metres a second.
float64 speed
# Seconds of work left in the battery, above the reserve.
float64 endurance
