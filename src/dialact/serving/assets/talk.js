// Talking to the server and to the user, and the shapes that travel between them.

function tellUser(text, problem = false) {
  byId("message").textContent = text;
  byId("message").classList.toggle("problem", problem);
}
byId("message").addEventListener("click", () => tellUser(""));

/** `stale` means that the state has changed elsewhere, and must be loaded again. */
class NotDone extends Error {
  constructor(message, { stale = false, status = 0 } = {}) {
    super(message);
    Object.assign(this, { stale, status });
  }
}

const showRefusal = (error) => {
  if (!(error instanceof NotDone)) throw error;
  tellUser(error.message.replace(/^\p{Ll}+ /u, (word) => word[0].toUpperCase() + word.slice(1)), true);
};

/** An event handler that shows a refusal, and takes a double click for one. */
const handling = (task) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  if (event?.detail > 1) return;
  try {
    await task(event);
  } catch (error) {
    showRefusal(error);
  }
};

/** The response to a GET, or to a POST of a form or of JSON. */
async function callServer(path, body, headers = {}) {
  const json = body !== undefined && !(body instanceof FormData);
  const response = await fetch(path, {
    method: body === undefined ? "GET" : "POST",
    body: json ? JSON.stringify(body) : body,
    headers: json ? { ...headers, "Content-Type": "application/json" } : headers,
    cache: "no-store",
  }).catch(() => {
    throw new NotDone("dialact does not answer, so this step may not have been done. Your earlier edits are safe. Start it again, open the address that it prints, and repeat the step.");
  });
  const { ok, status } = response;
  if (ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const fault = `The server could not do this (status ${status}). Your earlier edits are safe. Try again; if that fails too, its log says why.`;
  const message = { 413: "That is more than this service takes at once. Split the transcript." }[status];
  throw new NotDone(message ?? (status !== 500 && detail ? detail : fault), { stale: status === 409, status });
}

function saveFile(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The fields of review/spans.py's `Span`, which travels as an array. */
const asSpan = ([start, stop, speaker, act, confidence, resumed, checked, , guesses]) =>
  ({ start, stop, speaker, act, confidence, resumed, checked, guesses });

/** Whether two spans have the same words, speaker, act and check. */
const sameSpan = (one, other) => [0, 1, 2, 3, 5, 6].every((field) => one?.[field] === other?.[field]);

const countChecked = (spans) => spans.reduce((count, span) => count + asSpan(span).checked, 0);

/** The spans after a change that Python has worked out. */
function patchedSpans(spans, { removed, added }) {
  const gone = new Set(removed.map(([start]) => start));
  return [...spans.filter(([start]) => !gone.has(start)), ...added].sort((a, b) => a[0] - b[0]);
}

/** Of a list that is sorted by its items' first word, the index of the one that holds `word`. */
function indexOfWord(list, word) {
  let [low, high] = [-1, list.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (list[middle][0] <= word) low = middle;
    else high = middle;
  }
  return low;
}

/** Mark one option of a box's list, and give it. */
function markOption(input, list, index) {
  const option = list.children[index];
  list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  option?.setAttribute("aria-selected", "true");
  input.setAttribute("aria-activedescendant", option?.id ?? "");
  return option;
}

function checkedShare(checked, segments) {
  const bar = h("span");
  bar.style.width = percent(checked, segments);
  return [h("span", { class: "done" }, bar), `${checked.toLocaleString("en")} of ${segments.toLocaleString("en")}`];
}

/** Where the user is, kept in the address so that a reload and Back come back to it. */
const pagePlace = {
  read: () => Object.fromEntries(new URLSearchParams(location.search)),
  address(place) {
    const { token } = pagePlace.read();
    return `${location.pathname}?${new URLSearchParams({ ...(token && { token }), ...place })}`;
  },
  /** Another view is a new entry in the browser's history, and another segment is not. */
  write(place) {
    const view = ({ coder, settling, draft, conversation, report }) => String([coder, settling, draft, conversation !== undefined, report]);
    const stays = pagePlace.following || view(place) === view(pagePlace.read());
    try {
      history[stays ? "replaceState" : "pushState"](null, "", pagePlace.address(place));
    } catch {} // Safari limits how often
  },
  following: 0,
  /** Show what the address names, now and whenever Back or Forward changes it. */
  follow(show, editor) {
    let shown;
    const go = handling(async () => {
      const [place, earlier] = [pagePlace.read(), shown];
      pagePlace.following++;
      shown = Promise.allSettled([earlier, editor.turns.done]).then(() => show(place));
      await shown.finally(() => pagePlace.following--);
    });
    addEventListener("popstate", go);
    go();
  },
};

/** Small preferences. A browser may refuse to store them. */
function preference(key, value) {
  try {
    if (value !== undefined) localStorage.setItem(`dialact.${key}`, value);
    return localStorage.getItem(`dialact.${key}`);
  } catch {
    return null;
  }
}
