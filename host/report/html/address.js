// The page's state is in its address, so that it survives a reload and can be shared:
// #SECTION&scenario=LABEL&search=TEXT&theme=dark&sort.TABLE=-COLUMN

function readState() {
  return new URLSearchParams(location.hash.slice(1));
}

/** Returns the name of the section to scroll to, which is the key without a value. */
function getSectionId(state) {
  return [...state].find(([, value]) => value === "")?.[0];
}

/** Returns the current address with `changes` applied. An empty value removes its key. */
function formatAddress(changes, sectionId = getSectionId(readState())) {
  const entries = Object.entries({ ...Object.fromEntries(readState()), ...changes }).filter(([, value]) => value);
  return "#" + [sectionId, new URLSearchParams(entries).toString()].filter(Boolean).join("&");
}

/** Changes the address without a navigation. */
function saveState(changes) {
  history.replaceState(null, "", formatAddress(changes));
  for (const link of document.querySelectorAll("a")) link.refreshAddress();
}

/** Returns a link to the current state with `changes` applied. */
function createStateLink(text, changes, sectionId) {
  const link = createElement("a", "", text);
  link.refreshAddress = () => (link.href = formatAddress(changes, sectionId));
  link.refreshAddress();
  return link;
}

function createScenarioLink(label, text = label) {
  return createStateLink(text, { scenario: label }, "");
}
