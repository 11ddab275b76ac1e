# The scout's agent dies in flight. Its drone is left to the guard, which holds and then brings it down.
faults:
  - { at: 6s, crash: Kestrel }
radio: { delay: 20ms }
