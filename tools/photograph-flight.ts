/**
 * Adds a camera to the river crossing, which saves a picture every few seconds. The README's is one of them:
 *
 *   npm run --silent script -- tools/photograph-flight.ts /tmp/photos
 *   ros2 launch muster river_crossing.launch.py headless:=true fleet:=/tmp/photos/fleet.yaml
 */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse, stringify } from "yaml";

const folder = resolve(process.argv[2]!);
const camera = `
  <model name="photographer">
    <static>true</static><pose>9 -9 5.2 0 0.45 2.4</pose>
    <link name="tripod">
      <sensor name="camera" type="camera">
        <topic>/photo</topic><update_rate>0.3</update_rate>
        <camera>
          <horizontal_fov>1.3</horizontal_fov>
          <image><width>1200</width><height>620</height></image>
          <save enabled="true"><path>${folder}</path></save>
        </camera>
      </sensor>
    </link>
  </model>`;

const world = readFileSync("sim/worlds/river_crossing.sdf", "utf8")
  .replace("<cast_shadows>false", "<cast_shadows>true")
  .replace("</world>", `${camera}</world>`);
const fleet = { ...parse(readFileSync("recipes/river_crossing/fleet.yaml", "utf8")), world: "world.sdf" };
// Gazebo renders only what something subscribes to.
fleet.vehicles.Mason.gazebo = { bridge: [{ topic: "/photo", type: "sensor_msgs/msg/Image", record: false }] };
mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, "world.sdf"), world);
writeFileSync(join(folder, "fleet.yaml"), stringify(fleet));
