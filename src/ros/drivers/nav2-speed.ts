/** Nav2's speed limit. The last message wins, whether it is Muster's or that of a slow zone in the costmap. */
import { RELIABLE, type RosNode, type Topic } from "../node.js";

interface Limit {
  readonly header?: { readonly frame_id: string };
  readonly percentage: boolean;
  /** Zero means none. */
  readonly speed_limit: number;
}

export const SPEED_LIMIT: Topic<Limit> = { name: "speed_limit", type: "nav2_msgs/msg/SpeedLimit", qos: RELIABLE };
/** Nav2 does not read the header, so it can say whose a limit is. */
const header = { frame_id: "muster" };

export class SpeedLimit {
  private readonly publisher;
  private theirs: Limit = { percentage: false, speed_limit: 0 };
  private oursMps: number | undefined;

  constructor(node: RosNode) {
    this.publisher = node.publisher(SPEED_LIMIT);
    node.listen(SPEED_LIMIT).subscribe((limit) => {
      if (limit.header?.frame_id === header.frame_id) return;
      this.theirs = limit;
      this.repeat();
    });
  }

  set(speedMps: number): void {
    this.oursMps = speedMps;
    this.repeat();
  }

  /** Sends the lower of the two limits, if Muster has one. */
  repeat(): void {
    if (this.oursMps === undefined) return;
    const { percentage, speed_limit: theirs } = this.theirs;
    const theirsMps = percentage ? (this.oursMps * theirs) / 100 : theirs;
    this.publisher.publish({ header, percentage: false, speed_limit: Math.min(this.oursMps, theirsMps || Infinity) });
  }

  /** Leaves the robot as Muster found it. */
  lift(): void {
    this.oursMps = undefined;
    this.publisher.publish({ ...this.theirs, header });
  }
}
