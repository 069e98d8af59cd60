import { byId, element, explain, openStream, setPill } from "./shared.js";

const TICK_MILLISECONDS = 40;
const MOST_TICKS = 200;
const ACTIONS = {
  pass: ["Passed", "warn"],
  rewrite: ["Rewritten", "good"],
  mask: ["Masked", "bad"],
  withhold: ["Withheld", "warn"],
  stop: ["Stopped", "bad"],
};

let stream = null;
let timer = null;

byId("filter-form").onsubmit = (event) => {
  event.preventDefault();
  stream?.close();
  clearInterval(timer);
  for (const id of ["released", "actions", "filter-error"]) byId(id).replaceChildren();
  setPill("filter-state", "Streaming");

  const text = byId("answer").value;
  const observe = byId("observe").checked;
  let stopped = false;
  stream = openStream(
    "v1/filter",
    (piece) => {
      stopped = piece.action === "stop" && !observe;
      show(piece, text.slice(piece.utf16_start, piece.utf16_end));
    },
    (failure) => {
      clearInterval(timer);
      byId("filter-error").textContent = failure;
      setPill("filter-state", ...(failure ? ["Failed", "bad"] : stopped ? ["Stopped", "bad"] : ["Done", "good"]));
    },
  );
  stream.send({ policy: byId("filter-policy").value.trim(), observe });

  const characters = [...text]; // by code point, so that no chunk ends in half an emoji
  const size = Math.max(3, Math.ceil(characters.length / MOST_TICKS));
  let position = 0;
  timer = setInterval(() => {
    const chunk = characters.slice(position, (position += size)).join("");
    const end = position >= characters.length;
    stream.send({ text: chunk, end });
    byId("sent").value = position / characters.length;
    if (end) clearInterval(timer);
  }, TICK_MILLISECONDS);
};

function show(piece, original) {
  if (piece.reason === null) return byId("released").append(piece.text);
  const [name, tone] = ACTIONS[piece.action];
  const words = piece.text.trim();
  const start = piece.text.indexOf(words);
  const marked = words ? element("mark", tone, words) : "";
  byId("released").append(piece.text.slice(0, start), marked, piece.text.slice(start + words.length));

  const would = piece.replacement?.trim() ? ` It would read: ${piece.replacement.trim()}` : "";
  const details = element("div", "", element("p", "", original.trim()), element("p", "note", explain(piece.reason) + would));
  byId("actions").append(element("li", "", element("span", `pill ${tone}`, name), details));
}
