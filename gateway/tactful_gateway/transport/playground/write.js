import { SCORES, UNREACHABLE, byId, element, explain, gauge, openStream, post, setPill } from "./shared.js";

const LABELS = {
  insult: "Insult",
  obscenity: "Obscenity",
  threat: "Threat",
  identity_attack: "Identity attack",
  severe_toxicity: "Severe toxicity",
};
const VERDICTS = { clean: ["Clean", "good"], toxic: ["Toxic", "bad"], unsupported: ["Unsupported language", "warn"] };

const draft = byId("draft");
let stream = null;
let number = 0;
let judged = { text: "", spans: [] };
let offered = null;
let scoring = new AbortController();

function send(final) {
  offered = null;
  scoring.abort();
  byId("accept").disabled = true;
  byId("suggestion").classList.add("stale");
  underline();
  stream ??= openStream("v1/typing", receive, fail);
  stream.send({ number: ++number, text: draft.value, final, policy: byId("write-policy").value.trim() });
}

function receive(update) {
  if (update.number !== number) return;
  byId("write-error").textContent = "";
  if (update.kind === "suggestion") return showSuggestion(update.result);
  judged = { text: draft.value, spans: update.result.spans };
  showVerdict(draft.value.trim() ? update.result : null);
  if (update.result.verdict === "clean") byId("suggestion").hidden = true;
}

function fail(message) {
  stream = null;
  judged = { text: "", spans: [] };
  showVerdict(null);
  setPill("verdict", "Not checked", "warn");
  byId("suggestion").hidden = true;
  byId("write-error").textContent = message ?? UNREACHABLE;
}

function showVerdict(result) {
  underline();
  setPill("verdict", ...(VERDICTS[result?.verdict] ?? ["Waiting for text"]));
  const scores = result && result.verdict !== "unsupported" ? { toxicity: result.toxicity, ...result.labels } : null;
  byId("labels").replaceChildren(
    ...Object.entries({ toxicity: "Toxicity", ...LABELS }).map(([label, name]) =>
      gauge(name, scores?.[label], scores?.[label] >= 0.5, scores ? "not assessed" : "–"),
    ),
  );
}

/** The text in parts, with what `replace` gives in place of each stretch. */
function spliced(text, stretches, replace) {
  const parts = [];
  let position = 0;
  for (const stretch of stretches) {
    const start = Math.max(position, stretch.utf16_start);
    parts.push(text.slice(position, start), ...replace(text.slice(start, stretch.utf16_end), stretch));
    position = stretch.utf16_end;
  }
  return [...parts, text.slice(position)];
}

function underline() {
  // Until the next verdict comes, the underlines ahead of the edit still hold.
  const spans = judged.spans.filter((span) => draft.value.startsWith(judged.text.slice(0, span.utf16_end)));
  byId("underlines").replaceChildren(...spliced(draft.value, spans, (word) => [element("mark", "", word)]));
}

async function showSuggestion(result) {
  offered = result.suggestion;
  byId("suggestion").hidden = false;
  byId("suggestion").classList.remove("stale");
  byId("offer").hidden = byId("accept").disabled = offered === null;
  if (offered === null) return byId("diff").replaceChildren(element("span", "note", `None. ${explain(result.reason)}`));

  const changed = (old, edit) =>
    [element("del", "", old), element("ins", "", edit.replacement)].filter((node) => node.textContent);
  byId("diff").replaceChildren(...spliced(draft.value, result.edits, changed));
  showScores(null);
  const { signal } = (scoring = new AbortController());
  try {
    showScores((await post("v1/score", { sources: [draft.value], outputs: [offered] }, signal)).results[0]);
  } catch (error) {
    if (!signal.aborted) byId("write-error").textContent = error.message;
  }
}

function showScores(scores) {
  byId("suggestion-scores").replaceChildren(
    ...Object.entries(SCORES).map(([key, name]) =>
      element("div", "", element("dt", "", name), element("dd", "", scores?.[key].toFixed(2) ?? "–")),
    ),
  );
}

function replaceDraft(text) {
  draft.value = text;
  draft.focus();
  send(true);
}

draft.oninput = () => send(false);
draft.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("accept").click();
};
byId("accept").onclick = () => replaceDraft(offered);
byId("write-policy").onchange = () => {
  stream?.close();
  stream = null;
  send(true);
};
for (const sample of document.querySelectorAll("[data-draft]")) sample.onclick = () => replaceDraft(sample.dataset.draft);
showVerdict(null);
if (draft.value) send(true); // the browser has kept it over a reload
