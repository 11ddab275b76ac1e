# Is a better allocator worth more than another drone, and does a poor radio change the answer?
mission: mission.yaml
seeds: 10
allocators: [optimal, auction, greedy, { module: nearest-worker.ts }]
team: { sizes: [2, 3, 4] }
radios:
  good: { delay: 20ms }
  poor: { delay: 100ms, jitter: 100ms, loss: 30% }
targets: { counts: [12], within: Farm, parameter: sites }
