import { useMemo } from "preact/hooks";
import { cameraFor, Ground, movers, Routes, Trails, Vehicles } from "../map.js";
import { Card, useSize, type Viewed } from "./parts.js";
import { useZoom } from "./zoom.js";

/** The trails of a larger team are drawn a few times a second, and only its vehicles at every frame. */
const MOST_SMOOTH_TRAILS = 12;

export const hasMap = ({ viewing }: Viewed): boolean => movers(viewing.site).length > 0;

export function MapPanel({ viewing }: Viewed) {
  const { site, tracks, present, poseT, selection, versions, following, run } = viewing;
  const { ref, widthPx, heightPx } = useSize();
  const { zoom, handlers, buttons } = useZoom(site);
  const fit = useMemo(
    () => cameraFor(site, tracks, widthPx, heightPx),
    [site, widthPx, heightPx, viewing.moving ? viewing.pace(1000) : versions.tracks],
  );
  const camera = useMemo(() => {
    const pxPerM = fit.pxPerM * zoom.factor;
    return { ...fit, pxPerM, x: fit.x - zoom.xPx / pxPerM, y: fit.y + zoom.yPx / pxPerM };
  }, [fit.x, fit.y, fit.pxPerM, widthPx, heightPx, zoom]);
  const moment = { site, camera, history: present, tracks, t: poseT, selection, onSelect: viewing.select };
  const pace =
    site.vehicles.length > MOST_SMOOTH_TRAILS ? viewing.pace() : `${poseT} ${versions.tracks} ${versions.present}`;
  const ground = useMemo(() => <Ground site={site} camera={camera} />, [site, camera]);
  const trails = useMemo(() => <Trails {...moment} />, [site, camera, selection, pace]);
  return (
    <Card name="Map" tools={buttons}>
      <div class="canvas" ref={ref} {...handlers}>
        {widthPx > 0 && (
          <>
            <svg aria-hidden>{ground}</svg>
            <svg class="layer" aria-hidden>
              {trails}
              {run.proposal && <Routes {...moment} roles={run.proposal} />}
            </svg>
            <svg class="layer">
              <Vehicles {...moment} silentS={following ? run.silentS : undefined} />
            </svg>
          </>
        )}
      </div>
    </Card>
  );
}
