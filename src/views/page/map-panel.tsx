import { useMemo } from "preact/hooks";
import { placesIn, placesOf } from "../../trace/places.js";
import { cameraFor, movers, unproject } from "../camera.js";
import { groundLabels } from "../map-labels.js";
import { Marks, Swept } from "../map-marks.js";
import { Ground, Routes, Trails, Vehicles } from "../map.js";
import { Card, useSize, type Viewed } from "./parts.js";
import { useZoom } from "./zoom.js";

/** The trails of a larger team are drawn a few times a second, and only its vehicles at every frame. */
const MOST_SMOOTH_TRAILS = 12;
/** In a shift of tasks, whole trails would soon cover the floor. */
const SHIFT_TRAIL_S = 30;

export const hasMap = ({ viewing }: Viewed): boolean => movers(viewing.site).length > 0;

export function MapPanel({ viewing }: Viewed) {
  const { site, mission, tracks, stints, present, poseT, selection, picking, versions, following, run } = viewing;
  const { ref, widthPx, heightPx } = useSize();
  const { zoom, handlers, buttons } = useZoom(site, (at) => picking?.pick(unproject(at, camera), camera.pxPerM));
  const fit = useMemo(() => {
    const { spots, areas } = placesIn(mission.args);
    return cameraFor(site, tracks, widthPx, heightPx, [...spots, ...areas.flatMap(({ corners }) => corners)]);
  }, [site, widthPx, heightPx, viewing.moving ? viewing.pace(1000) : versions.tracks]);
  const camera = useMemo(() => {
    const pxPerM = fit.pxPerM * zoom.factor;
    return { ...fit, pxPerM, x: fit.x - zoom.xPx / pxPerM, y: fit.y + zoom.yPx / pxPerM };
  }, [fit.x, fit.y, fit.pxPerM, widthPx, heightPx, zoom]);
  const onSelect = picking ? undefined : viewing.select;
  const moment = { site, camera, history: present, tracks, t: poseT, selection, onSelect };
  const slowPace = viewing.pace();
  const pace = site.vehicles.length > MOST_SMOOTH_TRAILS ? slowPace : `${poseT} ${versions.tracks} ${versions.present}`;
  const trailS = mission.accepts && run.source !== "bag" ? SHIFT_TRAIL_S : Infinity;

  const ground = useMemo(() => <Ground site={site} camera={camera} />, [site, camera]);
  const labels = useMemo(() => groundLabels(site, camera), [site, camera]);
  const swept = useMemo(() => <Swept {...moment} stints={stints} />, [site, camera, slowPace]);
  const trails = useMemo(() => <Trails {...moment} trailS={trailS} />, [site, camera, selection, pace]);
  const marks = useMemo(() => {
    const step = selection.robot === undefined ? selection.step : present.stepOf(selection.robot);
    const places = picking?.marks ?? (step === undefined ? undefined : placesOf(site, present, step));
    return places && <Marks places={places} camera={camera} />;
  }, [camera, picking, selection, versions.present]);
  const title = <>Map{picking && <small class="violet">click to give {picking.label}</small>}</>;
  return (
    <Card name="Map" title={title} tools={buttons}>
      <div class={picking ? "canvas picking" : "canvas"} ref={ref} {...handlers}>
        {widthPx > 0 && (
          <>
            <svg aria-hidden>{ground}</svg>
            <svg class="layer" aria-hidden>
              {swept}
              {trails}
              {run.proposal && <Routes {...moment} roles={run.proposal} />}
              {marks}
            </svg>
            <svg class="layer">
              <Vehicles {...moment} labels={labels} silentS={following ? run.silentS : undefined} />
            </svg>
          </>
        )}
      </div>
    </Card>
  );
}
