# The speaker is already in the room, so nobody asks them anything.
actions:
  Locate: { gives: { late: 0s } }
