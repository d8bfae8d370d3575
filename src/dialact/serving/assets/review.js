// The workspace's page: who is coding, the list of transcripts, and the way into each view.

const workspaceData = JSON.parse(byId("data").textContent);
const workspaceEditor = new SegmentEditor(({ place }) => (place.settling ? showDisputes() : showTranscripts()));
const disputeList = new DisputeList(workspaceData.tagset.tags, askWorkspace, (place) => startEditing("text", place, true));
let workingCoder = { name: "" };

function workspaceAddress(route, query) {
  const known = { workspace: workspaceData.workspace, coder: workingCoder.name, token: pagePlace.read().token };
  return `api/${route}?${new URLSearchParams({ ...known, ...query })}`;
}

const callWorkspace = (route, query, body) => callServer(workspaceAddress(route, query), body);

async function askWorkspace(route, query, body) {
  return (await callWorkspace(route, query, body)).json();
}

function showOnly(shown) {
  for (const id of ["door", "home", "settle", "desk"]) byId(id).hidden = id !== shown;
}

async function startEditing(order, place, settling = false) {
  const { name, blind } = workingCoder;
  const ask = (route, query, body) => askWorkspace(route, { settling, ...query }, body);
  const disputed = async () => (await disputeList.load()).disputes.map(({ conversation, at }) => [conversation, at]);
  const backend = {
    tagset: workspaceData.tagset,
    orders: settling ? ["disputes"] : [...(blind ? [] : ["confidence"]), "random", "text"],
    note: settling ? `Settling as ${name}.` : `Coding as ${name}${blind ? ", blind" : ""}.`,
    place: { coder: name, ...(settling && { settling }) },
    view: (conversation) => ask("view", { conversation }),
    edit: ({ id, revision }, edit) => ask("edit", {}, { conversation: id, revision, edit }),
    undo: ({ last }) => ask("undo", {}, { last }),
    queue: (order, size) => (settling ? disputed() : ask("queue", { order, size })),
    sampled: () => ask("sampled"),
    sound: async ({ id: conversation }, { start, stop }) => ({
      source: workspaceAddress("recording", { conversation }),
      ...(await ask("times", { conversation, start, stop })),
    }),
    records: (conversation) => ask("records", { conversation }),
    versions: settling ? (view, span) => disputeList.versions(view, span) : undefined,
  };
  tellUser("");
  if (settling) await disputeList.load();
  if (await workspaceEditor.open(backend, order, place)) showOnly("desk");
  else tellUser("Nothing is left to check.");
}

async function showTranscripts() {
  const { name, blind } = workingCoder;
  const transcripts = await askWorkspace("progress");
  const total = (key) => transcripts.reduce((sum, transcript) => sum + transcript[key], 0);
  const row = ({ id, name: title, file, checked, segments }) => {
    const href = pagePlace.address({ coder: name, conversation: id, order: "text" });
    const cells = [h("a", { href }, h("bdi", {}, title)), h("bdi", {}, file), checkedShare(checked, segments)];
    return h("tr", {}, cells.map((cell) => h("td", {}, cell)));
  };
  byId("transcripts").replaceChildren(...transcripts.map(row));
  byId("totals").textContent =
    `${plural(transcripts.length, "transcript")}. ${total("checked").toLocaleString("en")} of ${plural(total("segments"), "segment")} checked. Tag set: ${workspaceData.tagset.name}.`;
  byId("who").textContent = name;
  byId("blind").checked = blind;
  for (const id of ["queue-confidence", "show-disputes"]) byId(id).hidden = blind;
  byId("whose").disabled = blind;
  byId("whose").value = String(!blind);
  showOnly("home");
  pagePlace.write({ coder: name });
}

async function showDisputes() {
  await disputeList.show();
  showOnly("settle");
  pagePlace.write({ coder: workingCoder.name, settling: true });
}

async function signIn(name, blind = null) {
  workingCoder = await askWorkspace("coder", {}, { name, blind });
  preference(`coder.${workspaceData.workspace}`, workingCoder.name);
}

function showDoor() {
  showOnly("door");
  byId("start-blind").checked = workspaceData.allBlind; // the last coder's choice is not the next one's
  byId("name").select();
  pagePlace.write({});
}

async function exportAll(query) {
  tellUser("Exporting…");
  const response = await callWorkspace("export", { everyones: byId("whose").value, ...query });
  saveFile(`${workspaceData.title}-acts.zip`, await response.blob());
  tellUser(JSON.parse(response.headers.get("x-notes")).join("\n"));
}

function drawWorkspace() {
  const { title, coders, allBlind, leftOut } = workspaceData;
  byId("title").textContent = title;
  byId("coders").replaceChildren(...coders.map((value) => h("option", { value })));
  byId("blind").disabled = byId("start-blind").disabled = allBlind;
  byId("left-out").hidden = !leftOut.length;
  byId("left-out").open = leftOut.length <= 5;
  byId("left-out").querySelector("summary").textContent = `${plural(leftOut.length, "file")} left out or out of date`;
  const item = (text) => h("li", {}, text.replace(/^left out /, ""));
  byId("left-out").querySelector("ul").replaceChildren(...leftOut.map(item));
}

async function showPlace({ coder, conversation, at, order, settling, report }) {
  byId("name").value = preference(`coder.${workspaceData.workspace}`) ?? "";
  if (!(coder ?? workspaceData.coder)) return showDoor(); // colleagues may share this browser
  try {
    await signIn(coder ?? workspaceData.coder);
    if (conversation) await startEditing(order, { conversation: Number(conversation), at: at && Number(at), report }, Boolean(settling));
    else await (settling ? showDisputes() : showTranscripts());
  } catch (error) {
    await (workingCoder.name ? showTranscripts() : showDoor());
    throw error;
  }
}

const enterWorkspace = async () => {
  await signIn(byId("name").value, byId("start-blind").checked || null);
  await showTranscripts();
};
const changeBlindness = async ({ target }) => {
  if (target.checked || confirm("Show the model's and the others' acts from now on?")) await signIn(workingCoder.name, target.checked);
  await showTranscripts();
};
byId("door").addEventListener("submit", handling(enterWorkspace));
byId("blind").addEventListener("change", handling(changeBlindness));
for (const [id, task] of Object.entries({
  switch: showDoor,
  "queue-confidence": () => startEditing("confidence"),
  "queue-random": () => startEditing("random"),
  "show-disputes": showDisputes,
  "settle-leave": showTranscripts,
  "export-own": () => exportAll({}),
  "export-records": () => exportAll({ format: "jsonl" }),
})) {
  byId(id).addEventListener("click", handling(task));
}
drawWorkspace();
pagePlace.follow(showPlace, workspaceEditor);
