// Templates become elements, never markup: whatever is put into one shows as text.
import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export const html = htm.bind(h);
export { h, render } from "../vendor/preact.js";
export { useEffect, useId, useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
