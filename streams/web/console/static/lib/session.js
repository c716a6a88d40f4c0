// What every page knows: who is at the console, what they may do, and how the system is.
import { remembered, Store } from "./store.js";

/** The answer of /api/whoami. */
export const viewer = new Store(null);

/** The name that goes with each action. */
export const operator = remembered("operator", "");

export const mayOperate = () => viewer.value.rights.includes("operate");

/** The site's owners, ACS names, order types and transitions: /api/meta. */
export const meta = new Store(null);

/** The health of the system, as useLive gives /api/status. */
export const status = new Store({});
