/** What drivers need to turn their stacks' poses into the site's, and back. */
export { fromSite, quaternionOf, toSite, turned, wrapRad, yawOf } from "../language/fleet/frames.js";
