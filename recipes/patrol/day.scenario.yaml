# The whole day, which is longer than a run's usual limit.
radio: { delay: 20ms, jitter: 5ms, loss: 1% }
limit: 25h
