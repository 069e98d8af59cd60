import { SCORES, byId, element, explain, gauge, post, setPill } from "./shared.js";

const AUTHORS = { human: ["Person", "good"], machine: ["Machine", "bad"], undecided: ["Undecided", "warn"] };

/** Shows the nodes that `answer` gives, or its error. Only the latest press counts. */
function onSubmit(name, target, answer) {
  let latest = new AbortController();
  byId(`${name}-form`).onsubmit = async (event) => {
    event.preventDefault();
    latest.abort();
    const { signal } = (latest = new AbortController());
    byId(`${name}-error`).textContent = "";
    byId(target).replaceChildren(element("p", "note", "Working…"));
    try {
      byId(target).replaceChildren(...(await answer(signal)));
    } catch (error) {
      if (signal.aborted) return;
      byId(target).replaceChildren();
      byId(`${name}-error`).textContent = error.message;
    }
  };
}

onSubmit("score", "scores", async (signal) => {
  const pair = { sources: [byId("source").value], outputs: [byId("output").value] };
  const [scores] = (await post("v1/score", pair, signal)).results;
  const names = { ...SCORES, j: "J · all three", quality: "Quality · a person would accept it" };
  return Object.entries(scores)
    .filter(([, value]) => value !== null)
    .map(([key, value]) => gauge(names[key] ?? key, value, value < 0.5));
});

onSubmit("detect", "detection", async (signal) => {
  byId("author").hidden = true;
  const [result] = (await post("v1/detect", { texts: [byId("suspect").value] }, signal)).results;
  setPill("author", ...AUTHORS[result.verdict]);
  const isMachine = result.verdict === "machine";
  const nodes = [gauge("Machine probability", result.machine_probability, isMachine)];
  if (result.reason) nodes.push(element("p", "note", explain(result.reason)));
  if (isMachine && result.generator) {
    const likeliest = Object.entries(result.generators).sort(([, a], [, b]) => b - a).slice(0, 3);
    nodes.push(element("p", "note", `Likeliest generator: ${result.generator}`), ...likeliest.map((item) => gauge(...item)));
  }
  return nodes;
});
