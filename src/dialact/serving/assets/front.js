// The form that opens a transcript, and the list of those that this browser keeps.

const frontData = JSON.parse(byId("data").textContent);
const frontEditor = new SegmentEditor(showDrafts);
const OLD_DRAFT = "dialact.draft.1"; // where earlier releases kept their one transcript

async function askService(path, body) {
  const key = byId("key").value.trim();
  if (/[^!-~]/.test(key)) throw new NotDone("That API key is wrong.");
  try {
    return await (await callServer(path, body, key ? { Authorization: `Bearer ${key}` } : {})).json();
  } catch (error) {
    if (error.status !== 401) throw error;
    byId("locked").hidden = false;
    throw new NotDone(key ? "That API key is wrong." : "This service needs its API key.");
  }
}

async function loadTagsets() {
  if (byId("tagset").length) return;
  const { tagsets } = await askService("v1/tagsets");
  const option = ({ name }) => h("option", { value: name, selected: name === preference("tagset") }, name);
  byId("tagset").replaceChildren(...tagsets.map(option));
}

async function openDraft(id, order, place) {
  const draft = await BrowserDraft.open(id, askService);
  if (!draft) return showDrafts();
  if (!(await frontEditor.open(draft, order, place))) await frontEditor.open(draft, order, { conversation: 0 });
}

async function showDrafts() {
  byId("desk").hidden = true;
  byId("home").hidden = false;
  pagePlace.write({});
  const drafts = await BrowserDraft.all();
  const row = ({ id, name, tagset, progress, history }) => {
    const remove = async () => {
      if (history.length && !confirm(`Remove ${name} and its corrections from this browser?`)) return;
      await BrowserDraft.remove(id);
      await showDrafts();
    };
    const download = async () => (await BrowserDraft.open(id, askService))?.download();
    const buttons = { Open: () => openDraft(id), Download: download, Remove: remove };
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, h("bdi", {}, name)),
      h("td", {}, tagset),
      h("td", {}, checkedShare(...progress)),
      h("td", {}, Object.entries(buttons).flatMap(([text, task]) => [h("button", { click: handling(task) }, text), " "])),
    );
  };
  byId("drafts").replaceChildren(...drafts.reverse().map(row));
  byId("kept").hidden = !drafts.length;
}

/** Tag a file and keep it beside the others, whose corrections it never touches. */
async function addDraft(file) {
  const { largest } = frontData;
  if (file.size > largest) throw new NotDone(`${file.name} is over the limit of ${largest / 1e6} MB.`);
  await loadTagsets();
  const body = new FormData();
  body.append("file", file);
  const query = new URLSearchParams({ tagset: byId("tagset").value, keep: byId("keep").checked });
  const draft = await askService(`page/open?${query}`, body);
  // A download sends a conversation back, with its segments twice and with room for cuts.
  const size = (conversation) => new Blob([JSON.stringify([conversation, conversation.proposed, draft.tagset])]).size;
  if (draft.conversations.some((conversation) => size(conversation) > 0.8 * largest)) {
    throw new NotDone(`${file.name} is too long to correct here. Split it, or use dialact review.`);
  }
  if ((await BrowserDraft.all()).some(({ name, history }) => name === file.name && history.length)) {
    draft.notes.push(`This is a new copy. The ${file.name} that you corrected earlier is under All transcripts.`);
  }
  return { id: await BrowserDraft.add(file.name, draft), notes: draft.notes };
}

async function tagFile(file) {
  if (byId("submit").disabled) return tellUser("Wait until the last transcript is tagged.", true);
  byId("submit").disabled = true;
  tellUser(`Tagging ${file.name}…`);
  try {
    const { id, notes } = await addDraft(file);
    await openDraft(id);
    tellUser(notes.join("\n"));
  } finally {
    byId("submit").disabled = false;
  }
}

function tagChosen([file, ...others]) {
  byId("file").value = ""; // so that it can be chosen again, and never stands in for pasted text
  if (others.length) throw new NotDone("Give one file at a time.");
  return file && tagFile(file);
}

async function adoptOldDraft() {
  const old = JSON.parse(preference("draft.1"));
  if (!old) return;
  const lines = old.conversations.flatMap(({ id, segments }) =>
    segments.map(({ words, checked = false, ...record }) =>
      JSON.stringify({ conversation: id, ...record, checked, times: words.map(([, ...times]) => times) }),
    ),
  );
  await addDraft(new File([lines.join("\n")], `${old.name.replace(/\.[^.]*$/, "")}.jsonl`));
  localStorage.removeItem(OLD_DRAFT);
}

async function showPlace({ draft, conversation, at, order, report }) {
  if (!draft) await showDrafts();
  await loadTagsets();
  await adoptOldDraft();
  if (Number(draft)) await openDraft(Number(draft), order, { conversation: Number(conversation), at: Number(at), report });
  else if (byId("desk").hidden) await showDrafts();
}

const tagPasted = () => {
  if (!byId("text").value.trim()) throw new NotDone("Choose a file or paste some text.");
  return tagFile(new File([byId("text").value], "pasted.txt"));
};
byId("source").addEventListener("submit", handling(tagPasted));
byId("file").addEventListener("change", handling(({ target }) => tagChosen(target.files)));
byId("tagset").addEventListener("change", ({ target }) => preference("tagset", target.value));
byId("key").addEventListener("change", handling(() => loadTagsets().then(adoptOldDraft).then(() => byId("desk").hidden && showDrafts())));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  handling(() => tagChosen(event.dataTransfer.files))();
});
pagePlace.follow(showPlace, frontEditor);
