# Ann is already in the room, so nobody asks her anything.
actions:
  Locate: { gives: { late: 0s } }
