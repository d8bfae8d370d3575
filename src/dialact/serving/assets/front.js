// The form, which sends a transcript to the service and hands the answer to the editor.

const { largest } = JSON.parse(byId("data").textContent);
const editor = new Editor();
let tagsets;
let chosen; // a file that waits for the Tag button, after a refusal or for other settings

async function ask(path, options = {}) {
  const key = byId("key").value.trim();
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The service does not answer. Is `dialact serve` still running?");
  });
  if (response.status === 401) {
    byId("locked").hidden = false;
    throw new Error(key ? "That API key is wrong." : "This service needs its API key.");
  }
  const answer = await response.json().catch(() => ({ detail: `Status ${response.status}.` }));
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

async function loadTagsets() {
  if (tagsets) return;
  const answer = await ask("v1/tagsets");
  if (tagsets) return;
  tagsets = new Map(answer.tagsets.map(({ name, tags }) => [name, tags]));
  byId("tagset").replaceChildren(...[...tagsets.keys()].map((value) => h("option", { value }, value)));
}

/** The tag set that has all of a download's acts; the chosen one, if that does. */
function tagsetOf(records) {
  const fits = (name) => records.every(({ act }) => tagsets.get(name).some(({ tag }) => tag === act));
  const name = [byId("tagset").value, ...tagsets.keys()].find(fits);
  if (!name) throw new Error("This file's acts are not from one of this model's tag sets.");
  return name;
}

/** Put a download's labels back on its segments, which the service has read and timed. */
function restoreLabels(segments, records) {
  if (segments.length !== records.length || segments.some((s, i) => s.text !== records[i].text)) {
    throw new Error("This file's segments were changed after its download, so it cannot be reopened.");
  }
  records.forEach(({ act, confidence, resumed, checked }, i) => {
    const sure = typeof confidence === "number" ? confidence : null;
    Object.assign(segments[i], { act, confidence: sure, resumed: resumed === true, checked });
  });
}

async function tag(file) {
  if (!file) throw new Error("Choose a file or paste some text.");
  if (file.size > largest) throw new Error(`${file.name} is over the limit of ${largest / 1e6} MB.`);
  say(`Tagging ${file.name}…`);
  await loadTagsets();
  const earlier = fromJsonl(await file.text());
  const tagset = earlier ? tagsetOf(earlier) : byId("tagset").value;
  const keep = Boolean(earlier) || byId("keep").checked;
  const query = new URLSearchParams({ tagset, keep_segments: keep, words: true });
  const body = new FormData();
  body.append("file", file);
  const { segments, warnings } = await ask(`v1/tag/file?${query}`, { method: "POST", body });
  if (earlier) restoreLabels(segments, earlier);
  say(warnings.join("\n"), warnings.length > 0);
  const groups = new Map();
  for (const { conversation: id, act_name: _, words, ...segment } of segments) {
    if (!groups.has(id)) groups.set(id, { id, segments: [] });
    groups.get(id).segments.push({ ...segment, words: words.map((w) => [w.text, w.start, w.end]) });
  }
  const conversations = [...groups.values()];
  editor.replace({ name: file.name, tags: tagsets.get(tagset), conversations, current: 0 });
}

async function submit() {
  if (byId("submit").disabled || !editor.mayDiscard()) return;
  const text = byId("text").value;
  byId("submit").disabled = true;
  await tag(chosen ?? (text.trim() && new File([text], "pasted.txt"))).catch((error) => {
    byId("opener").open = true;
    say(error.message, true);
  });
  byId("submit").disabled = false;
  if (!byId("opener").open) byId("review").focus();
}

function choose(files) {
  if (files.length > 1) return say("Give one file at a time.", true);
  [chosen] = files;
  if (chosen) submit();
}

byId("source").addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
byId("source").addEventListener("reset", () => (chosen = undefined));
byId("file").addEventListener("change", (event) => choose(event.target.files));
byId("text").addEventListener("input", () => {
  chosen = undefined;
  byId("file").value = "";
});
byId("key").addEventListener("change", () => loadTagsets().catch((error) => say(error.message, true)));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  choose(event.dataTransfer.files);
});
loadTagsets().catch((error) => say(error.message, true));
