# A fifth of all packets are lost, and once nobody hears anybody. The fleet's `blackout` rides that out.
radio: { delay: 40ms, jitter: 20ms, loss: 20% }
faults:
  - { at: 25s, blackout: 2s }
