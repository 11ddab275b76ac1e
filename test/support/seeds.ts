/** How much of each long sweep over seeds is run. `.ci/run` sets `ALL_SEEDS`, and so runs them whole. */
export const SHARE = process.env.ALL_SEEDS || process.env.FULL ? 1 : 1 / 4;
