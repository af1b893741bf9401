import { data } from "../data";
import { type Child, html, table } from "../lib/dom";

/** As a shell would need it. */
function quoted(word: string): string {
  return /^[\w./:=,+@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function historySteps(): Child {
  return data.history.map(({ step, time, tool, command, settings }, i) => [
    html("h3", {}, `${i + 1}. ${step}`),
    html("p", {}, `${tool}, ${time}`),
    command.length > 0 && html("pre", {}, command.map(quoted).join(" ")),
    html("details", {}, html("summary", {}, "Inputs and settings"), table(null, settings)),
  ]);
}
