/** A Foxglove layout for one bag. Its panels name topics, and those have the names of the team and its vehicles. */
import type { Bag } from "../../record/bag.js";
import { SITE_FRAME, topicOf, type TopicKind } from "../../record/format.js";
import { framing } from "../../record/markers.js";

const IMAGE = /^sensor_msgs\/msg\/(Compressed)?Image$/;
const SPATIAL = /^sensor_msgs\/msg\/(LaserScan|PointCloud2)$/;
const MOST_IMAGES = 4;

/** A panel's id is its type, "!" and a name. */
type Mosaic = string | { first: Mosaic; second: Mosaic; direction: "row" | "column"; splitPercentage: number };

/** In equal parts, unless the first is given its share. */
function tiled(
  direction: "row" | "column",
  [first, ...rest]: readonly Mosaic[],
  share = 100 / (rest.length + 1),
): Mosaic {
  return rest.length === 0
    ? first!
    : { first: first!, second: tiled(direction, rest), direction, splitPercentage: share };
}

export function foxgloveLayout(bag: Bag): string {
  const { team, fleet, mission } = bag;
  const types = new Map<string, string>();
  bag.messages(({ topic, type }) => !types.set(topic, type)).next();
  const ofType = (pattern: RegExp) => [...types].flatMap(([topic, type]) => (pattern.test(type) ? topic : [])).sort();
  const ofKind = (kind: TopicKind) =>
    [...mission.agents.keys()]
      .map((label) => ({ label, topic: topicOf(kind, team, label) }))
      .filter(({ topic }) => types.has(topic));
  const series = (kind: TopicKind, field: string) =>
    ofKind(kind).map(({ label, topic }) => ({
      value: `${topic}.${field}`,
      label,
      enabled: true,
      timestampMethod: "receiveTime",
    }));

  const configById: Record<string, object> = {};
  const panel = (type: string, name: string, config: object) => {
    const id = `${type}!${name.replace(/\W/g, "").toLowerCase()}`;
    configById[id] = { ...config, foxglovePanelTitle: name };
    return id;
  };
  const plot = (name: string, paths: readonly object[]) =>
    paths.length > 0 ? [panel("Plot", name, { paths, xAxisVal: "timestamp", isSynced: true, showLegend: true })] : [];
  const site = ({ centre, distanceM }: ReturnType<typeof framing>) => {
    const shown = [topicOf("markers", team), ...ofKind("path").map(({ topic }) => topic), ...ofType(SPATIAL)];
    return panel("3D", "Site", {
      followTf: SITE_FRAME,
      cameraState: {
        distance: distanceM,
        perspective: true,
        phi: 40,
        thetaOffset: 0,
        targetOffset: [centre.x, centre.y, 0],
      },
      topics: Object.fromEntries(shown.map((topic) => [topic, { visible: true }])),
    });
  };

  const images = ofType(IMAGE)
    .slice(0, MOST_IMAGES)
    .map((imageTopic) => panel("Image", imageTopic, { imageMode: { imageTopic } }));
  const views = [...(fleet ? [site(framing(fleet))] : []), ...(images.length > 0 ? [tiled("row", images)] : [])];
  const doing = series("progress", "action");
  const charts = [
    panel("StateTransitions", "Actions", {
      paths: doing.length > 0 ? doing : series("goals", "action"),
      isSynced: true,
    }),
    ...plot("Height", series("pose", "pose.position.z")),
    ...plot("Battery", series("battery", "percentage")),
    panel("RawMessages", "Trace", { topicPath: topicOf("trace", team) }),
  ];
  const layout = tiled("row", [...(views.length > 0 ? [tiled("column", views, 70)] : []), tiled("column", charts)], 60);
  return `${JSON.stringify({ configById, layout, globalVariables: {}, userNodes: {}, playbackConfig: { speed: 1 } }, null, 2)}\n`;
}
