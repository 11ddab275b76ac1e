# Everything that a sensor picks up at one moment.
Detection[] detections
