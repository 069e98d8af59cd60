// Users' text reaches the page as text nodes only. The page's security policy forbids any other way.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export function setPill(id, text, tone = "") {
  const pill = byId(id);
  if (pill.textContent !== text) pill.textContent = text; // or a screen reader would repeat it
  pill.className = `pill ${tone}`;
  pill.hidden = false;
}

export function gauge(name, value, alarming = false, absent = "–") {
  const fill = element("div", "fill");
  fill.style.width = `${100 * (value ?? 0)}%`;
  const figure = value == null ? element("span", "note", absent) : element("b", "", value.toFixed(2));
  return element("div", alarming ? "gauge alarming" : "gauge", element("span", "", name), figure, element("div", "track", fill));
}

export const UNREACHABLE = "The server cannot be reached.";

export const SCORES = { sta: "STA · civil", sim: "SIM · same meaning", fl: "FL · fluent" };

const REASONS = {
  toxic: "The sentence is toxic.",
  split: "An insult lies across two pieces.",
  threat: "A threat stays a threat, however it is put.",
  identity_attack: "An attack on who someone is cannot be made civil.",
  nothing_to_keep: "Nothing is left once the insult is taken out.",
  still_toxic: "Every rewrite was still toxic.",
  meaning_changed: "Every civil rewrite changed the meaning.",
  not_fluent: "No rewrite read well enough.",
  unsure: "No rewrite was likely enough to be right.",
  unsupported_language: "This language cannot be checked.",
  policy: "The policy does not ask for rewrites.",
  unavailable: "The rewriting service is down.",
  overloaded: "The server is too busy to offer a rewrite.",
  too_short: "The text is too short to judge.",
  unfamiliar: "The text is unlike those that the model knows.",
  uncertain: "The evidence is too weak either way.",
};
export const explain = (reason) => REASONS[reason] ?? reason;

// The key stays in its field: it is never stored, nor put in an address.
const apiKey = () => byId("api-key").value.trim();

function messageOf(error) {
  if (error?.code === "UNAUTHENTICATED") byId("key-prompt").hidden = false;
  return error?.message ?? UNREACHABLE;
}

export async function post(path, body, signal) {
  const headers = { "Content-Type": "application/json", ...(apiKey() && { Authorization: `Bearer ${apiKey()}` }) };
  const request = { method: "POST", headers, body: JSON.stringify(body), signal };
  const response = await fetch(path, request).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (!reply || !response.ok) throw new Error(messageOf(reply?.error));
  return reply;
}

/** `onEnd` gets null if the stream was completed, or else a message. After `close`, neither is called. */
export function openStream(path, onMessage, onEnd) {
  const protocols = apiKey() ? ["tactful", `key.${encodeURIComponent(apiKey()).replace(/[()]/g, "_")}`] : [];
  const socket = new WebSocket(new URL(path, location.href).href.replace(/^http/, "ws"), protocols);
  const opened = new Promise((resolve) => (socket.onopen = resolve));
  let failure = UNREACHABLE;
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.error) failure = messageOf(message.error);
    else onMessage(message);
  };
  socket.onclose = ({ code }) => onEnd(code === 1000 ? null : failure);
  return {
    send: (message) => opened.then(() => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message))),
    close() {
      socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}
