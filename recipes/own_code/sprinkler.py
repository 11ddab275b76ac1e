from muster import Failed, Robot

robot = Robot("sprinkler")


@robot.action
def measure(step, bed):
    if bed != "tomatoes":
        raise Failed(f"there is no bed of {bed}")
    return {"dryness": 0.8}


@robot.action
def water(step, litres):
    print(f"valve open for {litres:g} litres", flush=True)
    try:
        step.sleep(litres)  # raises if the step is suspended or cancelled
    finally:
        print("valve shut", flush=True)


@robot.monitor(every=0.5)
def door_shut():
    return True


robot.run()
